"""Finding, for each cell, the cheapest cell nearby."""

import numpy as np

from trackdepth.kernels import inlined, kernel

REACH = 2  # cells


@kernel
def cheapest_nearby(cost: np.ndarray, first: int, end: int) -> np.ndarray:
    """For rows `first` to `end`, where the lowest cost within REACH is, packed. A cell wins its own ties."""
    rows, columns = cost.shape
    top, bottom = max(first - REACH, 0), min(end + REACH, rows)
    index = np.empty((bottom - top, columns), np.int32)
    for row in range(top, bottom):
        for column in range(columns):
            index[row - top, column] = row << 16 | column
    across, across_index = cost[top:bottom].copy(), index.copy()
    for row in range(bottom - top):
        for shift in range(1, REACH + 1):
            _keep_cheaper(across[row, shift:], across_index[row, shift:], cost[top + row, :-shift], index[row, :-shift])
            _keep_cheaper(across[row, :-shift], across_index[row, :-shift], cost[top + row, shift:], index[row, shift:])
    best, best_index = across[first - top : end - top].copy(), across_index[first - top : end - top].copy()
    for row in range(first, end):
        for other in range(max(row - REACH, top) - top, min(row + REACH + 1, bottom) - top):
            _keep_cheaper(best[row - first], best_index[row - first], across[other], across_index[other])
    return best_index


@inlined
def _keep_cheaper(best: np.ndarray, best_index: np.ndarray, cost: np.ndarray, index: np.ndarray) -> None:
    for place in range(len(best)):
        kept, offered, kept_index, offered_index = best[place], cost[place], best_index[place], index[place]
        best[place], best_index[place] = min(kept, offered), offered_index if offered < kept else kept_index


@inlined
def unpacked(index: int) -> tuple[int, int]:
    """A row and a column."""
    return index >> 16 & 0xFFFF, index & 0xFFFF
