"""Filling a depth frame's holes, and telling the small ones from regions that the sensor cannot see."""

import cv2
import numpy as np

from trackdepth.kernels import float32, inlined, kernel

INVENTED_CONFIDENCE = 0.45  # the most that depth in a hole is trusted
_WIDEST_HOLE = 0.07  # as a share of the image's mean side; anything wider is a blind region
_BLIND_GRID_SIDE = 120  # blind regions are found on about this many samples a side
_FAR_HEAD_START = float32(1.5)  # pixels; holes at an edge are mostly shadow on the farther surface
_FARTHER = float32(1.05)
_UNREACHED = float32(1e6)
_FAR_SAMPLES = 2000
_STRAY_SHARE = 0.005  # of a frame's readings: the farthest, which may be false
_BEYOND_THE_SCENE = 1.5
_RUN = 32  # pixels of a row that are checked for holes at once


def fill_holes(depth: np.ndarray) -> np.ndarray:
    """Give each hole the nearest reading, negated to mark it as invented. Only an empty frame keeps its zeros."""
    filled = depth.copy()
    fill_holes_in_place(filled, far_limit(depth))
    return filled


def far_limit(depth: np.ndarray) -> float:
    """The farthest that depth may be invented. Stereo sensors give stray readings of tens of metres."""
    stride = max(round((depth.size / _FAR_SAMPLES) ** 0.5), 1)
    sample = depth[stride // 2 :: stride, stride // 2 :: stride]
    readings = np.sort(sample[sample > 0])
    return float32(_BEYOND_THE_SCENE * readings[int(len(readings) * (1 - _STRAY_SHARE))] if len(readings) else np.inf)


@kernel
def fill_holes_in_place(depth: np.ndarray, farthest: float) -> None:
    height, width = depth.shape
    distance = np.empty((height, width), float32)  # set only in holes
    has_hole = np.empty((height, -(-width // _RUN)), np.bool_)
    for y in range(height):
        for run in range(has_hole.shape[1]):
            start, end = run * _RUN, min(run * _RUN + _RUN, width)
            holes = np.int32(0)
            for x in range(start, end):
                holes = np.int32(holes + (depth[y, x] <= 0))
            has_hole[y, run] = holes > 0
            for x in range(start, end if holes else start):
                if depth[y, x] <= 0:
                    _take_nearer(depth, distance, _UNREACHED, y, x, max(y - 1, 0), max(x - 1, 0))
    for y in range(height - 1, -1, -1):
        below = min(y + 1, height - 1)
        for run in range(has_hole.shape[1] - 1, -1, -1):
            if has_hole[y, run]:
                for x in range(min(run * _RUN + _RUN, width) - 1, run * _RUN - 1, -1):
                    if depth[y, x] <= 0:
                        _take_nearer(depth, distance, distance[y, x], y, x, below, min(x + 1, width - 1))
                        depth[y, x] = max(depth[y, x], -farthest)


@inlined
def _take_nearer(
    depth: np.ndarray, distance: np.ndarray, own_distance: float, y: int, x: int, other_y: int, other_x: int
) -> None:
    """Let a hole take the value of its neighbour in the other row, or column, if that came a shorter way."""
    own = -depth[y, x]
    for j, i in ((other_y, x), (y, other_x)):
        offered = abs(depth[j, i])
        reach = float32(1) if depth[j, i] > 0 else distance[j, i] + float32(1)
        head_start = _FAR_HEAD_START if offered > _FARTHER * own else float32(0)
        if offered > 0 and reach < own_distance + head_start:
            own, own_distance = offered, reach
    depth[y, x], distance[y, x] = -own, own_distance


def blind_regions(depth: np.ndarray) -> np.ndarray:
    """A boolean mask of the holes (values up to 0) that are too wide to fill."""
    return near_wide_holes(depth) & (depth <= 0)


def near_wide_holes(depth: np.ndarray) -> np.ndarray:
    """A boolean mask that covers those holes, and a little more."""
    height, width = depth.shape
    side = (height * width) ** 0.5
    stride = max(round(side / _BLIND_GRID_SIDE), 1)
    holes = depth[stride // 2 :: stride, stride // 2 :: stride] <= 0
    reach = 2 * max(round(_WIDEST_HOLE * side / stride / 2), 1) + 1
    cores = cv2.erode(holes.view(np.uint8), np.ones((reach, reach), np.uint8))
    wide = cv2.dilate(cores, np.ones((reach + 2, reach + 2), np.uint8))
    return cv2.resize(wide, (width, height), interpolation=cv2.INTER_NEAREST).view(bool)
