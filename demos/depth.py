"""Colour, the sensor's last depth, and the depth predicted for now.

python demos/depth.py [SOURCE]
"""

import sys

import cv2
import numpy as np
from window import show

import trackdepth as td

FARTHEST_M = 4.5


def painted(depth: np.ndarray) -> np.ndarray:
    """Near is red, far is blue, and no reading is black."""
    shades = np.clip(255 * (1 - depth / FARTHEST_M), 0, 255).astype(np.uint8)
    return cv2.applyColorMap(shades, cv2.COLORMAP_TURBO)[..., ::-1] * (depth > 0)[..., None]


with td.Live(sys.argv[1] if len(sys.argv) > 1 else "synthetic") as live:
    for frame in live:
        color = cv2.resize(frame.color, frame.depth.shape[::-1], interpolation=cv2.INTER_AREA)
        title = f"colour | sensor, {1000 * frame.depth_age:.0f} ms old | trackdepth"
        if not show(title, color, painted(frame.measured_depth), painted(frame.depth)):
            break
print(f"Predicted depth for {live.stats.predicted} of {live.stats.captured} colour frames.")
