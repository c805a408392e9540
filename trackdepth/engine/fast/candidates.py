"""The depths among which the network chooses for each pixel."""

from typing import NamedTuple

import numpy as np
from numpy import float32

from trackdepth.engine.fast.blocks import BLOCK, block_along, layer_limit, source_corner
from trackdepth.engine.fast.features import cell_of
from trackdepth.kernels import inlined, kernel
from trackdepth.tiles import store, tile4, where

CARRIED, FRONT, HELD, STEADY, BEHIND, NEAR, FAR, CANDIDATES = range(8)
MEASURED_LOGIT = 3.0  # what a candidate gains at a pixel that was measured, which the network cannot see singly


class Offers(NamedTuple):
    """Where the candidates of one colour frame come from."""

    depth: np.ndarray
    steady: np.ndarray
    behind: np.ndarray
    flow: np.ndarray
    still: np.ndarray
    gain: np.ndarray
    offset: np.float32
    near: np.ndarray
    far: np.ndarray
    front_cell: np.ndarray
    back_cell: np.ndarray


@inlined
def candidates_at(offers, change, row, column, y, x):
    """The seven candidates of the block at (y, x), and where each is a pixel that was really measured.

    `change` is how far the nearest surface of each cell has moved along the optical axis.
    """
    gain, offset = offers.gain[row, column], offers.offset
    fj, fi = cell_of(offers.front_cell[row, column])
    bj, bi = cell_of(offers.back_cell[row, column])
    carried = block_along(offers.depth, offers.flow, row, column, y, x)
    front = block_along(offers.depth, offers.flow, fj, fi, y, x)
    source = source_corner(offers.depth, offers.still, row, column, y, x)
    held = tile4(offers.depth, source)
    steady, behind = tile4(offers.steady, source), tile4(offers.behind, source)
    own, fronts = (abs(carried) + offset) * gain, (abs(front) + offset) * gain
    nothing = own * 0
    values = (
        own + where(own < layer_limit(offers.near[row, column]), change[row, column], change[bj, bi]),
        fronts + where(fronts < layer_limit(offers.near[fj, fi]), change[fj, fi], change[bj, bi]),
        (abs(held) + offset) * gain,
        (abs(steady) + offset) * gain,
        (abs(behind) + offset) * gain,
        nothing + (offers.near[fj, fi] + change[fj, fi]),
        nothing + (offers.far[bj, bi] + change[bj, bi]),
    )
    return values, (0 < carried, 0 < front, 0 < held, 0 < steady, 0 < behind, nothing, nothing)


@kernel
def candidates_of_pixels(offers: Offers, change: np.ndarray, ys: np.ndarray, xs: np.ndarray) -> np.ndarray:
    """The values, and then the measured flags, of the candidates of N pixels: 2 x CANDIDATES x N, for training."""
    cell = offers.depth.shape[1] // change.shape[1]
    found, block = np.empty((2, CANDIDATES, len(ys)), float32), np.empty((BLOCK, BLOCK), float32)
    for pixel in range(len(ys)):
        y, x = ys[pixel], xs[pixel]
        offered = candidates_at(offers, change, y // cell, x // cell, y - y % BLOCK, x - x % BLOCK)
        for part in range(2):
            for index in range(CANDIDATES):
                store(block, (0, 0), offered[part][index])
                found[part, index, pixel] = block[y % BLOCK, x % BLOCK]
    return found
