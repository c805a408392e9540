import cv2
import numpy as np


def box_and_wall(height=128, width=160):
    """A tilted box and a disc at 1 m, before a wall at 3 m."""
    depth = np.full((height, width), 3, np.float32)
    corners = np.array([[0.1, 0.2], [0.5, 0.1], [0.6, 0.7], [0.2, 0.85]]) * (width, height)
    cv2.fillPoly(depth, [corners.astype(np.int32)], 1)
    return cv2.circle(depth, (int(0.78 * width), height // 2), height // 5, 1, cv2.FILLED)


def noisy_with_holes(height=23, width=31):
    rng = np.random.default_rng(0)
    depth = box_and_wall(height, width) + np.linspace(0, 0.5, width, dtype=np.float32)
    depth += rng.normal(0, 0.005, depth.shape).astype(np.float32)
    depth[rng.random(depth.shape) < 0.08] = 0
    depth[3:8, 20:27] = 0
    return depth
