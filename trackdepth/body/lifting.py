"""From points in the colour picture to points in space."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from trackdepth.engine.holes import INVENTED_CONFIDENCE
from trackdepth.errors import TrackdepthError
from trackdepth.frames import DepthFrame
from trackdepth.geometry.camera import Camera
from trackdepth.inputs import checked_points
from trackdepth.kernels import kernel

MAX_RADIUS_PX = 64
_LEAST_SURFACE_PX = 3  # fewer readings than this are a speck
_SURFACE_THICKNESS = 0.04  # of the distance
_resized = lru_cache(maxsize=8)(Camera.resized)


def lift_points(pixels_xy: ArrayLike, frame: DepthFrame, radius_px: float = 4.0) -> np.ndarray:
    """Nx2 colour pixels to Nx3 metres, on the nearest surface within `radius_px` pixels of `frame.depth`.

    A point just off a finger therefore lands on the finger. Depth that is guessed or in doubt is used only where there
    is no other. NaN where there is none, or the point is outside the picture or NaN itself.
    """
    pixels, camera = checked_points(pixels_xy), color_camera(frame)
    if not 0 < radius_px <= MAX_RADIUS_PX:
        raise TrackdepthError(f"Got radius_px={radius_px}; give a number of pixels above 0, up to {MAX_RADIUS_PX}.")
    on_depth = to_depth_pixels(pixels.reshape(-1, 2), frame)
    depths = nearest_surfaces(frame.depth, frame.confidence, INVENTED_CONFIDENCE, on_depth, float(radius_px))
    if (missing := np.isnan(depths)).any():
        depths[missing] = nearest_surfaces(frame.depth, frame.confidence, 0.0, on_depth[missing], float(radius_px))
    with np.errstate(all="ignore"):
        return camera.unproject(pixels, depths.reshape(pixels.shape[:-1]))


def color_camera(frame: DepthFrame) -> Camera:
    """The camera that describes `frame.color`, which may be larger than the depth."""
    if not isinstance(frame, DepthFrame):
        raise TrackdepthError(
            f"Got a {type(frame).__name__} as the frame; give a DepthFrame, from the engine or DepthFrame.from_rgbd."
        )
    if frame.camera is None:
        raise TrackdepthError(
            "This frame has no intrinsics (frame.camera is None), and metres need them. Give the engine a rig, such as"
            " Rig.aligned(camera), or give from_rgbd a camera."
        )
    return _resized(frame.camera, frame.color.shape[1], frame.color.shape[0])


def to_depth_pixels(pixels_xy: np.ndarray, frame: DepthFrame) -> np.ndarray:
    return (pixels_xy + 0.5) * np.divide(frame.depth.shape[::-1], frame.color.shape[1::-1]) - 0.5


@kernel
def nearest_surfaces(
    depth: np.ndarray, confidence: np.ndarray, doubtful: float, points: np.ndarray, radius: float
) -> np.ndarray:
    """For each point, the depth of the nearest surface within `radius`, where that surface comes closest to it."""
    height, width = depth.shape
    found = np.full(len(points), np.nan)
    readings, offsets = np.empty(int(2 * radius + 3) ** 2), np.empty(int(2 * radius + 3) ** 2)
    for index in range(len(points)):
        x, y = points[index, 0], points[index, 1]
        if not (-1 <= x <= width and -1 <= y <= height):
            continue
        count = 0
        for row in range(max(int(y - radius), 0), min(int(y + radius) + 2, height)):
            for column in range(max(int(x - radius), 0), min(int(x + radius) + 2, width)):
                offset = np.hypot(column - x, row - y)
                if offset <= radius + 0.5 and depth[row, column] > 0 and confidence[row, column] > doubtful:
                    readings[count], offsets[count] = depth[row, column], offset
                    count += 1
        if count:
            found[index] = _nearest_surface(readings[:count], offsets[:count])
    return found


@kernel
def _nearest_surface(readings: np.ndarray, offsets: np.ndarray) -> float:
    rising = np.sort(readings)
    front = rising[0]
    for index in range(len(rising) - _LEAST_SURFACE_PX + 1):
        if rising[index + _LEAST_SURFACE_PX - 1] <= rising[index] * (1 + _SURFACE_THICKNESS):
            front = rising[index]
            break
    total = weights = 0.0
    for index in range(len(readings)):
        if front <= readings[index] <= front * (1 + _SURFACE_THICKNESS):
            weight = 1 / (1 + offsets[index] ** 2) ** 2
            total, weights = total + weight * readings[index], weights + weight
    return total / weights
