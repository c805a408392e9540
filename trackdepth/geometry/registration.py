"""Depth from the depth camera's geometry into the colour camera's, and back."""

from __future__ import annotations

from functools import cached_property

import cv2
import numpy as np

from trackdepth.errors import TrackdepthError
from trackdepth.geometry import lens
from trackdepth.geometry.camera import Camera, check_image_fits, checked_size, pixel_rays
from trackdepth.geometry.rig import Rig
from trackdepth.geometry.splat import ROWS_PER_REACH, sample_at_readings, splat_nearest_surface

_TYPICAL_DEPTH_M = 2.0
_STEEPEST_SLOPE = 20.0  # a surface seen at 87 degrees; a steeper step between neighbours is an edge
_SAME_SURFACE_LIMITS = (0.04, 0.25)  # as a share of depth: above a sensor's noise, and below any plain edge


class Registration:
    """Redraws depth between a rig's two cameras. Keep one for a stream; any thread may use it.

    The nearer surface wins, every value is one that was measured, and what the source camera did not see is 0.
    `camera` is the colour camera, with its distortion, on a grid of `size` (width, height).
    """

    def __init__(self, rig: Rig, size: tuple[int, int] | None = None) -> None:
        self.rig = rig
        self.camera = rig.color if size is None else rig.color.resized(*checked_size(size))
        self._to_color = _Reprojection(rig.depth, self.camera, rig.depth_to_color)
        self._to_depth = _Reprojection(self.camera, rig.depth, np.linalg.inv(rig.depth_to_color))

    def depth_to_color(self, depth: np.ndarray) -> np.ndarray:
        """The depth camera's metres, to float32 metres along the colour camera's axis on the grid of `camera`."""
        return self._to_color(depth)

    def color_to_depth(self, depth: np.ndarray) -> np.ndarray:
        """Metres on the grid of `camera`, to float32 metres as the depth camera would measure them."""
        return self._to_depth(depth)

    def image_to_depth(self, image: np.ndarray, depth: np.ndarray) -> np.ndarray:
        """One channel on the grid of `camera`, to float32 as the depth camera sees it on the surfaces at `depth`.

        It is 0 where `depth` is. A surface that is hidden from the colour camera takes the value of what hides it,
        and one beyond its view that of the border; depth from `color_to_depth` has neither.
        """
        return self._to_color.sample(image, depth)


class _Reprojection:
    """One direction. Its tables are made on first use, since most streams need only one."""

    def __init__(self, source: Camera, target: Camera, transform: np.ndarray) -> None:
        self._source, self._target, self._transform = source, target, transform
        self._only_resizes = np.array_equal(transform, np.eye(4)) and source.resized(*target.size) == target

    def __call__(self, depth: np.ndarray) -> np.ndarray:
        depth = self._checked(depth)
        if self._only_resizes:
            resized = cv2.resize(depth, self._target.size, interpolation=cv2.INTER_NEAREST_EXACT)
            return np.where((resized > 0) & (resized < np.inf), resized, np.float32(0))
        out = np.empty((self._target.height, self._target.width), np.float32)
        splat_nearest_surface(depth, *self._tables, out)
        return out

    def sample(self, image: np.ndarray, depth: np.ndarray) -> np.ndarray:
        image = np.ascontiguousarray(image)
        check_image_fits(image, self._target, "one-channel")
        if image.dtype not in (np.uint8, np.uint16, np.float32) or min(image.shape) < 2:
            raise TrackdepthError(
                f"Got a {image.dtype} image; give uint8, uint16 or float32, at least 2 pixels a side."
            )
        rays, _, transform, optics, _ = self._tables
        return sample_at_readings(image, self._checked(depth), rays, transform, optics)

    def _checked(self, depth: np.ndarray) -> np.ndarray:
        depth = np.asarray(depth)
        check_image_fits(depth, self._source, "depth")
        if depth.dtype.kind != "f":
            raise TrackdepthError(f"Got {depth.dtype} depth; registration takes floating-point metres.")
        return np.ascontiguousarray(depth, np.float32)

    @cached_property
    def _tables(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.float32]:
        source, target = self._source, self._target
        field_r2 = lens.field_radius(target.coefficients) ** 2
        return (
            _planar_rows(pixel_rays(source)[..., :2]),
            _planar_rows(np.maximum.reduceat(self._reach(), range(0, source.height, ROWS_PER_REACH))),
            self._transform.astype(np.float32),
            np.array([target.fx, target.fy, target.cx, target.cy, *target.coefficients, field_r2], np.float32),
            np.float32(np.clip(_STEEPEST_SLOPE / min(source.fx, source.fy), *_SAME_SURFACE_LIMITS)),
        )

    def _reach(self) -> np.ndarray:
        """HxWx2: half the size of each source pixel in the target image, if it were equally far from both cameras."""
        source, target = self._source, self._target
        plain = np.array([target.fx / source.fx, target.fy / source.fy]) / 2
        if min(source.size) < 2:
            return np.broadcast_to(plain, (source.height, source.width, 2))
        wall = cv2.transform(pixel_rays(source) * _TYPICAL_DEPTH_M, self._transform[:3])
        per_row, per_column = np.gradient(target.project(wall), axis=(0, 1))
        reach = (np.abs(per_row) + np.abs(per_column)) / 2 * wall[..., 2:] / _TYPICAL_DEPTH_M
        return np.where(np.isnan(reach), plain, reach)


def _planar_rows(image: np.ndarray) -> np.ndarray:
    """HxWxC to HxCxW, which vector instructions read without shuffling."""
    return np.ascontiguousarray(image.transpose(0, 2, 1), np.float32)
