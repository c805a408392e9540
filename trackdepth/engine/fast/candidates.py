"""The depths among which the network chooses for each pixel."""

from typing import NamedTuple

import numpy as np

from trackdepth.engine.fast.blocks import BEHIND, BLOCK, DEPTH, STEADY, layer_limit
from trackdepth.kernels import float32, inlined, kernel
from trackdepth.tiles import Tiles, store, tile4, where

# The candidates, in order: the old depth carried along the cell's own flow; carried along the flow of the nearest
# surface close by, the front; held where the camera's motion puts it; the steady surface; the surface behind; the
# nearest moving surface some way round; and the farthest depth close by.
CARRIED, FRONTED, HELD, HELD_STEADY, CANDIDATES = 0, 1, 2, 3, 7
MAPPED_CANDIDATES = 5  # those that come from a map, pixel by pixel
MEASURED_LOGIT = 5.0  # what one of those gains where it was measured, since the network sees no single pixels

# The channels of `places`: the y and x that a cell's candidates come from, and three neighbours' flat indices.
CARRIED_FROM, FRONT_FROM, HELD_FROM, FRONT_CELL, BACK_CELL, NEAR_CELL, PLACES = 0, 2, 4, 6, 7, 8, 9
# The channels of `levels`: the range of the cell's carried depth, and the camera's part in its change.
NEAREST, FARTHEST, GAIN, LEVELS = range(4)


class Offers(NamedTuple):
    """Where the candidates of one colour frame come from. The cells are in one row."""

    maps: np.ndarray
    places: np.ndarray
    levels: np.ndarray
    offset: float
    is_blind: np.ndarray  # the cells whose holes are too wide to fill
    farthest: float  # no depth is invented beyond this


@inlined
def candidates_at(offers: Offers, change: np.ndarray, cell: int, j: int, i: int) -> tuple[Tiles, Tiles]:
    """The candidates of the block at (j, i) within a cell, and where each was really measured.

    `change` is how far the nearest surface of each cell has moved along the optical axis.
    """
    maps, places, levels, offset, _, farthest = offers
    front, back = np.uint32(places[cell, FRONT_CELL]), np.uint32(places[cell, BACK_CELL])
    near = np.uint32(places[cell, NEAR_CELL])
    carried = tile4(maps, (DEPTH, places[cell, CARRIED_FROM] + j, places[cell, CARRIED_FROM + 1] + i))
    fronted = tile4(maps, (DEPTH, places[cell, FRONT_FROM] + j, places[cell, FRONT_FROM + 1] + i))
    y, x = places[cell, HELD_FROM] + j, places[cell, HELD_FROM + 1] + i
    held, steady, behind = tile4(maps, (DEPTH, y, x)), tile4(maps, (STEADY, y, x)), tile4(maps, (BEHIND, y, x))
    gain, nothing = levels[cell, GAIN], held < held
    carried_change = where(abs(carried) < layer_limit(levels[cell, NEAREST]), change[cell], change[back])
    fronted_change = where(abs(fronted) < layer_limit(levels[front, NEAREST]), change[front], change[back])
    values = (
        (abs(carried) + offset) * gain + carried_change,
        (abs(fronted) + offset) * gain + fronted_change,
        (abs(held) + offset) * gain,
        (abs(steady) + offset) * gain,
        (abs(behind) + offset) * gain,
        nothing + ((levels[near, NEAREST] + offset) * gain + change[near]),
        nothing + ((min(levels[back, FARTHEST], farthest) + offset) * gain + change[back]),
    )
    return values, (carried > 0, fronted > 0, held > 0, steady > 0, behind > 0, nothing, nothing)


@kernel
def candidates_of_pixels(offers: Offers, change: np.ndarray, ys: np.ndarray, xs: np.ndarray) -> np.ndarray:
    """The values, and then the measured flags, of the candidates of N pixels: 2 x CANDIDATES x N, for training."""
    side = offers.maps.shape[2] // change.shape[1]
    found, block = np.empty((2, CANDIDATES, len(ys)), float32), np.empty((BLOCK, BLOCK), float32)
    for pixel in range(len(ys)):
        y, x = ys[pixel], xs[pixel]
        cell, j, i = y // side * change.shape[1] + x // side, y % side - y % BLOCK, x % side - x % BLOCK
        offered = candidates_at(offers, change.reshape(-1), cell, j, i)
        for part in range(2):
            for index in range(CANDIDATES):
                store(block, (0, 0), offered[part][index])
                found[part, index, pixel] = block[y % BLOCK, x % BLOCK]
    return found
