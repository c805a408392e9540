"""Checks on what callers push in. Each gives back the engine's own clean copy."""

import math
from numbers import Real
from reprlib import repr as brief

import numpy as np
from numpy.typing import ArrayLike

from trackdepth.errors import TrackdepthError
from trackdepth.geometry.camera import MAX_SIDE_PX
from trackdepth.kernels import kernel

MIN_SIDE_PX = 16
MAX_MEDIAN_DEPTH_M = 60.0  # beyond any depth camera, and below any scene in millimetres
_MAX_READING_M = 10_000.0  # some drivers mark "too far" with the largest float
_UNIT_SAMPLES = 2000


def checked_time(timestamp: object) -> float:
    if not isinstance(timestamp, Real) or not math.isfinite(timestamp):
        raise TrackdepthError(f"Got the timestamp {brief(timestamp)}; give the capture time as a number of seconds.")
    return float(timestamp)


def checked_color(rgb: ArrayLike) -> np.ndarray:
    rgb = np.asarray(rgb)
    if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8:
        raise TrackdepthError(f"Got colour of shape {rgb.shape} and type {rgb.dtype}; give HxWx3 uint8 RGB.")
    _check_size(rgb, "colour", MIN_SIDE_PX)
    return rgb.copy(order="C")


def checked_depth(depth_m: ArrayLike) -> np.ndarray:
    """HxW float32 metres, with 0 wherever there is no reading."""
    depth = np.asarray(depth_m)
    if depth.ndim == 3 and depth.shape[2] == 1:
        depth = depth[..., 0]
    if depth.ndim != 2:
        what = "three-channel depth" if depth.ndim == 3 and depth.shape[2] == 3 else "depth"
        raise TrackdepthError(f"Got {what} of shape {depth.shape}; give one channel, HxW, of float metres.")
    if depth.dtype in (np.uint8, np.int8):
        raise TrackdepthError(f"Got 8-bit depth ({depth.dtype}), which is only a picture of it; give float metres.")
    if depth.dtype.kind != "f":
        raise TrackdepthError(
            f"Got {depth.dtype} depth, whose unit is unknown; give float metres, such as millimetres / 1000."
        )
    _check_size(depth, "depth", 1)
    clean = _zero_non_readings(np.array(depth, np.float32, order="C"))
    sample = clean.ravel()[:: clean.size // _UNIT_SAMPLES | 1]
    if 2 * np.count_nonzero(sample > MAX_MEDIAN_DEPTH_M) > np.count_nonzero(sample):
        raise TrackdepthError(
            f"Got depth with a median of {np.median(sample[sample > 0]):.0f}, which looks like millimetres;"
            " give metres (divide by 1000), or correct a folder's --depth-units."
        )
    return clean


def checked_points(xy: ArrayLike) -> np.ndarray:
    points = np.asarray(xy)
    if points.dtype.kind not in "iuf" or (points.shape[-1:] != (2,) and points.shape != (0,)):
        raise TrackdepthError(f"Got points of shape {points.shape} and type {points.dtype}; give Nx2 pixels, x then y.")
    return points.astype(np.float64, order="C").reshape(points.shape if points.size else (0, 2))


def _check_size(image: np.ndarray, kind: str, min_side: int) -> None:
    height, width = image.shape[:2]
    if min(width, height) < min_side or max(width, height) > MAX_SIDE_PX:
        raise TrackdepthError(f"Got {width}x{height} {kind}; each side must be {min_side} to {MAX_SIDE_PX} pixels.")


@kernel
def _zero_non_readings(depth: np.ndarray) -> np.ndarray:
    flat = depth.reshape(-1)
    for index in range(flat.size):
        flat[index] = flat[index] if 0 < flat[index] < np.float32(_MAX_READING_M) else np.float32(0)
    return depth
