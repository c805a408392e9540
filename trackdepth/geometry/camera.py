"""A pinhole camera with OpenCV's lens distortion."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Real
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from trackdepth.errors import TrackdepthError
from trackdepth.geometry import lens

MAX_SIDE_PX = 8192
_LARGEST_NUMBER = 1e12
_BAND_ROWS = 8  # undoing a lens takes many passes, which are quick while they stay in the cache
_RATIONAL_TERMS = 8
_OPENCV_TERM_COUNTS = (0, 4, 5, 8, 12, 14)


@dataclass(frozen=True)
class Camera:
    """Intrinsics in pixels, with pixel centres at whole numbers.

    `distortion` is in OpenCV's order, `k1 k2 p1 p2 [k3 [k4 k5 k6]]`.

    >>> camera = Camera(width=640, height=480, fx=500.0, fy=500.0, cx=319.5, cy=239.5)
    >>> camera.project([0.2, 0.0, 2.0]).tolist()
    [369.5, 239.5]
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        width, height = checked_size((self.width, self.height))
        intrinsics = {name: _checked_number(getattr(self, name), name) for name in ("fx", "fy", "cx", "cy")}
        if intrinsics["fx"] <= 0 or intrinsics["fy"] <= 0:
            raise TrackdepthError(f"Got fx={self.fx}, fy={self.fy}; give focal lengths in pixels, above 0.")
        vars(self).update(intrinsics, width=width, height=height, distortion=_checked_distortion(self.distortion))

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def matrix(self) -> np.ndarray:
        """The 3x3 camera matrix, as OpenCV takes it."""
        return np.array([[self.fx, 0.0, self.cx], [0.0, self.fy, self.cy], [0.0, 0.0, 1.0]])

    @property
    def coefficients(self) -> lens.Coefficients:
        """`distortion`, padded with zeros to all eight terms."""
        return self.distortion + (0.0,) * (_RATIONAL_TERMS - len(self.distortion))

    def resized(self, width: int, height: int) -> Camera:
        """The same view on another grid of pixels."""
        if checked_size((width, height)) == self.size:
            return self
        sx, sy = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        return replace(self, width=width, height=height, fx=self.fx * sx, fy=self.fy * sy, cx=cx, cy=cy)

    def project(self, points: ArrayLike) -> np.ndarray:
        """...x3 points in the camera's axes to ...x2 pixels. NaN behind the camera or outside the lens's field."""
        x, y, z = _coordinates(points, 3)
        with np.errstate(all="ignore"):
            z = np.where(z > 0, z, np.nan)
            x, y = lens.distort(x / z, y / z, self.coefficients)
        return np.stack([x * self.fx + self.cx, y * self.fy + self.cy], axis=-1)

    def unproject(self, pixels_xy: ArrayLike, depth: ArrayLike = 1.0) -> np.ndarray:
        """...x2 pixels, at `depth` along the optical axis, to ...x3 points. NaN outside the lens's field."""
        u, v = _coordinates(pixels_xy, 2)
        x, y = lens.undistort((u - self.cx) / self.fx, (v - self.cy) / self.fy, self.coefficients)
        return np.stack([x, y, np.where(np.isnan(x + y), np.nan, 1.0)], axis=-1) * np.asarray(depth)[..., None]


@lru_cache(maxsize=4)
def pixel_rays(camera: Camera) -> np.ndarray:
    """HxWx3 float32, read-only: the point that each pixel sees at a depth of 1."""
    rays = np.empty((camera.height, camera.width, 3), np.float32)
    for top in range(0, camera.height, _BAND_ROWS):
        band = rays[top : top + _BAND_ROWS]
        band[:] = camera.unproject(np.stack(np.meshgrid(np.arange(camera.width), top + np.arange(len(band))), axis=-1))
    rays.flags.writeable = False
    return rays


def depth_to_points(depth: np.ndarray, camera: Camera) -> np.ndarray:
    """HxW metres to HxWx3 float32 points in the camera's axes, NaN where there is no reading."""
    check_image_fits(depth, camera, "depth")
    depth = np.asarray(depth, np.float32)
    return pixel_rays(camera) * np.where((depth > 0) & np.isfinite(depth), depth, np.nan)[..., None]


def check_image_fits(image: np.ndarray, camera: Camera, kind: str) -> None:
    """Refuse a `kind` ("depth", "colour", "IR") image that is not of its camera's size."""
    shape = np.shape(image)
    if len(shape) != (3 if kind == "colour" else 2):
        raise TrackdepthError(f"Got a {kind} image of shape {shape}; colour is HxWx3, and depth and IR are HxW.")
    if shape[:2] != (camera.height, camera.width):
        raise TrackdepthError(
            f"The {kind} image is {shape[1]}x{shape[0]}, but the rig's camera for it is {camera.width}x{camera.height}."
            " Run the camera in the mode that was calibrated, or calibrate this mode."
        )


def checked_size(size: Any) -> tuple[int, int]:
    """`size` as a (width, height) of ints within the limit."""
    pair = tuple(size) if np.iterable(size) else ()
    if len(pair) != 2 or not all(_is_number(side) and 1 <= side <= MAX_SIDE_PX and side % 1 == 0 for side in pair):
        raise TrackdepthError(
            f"Got the size {brief(size)}; give width and height as numbers of whole pixels, from 1 to {MAX_SIDE_PX}."
        )
    return int(pair[0]), int(pair[1])


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _checked_number(value: Any, name: str) -> float:
    # The bound also catches NaN, and integers too large for a float.
    if not (_is_number(value) and abs(value) < _LARGEST_NUMBER):
        raise TrackdepthError(f"Got {brief(value)} for {name}; give a finite number.")
    return float(value)


def _checked_distortion(distortion: Any) -> tuple[float, ...]:
    given = np.ravel(distortion) if isinstance(distortion, np.ndarray) else distortion
    if not isinstance(given, list | tuple | np.ndarray) or len(given) not in _OPENCV_TERM_COUNTS:
        raise TrackdepthError(
            f"Got the distortion {brief(distortion)}; give 0, 4, 5 or 8 numbers, as k1 k2 p1 p2 k3 k4 k5 k6."
        )
    terms = tuple(_checked_number(term, "a distortion term") for term in given)
    if any(terms[_RATIONAL_TERMS:]):
        raise TrackdepthError("The distortion has thin-prism or tilt terms; calibrate with at most the rational model.")
    return terms[:_RATIONAL_TERMS] if any(terms) else ()


def _coordinates(points: ArrayLike, count: int) -> np.ndarray:
    array = np.asarray(points, np.float64)
    if array.shape[-1:] != (count,):
        raise TrackdepthError(f"Got points of shape {array.shape}; the last axis must hold {count} coordinates.")
    return np.moveaxis(array, -1, 0)
