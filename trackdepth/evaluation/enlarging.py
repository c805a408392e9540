"""How super-resolution is scored, and the plain methods that it is set beside."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from trackdepth.evaluation.scores import wrong_pixels
from trackdepth.superres.holes import fill_from_nearest

Enlarge = Callable[[np.ndarray, int], np.ndarray]


def nearest(depth: np.ndarray, scale: int) -> np.ndarray:
    return depth.repeat(scale, axis=0).repeat(scale, axis=1)


def bicubic(depth: np.ndarray, scale: int) -> np.ndarray:
    """At its best: holes are filled before it and put back after it, so that it does not smear them."""
    return _resized(fill_from_nearest(depth), scale) * nearest(depth > 0, scale)


def shrink_antialiased(depth: np.ndarray, scale: int) -> np.ndarray:
    return _resized(depth, 1 / scale)


def mean_absolute_difference(enlarge: Enlarge, truth: np.ndarray, scale: int) -> float:
    """The DFN paper's figure for an 8-bit map: shrink it with antialiased bicubic, and round only the output."""
    truth = _cropped(truth, scale)
    return float(np.abs(np.rint(enlarge(shrink_antialiased(truth, scale), scale)) - truth).mean())


def wrong_share(enlarge: Enlarge, depth_m: np.ndarray, scale: int, sampled: int) -> float:
    """Keep only the pixel at row and column `sampled` of each block, and score every reading of the whole frame."""
    truth = _cropped(depth_m, scale)
    enlarged = enlarge(truth[sampled::scale, sampled::scale].copy(), scale)
    return float(wrong_pixels(enlarged, truth)[truth > 0].mean())


def _cropped(depth: np.ndarray, scale: int) -> np.ndarray:
    return depth[: depth.shape[0] // scale * scale, : depth.shape[1] // scale * scale].astype(np.float32, order="C")


def _resized(depth: np.ndarray, factor: float) -> np.ndarray:
    size = round(depth.shape[1] * factor), round(depth.shape[0] * factor)
    return np.array(Image.fromarray(depth).resize(size, Image.Resampling.BICUBIC))
