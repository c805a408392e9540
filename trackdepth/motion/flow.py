"""Optical flow by inverse search of 8x8 patches (after Kroeger et al., 2016), on SIMD tiles.

Flow is backward: a (rows, columns, 2) field of x and y offsets, in view pixels, from each cell of the newer view to
where it was in the older one. Patches are compared less their means, so a flickering lamp moves nothing.
"""

import numpy as np
from numpy import float32

from trackdepth.kernels import inlined, kernel
from trackdepth.motion.view import CELL, MARGIN, View
from trackdepth.tiles import tile4, tile8, total

_STRIDE = 4  # pixels between patches
_CELLS_PER_STRIDE = _STRIDE // CELL
_MAX_STEPS = 4
_SETTLED_PX2 = float32(0.05**2)
_SAME_PX = float32(0.3)  # offsets closer than this are one hypothesis
_DAMPING = float32(100.0)  # grey levels squared: a patch with less texture than this keeps its first guess
_RIVAL_SHARE = float32(0.85)  # another hypothesis must cut the first one's cost to this share
_NOISE_COST = float32(40.0)  # and by this much more


def estimate_flow(new: View, old: View, expected: np.ndarray) -> np.ndarray:
    """Search from coarse to fine. `expected` is a guess, such as the flow of the frame before."""
    patches = np.zeros((1, 1, 2), float32)
    for level in reversed(range(len(new.levels))):
        patches = _search_level(new.levels[level], old.levels[level], patches, expected, level)
    return _patches_to_cells(new.levels[0], old.levels[0], patches)


@inlined
def _clamped(image: np.ndarray, x: float, y: float, side: int) -> tuple[int, int, float, float]:
    """The whole and fractional parts of a tile's corner, kept inside the image."""
    x = min(max(float32(x), float32(0)), float32(image.shape[1] - side - 1))
    y = min(max(float32(y), float32(0)), float32(image.shape[0] - side - 1))
    column, row = int(x), int(y)
    return column, row, x - float32(column), y - float32(row)


@inlined
def _sample8(image, x, y):
    column, row, right, down = _clamped(image, x, y, 8)
    a, b = tile8(image, (row, column)), tile8(image, (row, column + 1))
    c, d = tile8(image, (row + 1, column)), tile8(image, (row + 1, column + 1))
    top = a + (b - a) * right
    return top + (c + (d - c) * right - top) * down


@inlined
def _sample4(image, x, y):
    column, row, right, down = _clamped(image, x, y, 4)
    a, b = tile4(image, (row, column)), tile4(image, (row, column + 1))
    c, d = tile4(image, (row + 1, column)), tile4(image, (row + 1, column + 1))
    top = a + (b - a) * right
    return top + (c + (d - c) * right - top) * down


@inlined
def _cost(difference):
    offset = total(difference)
    return total(difference * difference) - offset * offset * float32(1 / 64)


@inlined
def _align_patch(new, old, x, y, guesses, count):
    """The offset of the patch at (x, y): the best of the guesses, the first favoured, then Gauss-Newton steps."""
    patch = tile8(new, (y, x))
    u, v = guesses[0, 0], guesses[0, 1]
    difference = _sample8(old, float32(x) + u, float32(y) + v) - patch
    cost = _cost(difference)
    to_beat = cost * _RIVAL_SHARE - _NOISE_COST
    for index in range(1, count):
        gu, gv = guesses[index, 0], guesses[index, 1]
        if to_beat > 0 and abs(gu - u) + abs(gv - v) > _SAME_PX:
            rival = _sample8(old, float32(x) + gu, float32(y) + gv) - patch
            rival_cost = _cost(rival)
            if rival_cost < to_beat:
                u, v, difference, cost, to_beat = gu, gv, rival, rival_cost, rival_cost

    gx = (tile8(new, (y, x + 1)) - tile8(new, (y, x - 1))) * float32(0.5)
    gy = (tile8(new, (y + 1, x)) - tile8(new, (y - 1, x))) * float32(0.5)
    gx, gy = gx - total(gx) * float32(1 / 64), gy - total(gy) * float32(1 / 64)
    xx, xy, yy = total(gx * gx) + _DAMPING, total(gx * gy), total(gy * gy) + _DAMPING
    scale = float32(1) / (xx * yy - xy * xy)
    for _ in range(_MAX_STEPS):
        bx, by = total(gx * difference), total(gy * difference)
        du, dv = (xy * by - yy * bx) * scale, (xy * bx - xx * by) * scale
        if du * du + dv * dv < _SETTLED_PX2:
            return u + du, v + dv
        difference = _sample8(old, float32(x) + u + du, float32(y) + v + dv) - patch
        stepped_cost = _cost(difference)
        if stepped_cost >= cost:
            break
        u, v, cost = u + du, v + dv, stepped_cost
    return u, v


