"""Reading 4x4 blocks of depth, and the colour of cells, from where a flow leads.

The model's depth maps have no holes: a pixel that was invented is negative.
"""

from typing import Any

import numpy as np
from numpy import float32

from trackdepth.kernels import inlined
from trackdepth.motion.view import CELL
from trackdepth.tiles import color_tile, tile4, total

BLOCK = 4
PER_PIXEL = float32(1 / BLOCK**2)
_SAME_LAYER = float32(1.06)
_SAME_LAYER_M = float32(0.02)


@inlined
def source_corner(depth: np.ndarray, flow: np.ndarray, row: int, column: int, y: int, x: int) -> tuple[int, int]:
    """Where the block at pixel (y, x) comes from, if it moves as the cell at (row, column) does."""
    shrink = float32(depth.shape[1]) / float32(flow.shape[1] * CELL)
    top, left = float32(y) + flow[row, column, 1] * shrink, float32(x) + flow[row, column, 0] * shrink
    top = min(max(top, float32(0)), float32(depth.shape[0] - BLOCK))
    left = min(max(left, float32(0)), float32(depth.shape[1] - BLOCK))
    return int(top + float32(0.5)), int(left + float32(0.5))


@inlined
def block_along(depth: np.ndarray, flow: np.ndarray, row: int, column: int, y: int, x: int) -> Any:
    return tile4(depth, source_corner(depth, flow, row, column, y, x))


@inlined
def mean(block: Any) -> float:
    return total(block) * PER_PIXEL


@inlined
def layer_limit(nearest: float) -> float:
    """Depth below this belongs to the same surface as `nearest`."""
    return nearest * _SAME_LAYER + _SAME_LAYER_M


@inlined
def color_along(picture: np.ndarray, row: int, column: int, u: float, v: float) -> Any:
    """The colour of a cell's 2x2 view pixels at an offset, interpolated."""
    x = min(max(float32(CELL * column) + u, float32(0)), float32(picture.shape[1] - CELL - 0.001))
    y = min(max(float32(CELL * row) + v, float32(0)), float32(picture.shape[0] - CELL - 0.001))
    left, top = int(x), int(y)
    right, down = x - float32(left), y - float32(top)
    a, b = color_tile(picture, (top, left)), color_tile(picture, (top, left + 1))
    c, d = color_tile(picture, (top + 1, left)), color_tile(picture, (top + 1, left + 1))
    upper = a + (b - a) * right
    return upper + (c + (d - c) * right - upper) * down


@inlined
def color_of(picture: np.ndarray, row: int, column: int) -> Any:
    return color_tile(picture, (CELL * row, CELL * column))


@inlined
def color_gap(a: Any, b: Any) -> float:
    """The mean difference in grey levels. Alpha is 0 in both."""
    return total(abs(a - b)) * float32(1 / 12)
