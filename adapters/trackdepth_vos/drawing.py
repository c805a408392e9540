"""Masks drawn over their frames."""

import cv2
import numpy as np

from trackdepth_vos.mask_files import davis_palette
from trackdepth_vos.masks import object_ids

_OPACITY = 0.5


def overlay(rgb: np.ndarray, mask: np.ndarray, palette: np.ndarray | None = None) -> np.ndarray:
    """A copy of the frame with each object tinted and outlined in its colour from a 256x3 palette."""
    palette, drawn = davis_palette() if palette is None else palette, rgb.copy()
    for object_id in object_ids(mask):
        inside, color = mask == object_id, palette[(object_id - 1) % 255 + 1]
        color = color * (255 / color.max()) if color.any() else np.full(3, 255.0)  # DAVIS's colours are dark
        drawn[inside] = (1 - _OPACITY) * rgb[inside] + _OPACITY * color
        outlines, _ = cv2.findContours(inside.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(drawn, outlines, -1, color.tolist())
    return drawn
