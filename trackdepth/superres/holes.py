"""Keeping holes away from a network, and giving them their outline back."""

import cv2
import numpy as np

from trackdepth.kernels import kernel


def fill_from_nearest(depth: np.ndarray) -> np.ndarray:
    """Each hole takes the nearest reading, if there is any."""
    is_hole = depth == 0
    if is_hole.all() or not is_hole.any():
        return depth
    _, nearest = cv2.distanceTransformWithLabels(is_hole.view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    return depth[~is_hole][nearest - 1]  # readings are numbered from 1, row by row


@kernel
def trim_stairs(enlarged: np.ndarray, depth: np.ndarray) -> None:
    """Where a hole's outline runs diagonally, fill the tip of each stair from the pixels beside it.

    `enlarged` has a block of zeros for each hole of `depth`. Square corners and thin holes are left as they are.
    """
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
