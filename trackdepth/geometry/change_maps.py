"""Where the picture changed over a short span: something that a colour and a depth camera both show.

Nothing here looks further back than forward, since any smoothing over time would pass for a clock offset.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from trackdepth.geometry.camera import check_image_fits
from trackdepth.geometry.registration import Registration
from trackdepth.geometry.rig import Rig
from trackdepth.inputs import checked_color, checked_depth

MAX_COLOR_MAPS_PER_S = 130.0  # every other frame at 240 fps: the peak that they sample is far wider
MAX_DEPTH_MAPS_PER_S = 40.0
# No rig is exact, and a pixel of misregistration looks like 10 ms to a slow body. Depth is also tried a little aside.
NUDGES = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1))

_SPAN_S = 1 / 30
_LONGEST_SPAN_S = 0.25
_CELLS = 1300
_CELL_SIDE_PX = 4
_SURROUND_CELLS = (5, 5)
_LARGEST_SENSOR_PX = 1920 * 1080  # a rig that claims more is believed only once such a frame has come
_GREY_NOISE = 4.0  # levels, after shrinking
_DEPTH_NOISE = 0.025  # as a share of the depth


class ChangeMap(NamedTuple):
    timestamp: float  # the middle of the span
    cells: np.ndarray  # flat; for depth, a row for each of the NUDGES


class ChangeMapper:
    """Turns both streams into maps on one grid. With no rig the views cannot be overlaid, so a map is one cell."""

    def __init__(self, rig: Rig | None) -> None:
        aspect = rig.color.width / rig.color.height if rig else 4 / 3
        self._grid = math.ceil(math.sqrt(_CELLS * aspect)), math.ceil(math.sqrt(_CELLS / aspect))
        self._size = self._grid[0] * _CELL_SIDE_PX, self._grid[1] * _CELL_SIDE_PX
        self._rig, self._registration = rig, None
        if rig and not rig.is_aligned:
            self._registration = Registration(rig, self._size)
            if math.prod(rig.depth.size) <= _LARGEST_SENSOR_PX:  # builds its tables before frames come
                self._registration.depth_to_color(np.zeros(rig.depth.size[::-1]))
        self._colors = _RecentImages(self._shrink_color, MAX_COLOR_MAPS_PER_S)
        self._depths = _RecentImages(self._shrink_depth, MAX_DEPTH_MAPS_PER_S)
        self.cell_count = math.prod(self._grid) if rig else 1

    def of_color(self, rgb: np.ndarray, timestamp: float) -> ChangeMap | None:
        if (pair := self._colors.pair(rgb, timestamp)) is None:
            return None
        middle_s, before, after = pair
        gain = math.sqrt((cv2.mean(after)[0] + 1) / (cv2.mean(before)[0] + 1))  # lamps flicker
        change = cv2.absdiff(before * gain, after / gain)
        return ChangeMap(middle_s, self._pooled(_above_noise(change, _GREY_NOISE + cv2.mean(change)[0])))

    def of_depth(self, depth: np.ndarray, timestamp: float) -> ChangeMap | None:
        if (pair := self._depths.pair(depth, timestamp)) is None:
            return None
        middle_s, before, after = pair
        nearer = np.minimum(before, after)
        change = np.divide(cv2.absdiff(before, after), nearer, out=np.zeros_like(nearer), where=nearer > 0)
        changed = np.pad(_above_noise(change, _DEPTH_NOISE), 1, mode="edge")
        height, width = change.shape
        nudged = (changed[1 + y : 1 + y + height, 1 + x : 1 + x + width] for x, y in NUDGES)
        return ChangeMap(middle_s, np.stack([self._pooled(image) for image in nudged]))

    def _pooled(self, changed: np.ndarray) -> np.ndarray:
        if self._rig is None:
            return np.sqrt(changed.mean()).reshape(1)
        cells = np.sqrt(cv2.resize(changed, self._grid, interpolation=cv2.INTER_AREA))
        return (cells - cv2.blur(cells, _SURROUND_CELLS)).ravel()  # only the outline of a moving region tells the time

    def _shrink_color(self, rgb: np.ndarray) -> np.ndarray:
        rgb = checked_color(rgb)
        if self._rig:
            check_image_fits(rgb, self._rig.color, "colour")
        double = cv2.cvtColor(cv2.resize(rgb, (2 * self._size[0], 2 * self._size[1])), cv2.COLOR_RGB2GRAY)
        return cv2.resize(double, self._size, interpolation=cv2.INTER_AREA).astype(np.float32)

    def _shrink_depth(self, depth: np.ndarray) -> np.ndarray:
        depth = checked_depth(depth)
        if self._registration:
            return self._registration.depth_to_color(depth)
        return cv2.resize(depth, self._size, interpolation=cv2.INTER_NEAREST_EXACT)


class _RecentImages:
    def __init__(self, shrink: Callable[[np.ndarray], np.ndarray], max_rate: float) -> None:
        self._shrink, self._min_step_s = shrink, 1 / max_rate
        self._recent: deque[tuple[float, np.ndarray]] = deque(maxlen=math.ceil(_SPAN_S * max_rate))

    def pair(self, image: np.ndarray, timestamp: float) -> tuple[float, np.ndarray, np.ndarray] | None:
        """The middle time, the image from about one span ago, and this one. None where there is no such pair."""
        if self._recent and abs(timestamp - self._recent[-1][0]) < self._min_step_s:
            return None
        after = self._shrink(image)
        before_s, before = min(
            self._recent, key=lambda old: abs(timestamp - _SPAN_S - old[0]), default=(timestamp, after)
        )
        self._recent.append((timestamp, after))
        return (
            ((before_s + timestamp) / 2, before, after)
            if _SPAN_S / 2 < timestamp - before_s < _LONGEST_SPAN_S
            else None
        )


def _above_noise(change: np.ndarray, noise: float) -> np.ndarray:
    """0 up to the noise, and 1 from twice the noise."""
    return (change / noise).clip(1, 2) - 1
