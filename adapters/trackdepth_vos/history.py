"""The recent frames of a stream and the core's motion between them, kept for masks that arrive late."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import deque
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from trackdepth.halves import Halves
from trackdepth.motion.history import MotionHistory
from trackdepth.motion.snapshot import Motion
from trackdepth.motion.view import Grid, halve
from trackdepth_vos.pictures import Hop, Picture
from trackdepth_vos.windows import Layer, Window

MAX_FRAMES = 960  # 4 s at 240 fps
_WHOLE_FRAMES, _WHOLE_BYTES = 8, 64 << 20  # the newest frames are kept as they came,
_MEDIUM_FRAMES, _MEDIUM_PIXELS = 150, 480 * 272  # those up to this age no larger than this,
_SMALL_PIXELS = 240 * 136  # and the rest no larger than this
_BYTES_PER_PIXEL = 4  # RGB, and a third more for the smaller levels
_VIEW_PIXELS = 160 * 120  # the whole frame's motion only has to place the windows

_CUT_SHARE = 0.36  # of the difference between unrelated pixels, left after following the motion
_CUT_MIN_LEVELS = 6.0  # a smaller difference is noise
_CUT_COLOR_LEVELS = 48.0  # a larger change in the mean colour is no flicker,
_RECOLORED_CUT_SHARE = 0.25  # and then this share is enough


@dataclass(frozen=True, eq=False)
class Stretch:
    """Consecutive pictures, and motion that covers them. Immutable, so a late mask can cross it on any thread."""

    pictures: list[Picture]
    motion: Motion

    def hops(self, most: float = math.inf) -> list[Hop]:
        """From the first picture to the last, over some of those between if there are too many."""
        steps = len(self.pictures) - 1
        count = int(min(steps, most))
        kept = [self.pictures[round(index * steps / max(count, 1))] for index in range(count + 1)]
        return [Hop(last, picture, self.motion.until(picture.timestamp)) for last, picture in pairwise(kept)]


class History:
    def __init__(self, rgb: np.ndarray, timestamp: float) -> None:
        """Begins with a stream's first frame. Frames are kept, not copied."""
        self.size = width, height = rgb.shape[1], rgb.shape[0]
        self._grid = Grid(width, height, _VIEW_PIXELS)
        # Frames may be numbered in place of timed, so only their count limits what is kept.
        self._motions = MotionHistory(self._grid, self.size, Halves(1), seconds=math.inf, most_steps=MAX_FRAMES)
        whole = max(min(_WHOLE_FRAMES, _WHOLE_BYTES // (_BYTES_PER_PIXEL * width * height)), 2)
        self._reductions = (whole, _MEDIUM_PIXELS), (_MEDIUM_FRAMES, _SMALL_PIXELS)
        levels = self._levels(rgb)
        _, self.motion = self._motions.add(levels[-1].image, timestamp)
        self._thumbnail = halve(levels[-1].image)
        self._pictures = deque([Picture(timestamp, self.size, levels, scene=0)], MAX_FRAMES)
        self.follows_cut = False

    @property
    def newest(self) -> Picture:
        return self._pictures[-1]

    @property
    def earliest(self) -> float:
        return self._pictures[0].timestamp

    def add(self, rgb: np.ndarray, timestamp: float, known: Motion | None = None) -> Hop:
        """Take the next frame. `known` is the engine's motion for it, which saves measuring."""
        last, levels = self.newest, self._levels(rgb)
        _, self.motion = self._motions.add(levels[-1].image, timestamp, known)
        carried = self.motion.carry_image(self._thumbnail, last.timestamp, smooth=True)
        self._thumbnail = halve(levels[-1].image)
        self.follows_cut = _is_cut(self._thumbnail, carried)
        self._pictures.append(Picture(timestamp, self.size, levels, last.scene + self.follows_cut))
        for age, pixels in self._reductions:
            if len(self._pictures) > age:
                self._pictures[-age - 1] = self._pictures[-age - 1].reduced(pixels)
        return Hop(last, self.newest, self.motion)

    def since(self, timestamp: float) -> Stretch:
        """The picture nearest in time, and all that came after it."""
        pictures = list(self._pictures)
        index = min(bisect_left(pictures, timestamp, key=lambda picture: picture.timestamp), len(pictures) - 1)
        if index and timestamp - pictures[index - 1].timestamp < pictures[index].timestamp - timestamp:
            index -= 1
        return Stretch(pictures[index:], self.motion)

    def _levels(self, rgb: np.ndarray) -> tuple[Layer, ...]:
        """Halved down to the size on which motion is measured."""
        images = [rgb]
        while 2 ** len(images) <= self._grid.shrink:
            images.append(halve(images[-1]))
        return tuple(Layer(image, Window(0, 0, 2**level, *image.shape[1::-1])) for level, image in enumerate(images))


def _is_cut(now: np.ndarray, carried: np.ndarray) -> bool:
    """Whether the last frame, carried along the motion, explains this one little better than chance."""
    change = np.subtract(cv2.mean(now), cv2.mean(carried))
    carried = cv2.add(carried, tuple(change))  # a change of exposure is no cut
    left, by_chance = (cv2.norm(now, other, cv2.NORM_L1) / now.size for other in (carried, cv2.flip(carried, -1)))
    is_recolored = bool(np.abs(change).max() > _CUT_COLOR_LEVELS)
    return left > (_RECOLORED_CUT_SHARE * by_chance if is_recolored else max(_CUT_SHARE * by_chance, _CUT_MIN_LEVELS))
