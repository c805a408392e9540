"""Getting an engine ready to keep up with a camera from its first frame."""

import math

import numpy as np

from trackdepth.engine.engine import DepthEngine

_LIVE_SIZE = (480, 270)
_LIVE_AREA_MARGIN = 1.25
_LARGEST_CAMERA_PIXELS = 4096 * 3072  # A rig that claims more is taken at its word only once a frame bears it out.
_WARM_UP_FRAMES = 6
_WARM_UP_STEP_S = 1 / 240


def live_size(color_size: tuple[int, int]) -> tuple[int, int]:
    """The colour's size, divided by the least whole number that brings it down to about 480x270."""
    width, height = color_size
    divisor = math.ceil(math.sqrt(width * height / (math.prod(_LIVE_SIZE) * _LIVE_AREA_MARGIN)))
    return round(width / divisor), round(height / divisor)


def warm_up(engine: DepthEngine, size: tuple[int, int] | None) -> None:
    """Run a moving box with late, holed depth through `engine`, which loads its kernels and builds its tables."""
    color_size = engine.rig.color.size if engine.rig else size or _LIVE_SIZE
    depth_size = engine.rig.depth.size if engine.rig else color_size
    if max(map(math.prod, (color_size, depth_size))) > _LARGEST_CAMERA_PIXELS:
        return
    for index in range(_WARM_UP_FRAMES):
        if index % 2:
            depth_m = _box(depth_size, index - 1, inside=1.0, outside=3.0).astype(np.float32)
            depth_m[::16, ::16] = 0
            engine.push_depth(depth_m, (index - 1) * _WARM_UP_STEP_S)
        grey = _box(color_size, index, inside=200, outside=50).astype(np.uint8)
        engine.push_color(np.dstack([grey] * 3), index * _WARM_UP_STEP_S)
    engine.reset()


def _box(size: tuple[int, int], shift_px: int, inside: float, outside: float) -> np.ndarray:
    width, height = size
    image = np.full((height, width), outside, np.float32)
    image[height // 3 : height // 2, width // 3 + shift_px : width // 2 + shift_px] = inside
    return image
