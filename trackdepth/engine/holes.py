"""Filling a depth frame's holes, and telling the small ones from regions that the sensor cannot see."""

import cv2
import numpy as np

from trackdepth.kernels import float32, inlined, kernel

INVENTED_CONFIDENCE = 0.45  # the most that depth in a hole is trusted
_WIDEST_HOLE = 0.07  # as a share of the image's mean side; anything wider is a blind region
_BLIND_GRID_SIDE = 120  # blind regions are found on about this many samples a side
_FAR_HEAD_START = float32(1.5)  # pixels; holes at an edge are mostly shadow on the farther surface
_UNREACHED = float32(1e6)


@kernel
def fill_holes(depth: np.ndarray) -> np.ndarray:
    """Give each hole the nearest reading, negated to mark it as invented. Only an empty frame keeps its zeros."""
    height, width = depth.shape
    filled, distance = depth.copy(), np.empty((height, width), float32)
    for y in range(height):
        for x in range(width):
            distance[y, x] = float32(0) if depth[y, x] > 0 else _UNREACHED
    for y in range(height):
        for x in range(width):
            if depth[y, x] <= 0:
                _take_nearer(filled, distance, y, x, max(y - 1, 0), x)
                _take_nearer(filled, distance, y, x, y, max(x - 1, 0))
    for y in range(height - 1, -1, -1):
        for x in range(width - 1, -1, -1):
            if depth[y, x] <= 0:
                _take_nearer(filled, distance, y, x, min(y + 1, height - 1), x)
                _take_nearer(filled, distance, y, x, y, min(x + 1, width - 1))
    return filled


@inlined
def _take_nearer(filled: np.ndarray, distance: np.ndarray, y: int, x: int, from_y: int, from_x: int) -> None:
    offered, reach = abs(filled[from_y, from_x]), distance[from_y, from_x] + float32(1)
    head_start = _FAR_HEAD_START if offered > float32(-1.05) * filled[y, x] else float32(0)
    if reach < distance[y, x] + head_start and offered > 0:
        filled[y, x], distance[y, x] = -offered, reach


def blind_regions(depth: np.ndarray, remembered: np.ndarray | None = None) -> np.ndarray:
    """A boolean mask of the holes (values up to 0) that are too wide to fill, and that `remembered` has too."""
    height, width = depth.shape
    side = (height * width) ** 0.5
    stride = max(round(side / _BLIND_GRID_SIDE), 1)
    samples = np.s_[stride // 2 :: stride, stride // 2 :: stride]
    holes = depth[samples] <= 0 if remembered is None else np.maximum(depth[samples], remembered[samples]) <= 0
    reach = 2 * max(round(_WIDEST_HOLE * side / stride / 2), 1) + 1
    cores = cv2.erode(holes.view(np.uint8), np.ones((reach, reach), np.uint8))
    if not cores.any():
        return np.zeros((height, width), bool)
    wide = cv2.dilate(cores, np.ones((reach + 2, reach + 2), np.uint8))
    return cv2.resize(wide, (width, height), interpolation=cv2.INTER_NEAREST).view(bool) & (depth <= 0)
