"""Finding, for each cell, the cheapest cell nearby."""

import numpy as np

from trackdepth.kernels import float32, inlined, kernel

CLOSE = (1, 2)  # how many cells away a search looks, along each axis
WIDE = (1, 2, 4, 6, 8)
REACH = WIDE[-1]


@kernel
def cheapest_nearby(cost: np.ndarray, shifts: tuple[int, ...], toll: float, first: int, end: int) -> np.ndarray:
    """For rows `first` to `end`, where the lowest cost is, packed. Each cell of distance adds `toll` times the cost."""
    rows, columns = cost.shape
    top, bottom = max(first - shifts[-1], 0), min(end + shifts[-1], rows)
    index = np.empty((bottom - top, columns), np.int32)
    for row in range(top, bottom):
        for column in range(columns):
            index[row - top, column] = row << 16 | column
    across, across_index = cost[top:bottom].copy(), index.copy()
    for row in range(bottom - top):
        for shift in shifts:
            factor, own = float32(1 + toll * shift), cost[top + row]
            _keep_cheaper(across[row, shift:], across_index[row, shift:], own[:-shift], index[row, :-shift], factor)
            _keep_cheaper(across[row, :-shift], across_index[row, :-shift], own[shift:], index[row, shift:], factor)
    best, best_index = across[first - top : end - top].copy(), across_index[first - top : end - top].copy()
    for row in range(first, end):
        for shift in shifts:
            for other in (max(row - shift, top) - top, min(row + shift, bottom - 1) - top):
                factor = float32(1 + toll * shift)
                _keep_cheaper(best[row - first], best_index[row - first], across[other], across_index[other], factor)
    return best_index


@inlined
def _keep_cheaper(best: np.ndarray, best_index: np.ndarray, cost: np.ndarray, index: np.ndarray, factor: float) -> None:
    for place in range(len(best)):
        kept, offered, kept_index, offered_index = best[place], cost[place] * factor, best_index[place], index[place]
        best[place], best_index[place] = min(kept, offered), offered_index if offered < kept else kept_index


@inlined
def unpacked(index: int) -> tuple[int, int]:
    """A row and a column."""
    return index >> 16 & 0xFFFF, index & 0xFFFF
