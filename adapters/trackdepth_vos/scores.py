"""The DAVIS measures: region overlap J and boundary match F."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np

from trackdepth_vos.masks import object_ids, overlap

BOUNDARY_TOLERANCE = 0.008  # of the frame's diagonal


@dataclass(frozen=True)
class Score:
    j: float
    f: float


class ClipScorer:
    """An object counts from the first frame on which either side has it, and only if the truth ever does."""

    def __init__(self) -> None:
        self._frames: dict[int, list[tuple[float, float]]] = defaultdict(list)
        self._true_ids: set[int] = set()

    def add(self, mask: np.ndarray, truth: np.ndarray) -> None:
        self._true_ids.update(object_ids(truth))
        for object_id in {*self._true_ids, *self._frames, *object_ids(mask)}:
            found, true = mask == object_id, truth == object_id
            self._frames[object_id].append((overlap(found, true), boundary_match(found, true)))

    def scores(self) -> dict[int, Score]:
        return {id_: Score(*np.mean(self._frames[id_], axis=0).tolist()) for id_ in sorted(self._true_ids)}


def boundary_match(found: np.ndarray, true: np.ndarray) -> float:
    """F of two boolean masks: the harmonic mean of the shares of each outline that lie near the other."""
    outlines = _outline(found), _outline(true)
    if not all(outline.any() for outline in outlines):
        return float(not any(outline.any() for outline in outlines))
    radius = int(np.ceil(BOUNDARY_TOLERANCE * np.hypot(*found.shape)))
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    disc = (x * x + y * y <= radius**2).astype(np.uint8)
    left, top, width, height = cv2.boundingRect((outlines[0] | outlines[1]).view(np.uint8))
    first, second = (outline[top : top + height, left : left + width] for outline in outlines)
    precision, recall = (
        float(cv2.dilate(other.astype(np.uint8), disc)[own].mean()) for own, other in ((first, second), (second, first))
    )
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _outline(inside: np.ndarray) -> np.ndarray:
    """The pixels that differ from the one to their right, below, or both."""
    padded = np.pad(inside, ((0, 1), (0, 1)), mode="edge")
    return (inside != padded[:-1, 1:]) | (inside != padded[1:, :-1]) | (inside != padded[1:, 1:])
