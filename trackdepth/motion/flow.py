"""Optical flow by inverse search of patches (after Kroeger et al., 2016).

Flow is backward: a (rows, columns, 2) field of x and y offsets, in view pixels, from each cell of the newer view to
where it was in the older one.
"""

from typing import NamedTuple

import numpy as np

from trackdepth.halves import Halves
from trackdepth.kernels import float32, inlined, kernel
from trackdepth.motion.patches import align_patch, split_corner
from trackdepth.motion.view import CELL, MARGIN, View
from trackdepth.tiles import between, tile4, total

CELLS_PER_PATCH = 2
_STRIDE = CELLS_PER_PATCH * CELL  # pixels between patches, which overlap by half
_AGREE_PX = float32(0.5)
_NOISE_ERROR = float32(16)  # one grey level in each pixel of a cell's window


class Leads(NamedTuple):
    """Where a search begins: a field so many octaves coarser than the patches, and one so many finer."""

    prior: np.ndarray
    prior_octaves: int
    hint: np.ndarray
    hint_octaves: int


def estimate_flow(new: View, old: View, expected: np.ndarray, halves: Halves) -> np.ndarray:
    """Search from coarse to fine. `expected` is a guess, such as the flow of the frame before."""
    coarse = _search_coarse_levels(new.levels[1:], old.levels[1:], expected)
    return _search_finest_level(new, old, Leads(coarse, 1, expected, 1), halves)


def refine_flow(new: View, old: View, rough: np.ndarray, halves: Halves) -> np.ndarray:
    """Correct a flow that has one vector for each patch, by searching near it."""
    return _search_finest_level(new, old, Leads(rough, 0, rough, 0), halves)


def _search_finest_level(new: View, old: View, leads: Leads, halves: Halves) -> np.ndarray:
    rows, columns = (side // _STRIDE for side in new.rgb.shape[:2])
    patches = np.zeros((rows, columns, 2), float32)
    flow = np.empty((rows * CELLS_PER_PATCH, columns * CELLS_PER_PATCH, 2), float32)
    halves.run(_search_rows, rows, new.levels[0], old.levels[0], leads, patches, flow)
    _patches_to_cells(new.levels[0], old.levels[0], patches, flow, rows // 2 - 1, rows // 2)
    return flow


def _search_coarse_levels(new: tuple[np.ndarray, ...], old: tuple[np.ndarray, ...], expected: np.ndarray) -> np.ndarray:
    coarser = np.zeros((1, 1, 2), float32)
    for level in reversed(range(len(new))):
        rows, columns = (-(-(side - 2 * MARGIN) // _STRIDE) for side in new[level].shape)
        patches = np.zeros((rows, columns, 2), float32)
        _search(new[level], old[level], Leads(coarser, 1, expected, level + 2), patches, 0, rows)
        coarser = patches
    return coarser


@kernel
def _search_rows(
    new: np.ndarray, old: np.ndarray, leads: Leads, patches: np.ndarray, flow: np.ndarray, first: int, end: int
) -> None:
    """Search some rows of patches, and fill in the cells that lie under those rows alone."""
    _search(new, old, leads, patches, first, end)
    _patches_to_cells(new, old, patches, flow, first - (first == 0), end - (end < len(patches)))


@kernel
def _search(new: np.ndarray, old: np.ndarray, leads: Leads, patches: np.ndarray, first: int, end: int) -> None:
    """Each patch tries the prior, no motion, its neighbours' results, the hint, and the prior further on."""
    prior, prior_octaves, hint, hint_octaves = leads
    guesses = np.zeros((7, 2), float32)  # the second stays at no motion
    prior_scale, hint_scale = float32(1 << prior_octaves), float32(1) / float32(1 << max(hint_octaves - 1, 0))
    half = (1 << hint_octaves) // 2
    for row in range(first, end):
        for column in range(patches.shape[1]):
            j, i = row >> prior_octaves, column >> prior_octaves
            guesses[0, 0], guesses[0, 1] = _vector(prior, j, i, prior_scale)
            guesses[2, 0], guesses[2, 1] = _vector(patches, row, column - 1, float32(1))
            guesses[3, 0], guesses[3, 1] = _vector(patches, max(row - 1, first), column, float32(1))
            guesses[4, 0], guesses[4, 1] = _vector(
                hint, (row << hint_octaves) + half, (column << hint_octaves) + half, hint_scale
            )
            guesses[5, 0], guesses[5, 1] = _vector(prior, j + 1, i, prior_scale)
            guesses[6, 0], guesses[6, 1] = _vector(prior, j, i + 1, prior_scale)
            x, y = MARGIN + _STRIDE * column - _STRIDE // 2, MARGIN + _STRIDE * row - _STRIDE // 2
            patches[row, column, 0], patches[row, column, 1] = align_patch(new, old, x, y, guesses)


@inlined
def _vector(field: np.ndarray, row: int, column: int, scale: float) -> tuple[float, float]:
    row, column = max(min(row, field.shape[0] - 1), 0), max(min(column, field.shape[1] - 1), 0)
    return field[row, column, 0] * scale, field[row, column, 1] * scale


@kernel
def _patches_to_cells(
    new: np.ndarray, old: np.ndarray, patches: np.ndarray, flow: np.ndarray, first: int, end: int
) -> None:
    """Each square of 2x2 cells lies under four patches. It averages them, or if they disagree each cell chooses."""
    one = float32(1)
    for row in range(first, end):
        for column in range(-1, patches.shape[1]):
            a, b = _vector(patches, row, column, one), _vector(patches, row, column + 1, one)
            c, d = _vector(patches, row + 1, column, one), _vector(patches, row + 1, column + 1, one)
            u, v = (a[0] + b[0] + c[0] + d[0]) * float32(0.25), (a[1] + b[1] + c[1] + d[1]) * float32(0.25)
            spread = float32(0)
            for gu, gv in (a, b, c, d):
                spread = max(spread, abs(gu - u) + abs(gv - v))
            for y in range(max(2 * row + 1, 0), min(2 * row + 3, flow.shape[0])):
                for x in range(max(2 * column + 1, 0), min(2 * column + 3, flow.shape[1])):
                    flow[y, x, 0], flow[y, x, 1] = (
                        _best_fit(new, old, x, y, (a, b, c, d)) if spread > _AGREE_PX else (u, v)
                    )


@inlined
def _best_fit(
    new: np.ndarray, old: np.ndarray, column: int, row: int, offsets: tuple[tuple[float, float], ...]
) -> tuple[float, float]:
    """The offsets' mean, weighted steeply by how well each fits the 4x4 pixels round a cell."""
    left, top = MARGIN + CELL * column - 1, MARGIN + CELL * row - 1
    window = tile4(new, (top, left))
    u = v = weights = float32(0)
    for gu, gv in offsets:
        i, j, right, down = split_corner(old, float32(left) + gu, float32(top) + gv, 4)
        upper = between(tile4(old, (j, i)), tile4(old, (j, i + 1)), right)
        then = between(upper, between(tile4(old, (j + 1, i)), tile4(old, (j + 1, i + 1)), right), down)
        error = total(abs(then - window)) + _NOISE_ERROR
        weight = float32(1) / (error * error * error * error)
        u, v, weights = u + weight * gu, v + weight * gv, weights + weight
    return u / weights, v / weights
