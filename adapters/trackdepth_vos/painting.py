"""From soft masks, each in its own window, to one image of ids."""

import math
from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from numpy.typing import DTypeLike

from trackdepth_vos.evidence import HALF
from trackdepth_vos.tracks import Track
from trackdepth_vos.windows import Window

Opinions = Sequence[tuple[Track, float]]  # of one object, each with its weight


def paint(objects: Mapping[int, Opinions], size: tuple[int, int], dtype: DTypeLike) -> np.ndarray:
    """Each pixel goes to the likeliest object, if that is more likely than not."""
    ids = np.zeros(size[::-1], dtype)
    best = np.full(size[::-1], HALF, np.uint8) if len(objects) > 1 else None
    for object_id, opinions in objects.items():
        edges = np.array([track.box for track, _ in opinions])
        reach = max(track.mask.window.scale for track, _ in opinions)
        left, top = (max(math.floor(edge - reach), 0) for edge in edges[:, :2].min(axis=0))
        right, bottom = (
            min(math.ceil(edge + reach), side) for edge, side in zip(edges[:, 2:].max(axis=0), size, strict=True)
        )
        if right <= left or bottom <= top:
            continue
        window, region = Window(left, top, 1, right - left, bottom - top), np.s_[top:bottom, left:right]
        chances, *others = (track.mask.crop(window) for track, _ in opinions)
        if others:
            chances = cv2.addWeighted(chances, opinions[0][1], others[0], opinions[1][1], 0)
        if best is None:
            np.multiply(chances > HALF, ids.dtype.type(object_id), out=ids[region])
        else:
            np.copyto(ids[region], ids.dtype.type(object_id), where=chances > best[region])
            np.maximum(best[region], chances, out=best[region])
    return ids
