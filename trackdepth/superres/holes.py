"""Keeping holes away from a network, and giving them their outline back."""

import cv2
import numpy as np

from trackdepth.kernels import kernel

# Most holes that are one sample wide are the shadow lines along edges, which are far thinner than a large block.
# Of the pixels outside a core this wide, over half had readings on real sensors.
THIN_HOLE_PX = 6


def fill_from_nearest(depth: np.ndarray) -> np.ndarray:
    """Each hole takes the nearest reading, if there is any."""
    is_hole = depth == 0
    if is_hole.all() or not is_hole.any():
        return depth
    _, nearest = cv2.distanceTransformWithLabels(is_hole.view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    return depth[~is_hole][nearest - 1]  # readings are numbered from 1, row by row


def outline_holes(enlarged: np.ndarray, depth: np.ndarray) -> None:
    """`enlarged` has a block of zeros for each hole of `depth`. Fill the parts that are likely not to be hole."""
    _trim_stairs(enlarged, depth)
    if (rim := (len(enlarged) // len(depth) - THIN_HOLE_PX) // 2) > 0:
        _narrow_thin_holes(enlarged, np.pad(depth > 0, 1, mode="edge"), rim)


@kernel
def _narrow_thin_holes(enlarged: np.ndarray, is_reading: np.ndarray, rim: int) -> None:
    """Fill `rim` pixels from both sides of each hole that has a reading above and below it, or left and right.

    `is_reading` has a margin of one sample.
    """
    scale = len(enlarged) // (len(is_reading) - 2)
    for y in range(1, is_reading.shape[0] - 1):
        for x in range(1, is_reading.shape[1] - 1):
            if is_reading[y, x]:
                continue
            top, bottom, left, right = (y - 1) * scale, y * scale, (x - 1) * scale, x * scale
            if is_reading[y - 1, x] and is_reading[y + 1, x]:
                for column in range(left, right):
                    enlarged[top : top + rim, column] = enlarged[top - 1, column]
                    enlarged[bottom - rim : bottom, column] = enlarged[bottom, column]
            if is_reading[y, x - 1] and is_reading[y, x + 1]:
                for row in range(top, bottom):
                    enlarged[row, left : left + rim] = enlarged[row, left - 1]
                    enlarged[row, right - rim : right] = enlarged[row, right]


@kernel
def _trim_stairs(enlarged: np.ndarray, depth: np.ndarray) -> None:
    """Where a hole's outline runs diagonally, fill the tip of each stair from beside it. Square corners stay."""
    height, width = depth.shape
    scale = len(enlarged) // height
    half = scale // 2
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            if depth[y, x] > 0:
                continue
            for dy in (-1, 1):
                if depth[y + dy, x] == 0 or depth[y - dy, x] > 0:
                    continue
                for dx in (-1, 1):
                    is_corner = depth[y, x + dx] > 0 and depth[y + dy, x + dx] > 0 and depth[y, x - dx] == 0
                    if is_corner and (depth[y + dy, x - dx] == 0 or depth[y - dy, x + dx] == 0):
                        tip_y, tip_x = y * scale + (dy > 0) * (scale - 1), x * scale + (dx > 0) * (scale - 1)
                        for down in range(half):
                            row = enlarged[tip_y - dy * down]
                            for across in range(half - down):
                                row[tip_x - dx * across] = row[tip_x + dx]
