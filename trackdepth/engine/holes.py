"""Filling a depth frame's holes, and telling the small ones from regions that the sensor cannot see."""

import cv2
import numpy as np

from trackdepth.kernels import float32, inlined, kernel

INVENTED_CONFIDENCE = 0.45  # the most that depth in a hole is trusted
_WIDEST_HOLE = 0.07  # as a share of the image's mean side; anything wider is a blind region
_BLIND_GRID_SIDE = 120  # blind regions are found on about this many samples a side
_FAR_HEAD_START = float32(0.5)  # pixels, so it wins a tie: holes at an edge are mostly shadow on the farther surface
_FARTHER = float32(1.05)
_UNREACHED = float32(1e6)
_FAR_SAMPLES = 2000
_STRAY_SHARE = 0.005  # of a frame's readings: the farthest, which may be false
_BEYOND_THE_SCENE = 1.5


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
    """Along each row, then down and up the columns. No pixel waits for the one beside it, so the loops are SIMD."""
    distance = np.empty_like(depth)  # to the reading that a pixel has taken
    for y in range(len(depth)):
        _fill_along_row(depth[y], distance[y], farthest)
        if y > 0:
            _fill_from_row(depth[y], distance[y], depth[y - 1], distance[y - 1], farthest)
    for y in range(len(depth) - 2, -1, -1):
        _fill_from_row(depth[y], distance[y], depth[y + 1], distance[y + 1], farthest)


@kernel
def _fill_along_row(row: np.ndarray, distance: np.ndarray, farthest: float) -> None:
    """Each stretch of holes takes the readings at its two ends."""
    distance[:] = 0
    x, one, width = np.uint32(0), np.uint32(1), np.uint32(len(row))
    while x < width:
        while x < width and row[x] > 0:
            x += one
        start = x
        while x < width and row[x] <= 0:
            x += one
        left = min(row[start - one], farthest) if start > 0 else float32(0)
        right = min(row[x], farthest) if x < width else float32(0)
        holes, ways, length = row[start:x], distance[start:x], float32(x - start)
        for index in range(len(holes)):
            along = float32(np.int32(index))
            holes[index], ways[index] = _nearer(
                left, along + float32(1) if left > 0 else _UNREACHED, right, length - along
            )


@kernel
def _fill_from_row(
    row: np.ndarray, distance: np.ndarray, other: np.ndarray, other_distance: np.ndarray, farthest: float
) -> None:
    for x in range(len(row)):
        own, way = row[x], distance[x]
        filled, new_way = _nearer(-own, way, min(abs(other[x]), farthest), other_distance[x] + float32(1))
        row[x], distance[x] = own if own > 0 else filled, way if own > 0 else new_way


@inlined
def _nearer(own: float, own_distance: float, offer: float, reach: float) -> tuple[float, float]:
    """Whichever of two depths has come the shorter way, negated, and that way. An offer of 0 is none."""
    head_start = _FAR_HEAD_START * (float32(offer > _FARTHER * own) - float32(own > _FARTHER * offer))
    is_taken = (offer > 0) & (reach < own_distance + head_start)
    return -offer if is_taken else -own, reach if is_taken else own_distance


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
