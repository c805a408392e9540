"""Keeping holes away from a network that knows nothing of them."""

import cv2
import numpy as np


def fill_from_nearest(depth: np.ndarray) -> np.ndarray:
    """Each hole takes the nearest reading. There must be at least one."""
    is_hole = depth == 0
    if not is_hole.any():
        return depth
    _, nearest = cv2.distanceTransformWithLabels(is_hole.view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    return depth[~is_hole][nearest - 1]  # readings are numbered from 1, row by row
