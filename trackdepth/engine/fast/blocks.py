"""Reading 4x4 blocks of depth, and the colour of cells, from where a flow leads.

The model's depth maps have no holes: a pixel that was invented is negative.
"""

import numpy as np

from trackdepth.kernels import float32, inlined
from trackdepth.motion.patches import split_corner
from trackdepth.motion.view import CELL
from trackdepth.tiles import AnyTile, between, color_tile, total

BLOCK = 4
PER_PIXEL = float32(1 / BLOCK**2)
# The planes of one depth frame's maps; see memory.py.
DEPTH, STEADY, BEHIND, VOTES, MAPS = range(5)

_SAME_LAYER = float32(1.06)
_SAME_LAYER_M = float32(0.02)


@inlined
def cell_side(maps: np.ndarray, cells: np.ndarray) -> int:
    return maps.shape[2] // cells.shape[1]


@inlined
def source_corner(maps: np.ndarray, cell: int, row: int, column: int, u: float, v: float) -> tuple[int, int]:
    """The pixel at the top left of where a cell comes from, kept inside the maps."""
    shrink = float32(cell // CELL)
    top = min(max(float32(row * cell) + v * shrink, float32(0)), float32(maps.shape[1] - cell))
    left = min(max(float32(column * cell) + u * shrink, float32(0)), float32(maps.shape[2] - cell))
    return int(top + float32(0.5)), int(left + float32(0.5))


@inlined
def middle_block(plane: int, cell: int, corner: tuple[int, int]) -> tuple[int, int, int]:
    """The index of the block that stands for a whole cell."""
    inset = (cell - BLOCK) // 2
    return plane, corner[0] + inset, corner[1] + inset


@inlined
def mean(block: AnyTile) -> float:
    return total(block) * PER_PIXEL


@inlined
def layer_limit(nearest: float) -> float:
    """Depth below this belongs to the same surface as `nearest`."""
    return nearest * _SAME_LAYER + _SAME_LAYER_M


@inlined
def color_of(picture: np.ndarray, row: int, column: int) -> AnyTile:
    return color_tile(picture, (CELL * row, CELL * column))


@inlined
def color_along(picture: np.ndarray, row: int, column: int, u: float, v: float) -> AnyTile:
    """The colour of a cell's 2x2 view pixels at an offset, interpolated."""
    if u == 0 and v == 0:
        return color_of(picture, row, column)
    i, j, right, down = split_corner(picture, float32(CELL * column) + u, float32(CELL * row) + v, CELL)
    upper = between(color_tile(picture, (j, i)), color_tile(picture, (j, i + 1)), right)
    return between(upper, between(color_tile(picture, (j + 1, i)), color_tile(picture, (j + 1, i + 1)), right), down)


@inlined
def color_gap(a: AnyTile, b: AnyTile) -> float:
    """The mean difference in grey levels. Alpha is 0 in both."""
    return total(abs(a - b)) * float32(1 / 12)
