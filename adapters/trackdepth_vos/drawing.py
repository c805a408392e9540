"""Masks drawn over their frames."""

import cv2
import numpy as np

from trackdepth.inputs import checked_color
from trackdepth_vos.mask_files import davis_palette
from trackdepth_vos.masks import checked_mask, object_ids

_OPACITY = 0.5


def overlay(rgb: np.ndarray, mask: np.ndarray, palette: np.ndarray | None = None) -> np.ndarray:
    """A copy of the frame with each object tinted and outlined in its colour from a 256x3 palette."""
    palette, drawn = davis_palette() if palette is None else palette, checked_color(rgb)
    ids = checked_mask(mask, (drawn.shape[1], drawn.shape[0]))
    for object_id in object_ids(ids):
        inside, color = (ids == object_id).view(np.uint8), palette[(object_id - 1) % 255 + 1]
        color = color * (255 / color.max()) if color.any() else np.full(3, 255.0)  # DAVIS's colours are dark
        left, top, width, height = cv2.boundingRect(inside)
        inside, region = (image[top : top + height, left : left + width] for image in (inside, drawn))
        tint = np.column_stack([(1 - _OPACITY) * np.eye(3), _OPACITY * color])
        cv2.copyTo(cv2.transform(region, tint), inside, region)
        outlines, _ = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=(left, top))
        cv2.drawContours(drawn, outlines, -1, color.tolist())
    return drawn