@inlined
def _guess(guesses, index, field, row, column, scale):
    row, column = min(max(row, 0), field.shape[0] - 1), min(max(column, 0), field.shape[1] - 1)
    guesses[index, 0], guesses[index, 1] = field[row, column, 0] * scale, field[row, column, 1] * scale


@inlined
def _corner(index):
    return MARGIN + _STRIDE * index - _STRIDE // 2


@kernel
def _search_level(new, old, coarser, expected, level):
    rows, columns = -(-(new.shape[0] - 2 * MARGIN) // _STRIDE), -(-(new.shape[1] - 2 * MARGIN) // _STRIDE)
    patches = np.zeros((rows, columns, 2), float32)
    guesses = np.zeros((7, 2), float32)
    cells, one, two = _CELLS_PER_STRIDE << level, float32(1), float32(2)
    for row in range(rows):
        for column in range(columns):
            _guess(guesses, 0, coarser, row // 2, column // 2, two)
            _guess(guesses, 2, patches, row, column - 1, one)
            _guess(guesses, 3, patches, row - 1, column, one)
            _guess(guesses, 4, expected, row * cells + cells // 2, column * cells + cells // 2, one / float32(1 << level))
            _guess(guesses, 5, coarser, row // 2 + 1, column // 2, two)
            _guess(guesses, 6, coarser, row // 2, column // 2 + 1, two)
            u, v = _align_patch(new, old, _corner(column), _corner(row), guesses, 7)
            patches[row, column, 0], patches[row, column, 1] = u, v
    return patches


def refine_flow(new, old, flow, still):
    patches = _refine(new.levels[0], old.levels[0], flow, still)
    return _patches_to_cells(new.levels[0], old.levels[0], patches)


@kernel
def _refine(new, old, flow, still):
    rows, columns = flow.shape[0] // 2, flow.shape[1] // 2
    patches = np.zeros((rows, columns, 2), float32)
    guesses = np.zeros((7, 2), float32)
    one = float32(1)
    for row in range(rows - 1, -1, -1):
        for column in range(columns - 1, -1, -1):
            _guess(guesses, 0, flow, 2 * row, 2 * column, one)
            _guess(guesses, 1, still, 2 * row, 2 * column, one)
            _guess(guesses, 2, flow, 2 * row + 1, 2 * column + 1, one)
            _guess(guesses, 3, patches, row, column + 1, one)
            _guess(guesses, 4, patches, row + 1, column, one)
            _guess(guesses, 5, flow, 2 * row - 2, 2 * column, one)
            _guess(guesses, 6, flow, 2 * row, 2 * column - 2, one)
            u, v = _align_patch(new, old, _corner(column), _corner(row), guesses, 7)
            patches[row, column, 0], patches[row, column, 1] = u, v
    return patches


@kernel
def _patches_to_cells(new, old, patches):
    """Each cell lies under four patches. It averages those that agree, or takes the one that fits it best."""
    rows, columns = patches.shape[:2]
    flow = np.empty((rows * 2, columns * 2, 2), float32)
    guesses = np.empty((4, 2), float32)
    one = float32(1)
    for row in range(-1, rows):
        for column in range(-1, columns):
            for index in range(4):
                _guess(guesses, index, patches, row + index // 2, column + index % 2, one)
            mean_u = (guesses[0, 0] + guesses[1, 0] + guesses[2, 0] + guesses[3, 0]) * float32(0.25)
            mean_v = (guesses[0, 1] + guesses[1, 1] + guesses[2, 1] + guesses[3, 1]) * float32(0.25)
            spread = float32(0)
            for index in range(4):
                spread = max(spread, abs(guesses[index, 0] - mean_u) + abs(guesses[index, 1] - mean_v))
            for y in range(max(2 * row + 1, 0), min(2 * row + 3, 2 * rows)):
                for x in range(max(2 * column + 1, 0), min(2 * column + 3, 2 * columns)):
                    u, v = mean_u, mean_v
                    if spread > _SAME_PX:
                        left, top = MARGIN + CELL * x - 1, MARGIN + CELL * y - 1
                        window = tile4(new, (top, left))
                        u = v = weights = float32(0)
                        for index in range(4):
                            gu, gv = guesses[index, 0], guesses[index, 1]
                            error = total(abs(_sample4(old, float32(left) + gu, float32(top) + gv) - window)) + float32(16)
                            weight = one / (error * error)
                            weight *= weight
                            u, v, weights = u + weight * gu, v + weight * gv, weights + weight
                        u, v = u / weights, v / weights
                    flow[y, x, 0], flow[y, x, 1] = u, v
    return flow
