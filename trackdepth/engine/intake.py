"""Bringing raw depth onto the engine's output pixels."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from trackdepth.engine.holes import fill_holes
from trackdepth.errors import TrackdepthError
from trackdepth.geometry.camera import check_image_fits
from trackdepth.geometry.registration import Registration
from trackdepth.geometry.rig import Rig
from trackdepth.kernels import float32, kernel
from trackdepth.superres import SCALES
from trackdepth.superres.holes import outline_holes

_SCALES = (1, *SCALES)
_NEAR_ENOUGH = 1.25  # depth is taken as 1/n of the output from a little less coarse than that
_THIN_HOLE_SCALE = 2  # coarser, a hole's block reaches well past its edge, and is better split between the two sides

Enlarge = Callable[[np.ndarray], np.ndarray]


def check_depth_fits(depth: np.ndarray, rig: Rig | None, color_size: tuple[int, int] | None) -> None:
    """Refuse depth that would have to be stretched to meet the colour."""
    if rig is not None and not rig.is_aligned:
        check_image_fits(depth, rig.depth, "depth")
        return
    if (color_size := rig.color.size if rig else color_size) is None:
        return
    size = depth.shape[::-1]
    if not any(
        all(abs(side * scale - full) < scale for side, full in zip(size, color_size, strict=True)) for scale in _SCALES
    ):
        raise TrackdepthError(
            f"Got {size[0]}x{size[1]} depth for {color_size[0]}x{color_size[1]} colour. Registered depth has the"
            " colour's size, or that divided by 2, 4, 8 or 16; for any other, give a rig that describes both cameras."
        )


class OutputDepth(NamedTuple):
    measured: np.ndarray  # 0 in its holes
    filled: np.ndarray | None = None  # as `fill_holes` gives it, if enlarging has filled it on the way


class DepthIntake:
    """Registers depth near its own resolution, at 1/2^n of the output, and enlarges it from there."""

    def __init__(self, rig: Rig | None, size: tuple[int, int], enlarger: Callable[[int], Enlarge] | None) -> None:
        self._size, self._enlarger = size, enlarger
        self._registration = None
        if rig is not None and not rig.is_aligned:
            self._scale = _scale_for(rig.color.resized(*size).fx / rig.depth.fx)
            self._registration = Registration(rig, self._divided(self._scale))

    def __call__(self, depth: np.ndarray) -> OutputDepth:
        if self._registration is not None:
            depth, scale = self._registration.depth_to_color(depth), self._scale
        else:
            scale = _scale_for(self._size[0] / depth.shape[1])
        if scale == 1 or self._enlarger is None:
            return OutputDepth(resize_depth(depth, self._size))
        enlarge = self._enlarger(scale)
        if scale == _THIN_HOLE_SCALE:
            measured, filled = _enlarge_across_holes(depth, enlarge)
            return OutputDepth(resize_depth(measured, self._size), resize_depth(filled, self._size))
        return OutputDepth(resize_depth(enlarge(depth), self._size))

    def _divided(self, scale: int) -> tuple[int, int]:
        return -(-self._size[0] // scale), -(-self._size[1] // scale)


def resize_depth(depth: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """By the nearest pixel, so that no value appears between two surfaces."""
    return depth if depth.shape[::-1] == size else cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT)


def _enlarge_across_holes(depth: np.ndarray, enlarge: Enlarge) -> tuple[np.ndarray, np.ndarray]:
    """With its holes, and filled. A sensor's edges mostly lie in thin holes, where DFN cannot place them unfilled."""
    filled = enlarge(np.abs(fill_holes(depth)))
    measured = resize_depth(depth, filled.shape[::-1])
    outline_holes(measured, depth)
    _mark_holes(measured.reshape(-1), filled.reshape(-1))
    return measured, filled


@kernel
def _mark_holes(measured: np.ndarray, filled: np.ndarray) -> None:
    """Give `measured` the values of `filled`, and negate those in its holes."""
    for index in range(len(filled)):
        is_reading, value = measured[index] > 0, filled[index]
        measured[index], filled[index] = value if is_reading else float32(0), value if is_reading else -value


def _scale_for(coarseness: float) -> int:
    return max((scale for scale in _SCALES if scale <= coarseness * _NEAR_ENOUGH), default=1)
