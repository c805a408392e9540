"""A 3x3 median over the chosen depth, which removes noise and the stray pixels of an unsure choice."""

import numpy as np

from trackdepth.kernels import float32, inlined, kernel

SURE = 0.9  # a pixel of this confidence, such as a wire or a corner, keeps its own surface
_SAME_SURFACE_SHARE = float32(0.05)


@kernel
def despeckle(depth: np.ndarray, confidence: np.ndarray, sure: float, ranks: np.ndarray, first: int, end: int) -> None:
    """In place, row after row, but for the outermost columns. `ranks` is room for three rows."""
    low, middle, high = ranks[0], ranks[1], ranks[2]
    for y in range(first, end):
        above, row, below, likely = depth[y - 1], depth[y], depth[y + 1], confidence[y]
        for x in range(len(row)):
            a, b, c = above[x], row[x], below[x]
            low[x], middle[x], high[x] = min(min(a, b), c), _median_of(a, b, c), max(max(a, b), c)
        for x in range(len(row) - 2):
            b = _median_of(middle[x], middle[x + 1], middle[x + 2])
            a, c = max(max(low[x], low[x + 1]), low[x + 2]), min(min(high[x], high[x + 1]), high[x + 2])
            median, own = _median_of(a, b, c), row[x + 1]
            is_stray = (likely[x + 1] < sure) & (min(median, own) > 0)
            row[x + 1] = median if is_stray | (abs(median - own) < _SAME_SURFACE_SHARE * own) else own


@inlined
def _median_of(a: float, b: float, c: float) -> float:
    return max(min(a, b), min(max(a, b), c))
