"""Checks on a depth map of any unit."""

import numpy as np
from numpy.typing import ArrayLike

from trackdepth.errors import TrackdepthError
from trackdepth.geometry.camera import MAX_SIDE_PX
from trackdepth.sources.images import NO_READING

MAX_OUTPUT_PIXELS = 1 << 28  # 1 GiB of float32
_MAX_READING = 1e30  # some drivers mark "too far" with the largest float


def checked_depth_map(depth: ArrayLike, scale: int = 1) -> np.ndarray:
    """An HxW float32 copy, with 0 wherever there is no reading, that can be enlarged by `scale`."""
    depth = np.asarray(depth)
    if depth.ndim == 3 and depth.shape[2] == 1:
        depth = depth[..., 0]
    if depth.ndim != 2 or depth.dtype.kind not in "iuf":
        raise TrackdepthError(f"Got depth of shape {depth.shape} and type {depth.dtype}; give one HxW map of numbers.")
    height, width = depth.shape
    if min(width, height) < 1 or max(width, height) > MAX_SIDE_PX:
        raise TrackdepthError(f"Got {width}x{height} depth; each side must be 1 to {MAX_SIDE_PX} pixels.")
    if depth.size * scale**2 > MAX_OUTPUT_PIXELS:
        raise TrackdepthError(
            f"Got {width}x{height} depth, which {scale} times over is more than {MAX_OUTPUT_PIXELS:,} pixels. "
            "Use a smaller scale, or enlarge it in parts."
        )
    with np.errstate(over="ignore"):
        clean = np.array(depth, np.float32, order="C")
    is_reading = (clean > 0) & (clean < _MAX_READING)
    if depth.dtype == np.uint16:
        is_reading &= depth != NO_READING
    clean[~is_reading] = 0
    return clean
