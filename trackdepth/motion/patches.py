"""Aligning one 8x8 patch of grey levels with an older picture. Means are left out, so flicker moves nothing."""

import numpy as np

from trackdepth.kernels import float32, inlined
from trackdepth.tiles import AnyTile, between, tile8, total

_MAX_STEPS = 2
_SETTLED_PX2 = float32(0.3**2)
_SAME_PX = float32(0.8)  # a guess this near to the best one would end in the same place
_DAMPING = float32(100.0)  # grey levels squared: a patch with less texture than this keeps its guess
_RIVAL_SHARE = float32(0.85)  # another guess must cut the first one's cost to this share
_NOISE_COST = float32(40.0)  # and by this much more
_PER_PIXEL = float32(1 / 64)


@inlined
def align_patch(new: np.ndarray, old: np.ndarray, x: int, y: int, guesses: np.ndarray) -> tuple[float, float]:
    """The offset of the patch at (x, y): the best of the guesses, the first favoured, then Gauss-Newton steps."""
    patch, left, top = tile8(new, (y, x)), float32(x), float32(y)
    u, v = tried_u, tried_v = guesses[0, 0], guesses[0, 1]
    difference = _sample(old, left + u, top + v) - patch
    cost = _cost(difference)
    to_beat = cost * _RIVAL_SHARE - _NOISE_COST
    for index in range(1, len(guesses)):
        gu, gv = guesses[index, 0], guesses[index, 1]
        if min(abs(gu - u) + abs(gv - v), abs(gu - tried_u) + abs(gv - tried_v)) > _SAME_PX and to_beat > 0:
            rival, tried_u, tried_v = _sample(old, left + gu, top + gv) - patch, gu, gv
            rival_cost = _cost(rival)
            if rival_cost < to_beat:
                u, v, difference, cost, to_beat = gu, gv, rival, rival_cost, rival_cost

    gx = (tile8(new, (y, x + 1)) - tile8(new, (y, x - 1))) * float32(0.5)
    gy = (tile8(new, (y + 1, x)) - tile8(new, (y - 1, x))) * float32(0.5)
    gx, gy = gx - total(gx) * _PER_PIXEL, gy - total(gy) * _PER_PIXEL
    xx, xy, yy = total(gx * gx) + _DAMPING, total(gx * gy), total(gy * gy) + _DAMPING
    scale = float32(1) / (xx * yy - xy * xy)
    for _ in range(_MAX_STEPS):
        bx, by = total(gx * difference), total(gy * difference)
        du, dv = (xy * by - yy * bx) * scale, (xy * bx - xx * by) * scale
        if du * du + dv * dv < _SETTLED_PX2:
            return u + du, v + dv
        difference = _sample(old, left + u + du, top + v + dv) - patch
        stepped_cost = _cost(difference)
        if stepped_cost >= cost:
            break
        u, v, cost = u + du, v + dv, stepped_cost
    return u, v


@inlined
def split_corner(image: np.ndarray, x: float, y: float, side: int) -> tuple[int, int, float, float]:
    """The whole and fractional parts of a tile's corner, kept inside the image."""
    x = min(max(x, float32(0)), float32(image.shape[1] - side) - float32(0.001))
    y = min(max(y, float32(0)), float32(image.shape[0] - side) - float32(0.001))
    column, row = int(x), int(y)
    return column, row, x - float32(column), y - float32(row)


@inlined
def _sample(image: np.ndarray, x: float, y: float) -> AnyTile:
    i, j, right, down = split_corner(image, x, y, 8)
    upper = between(tile8(image, (j, i)), tile8(image, (j, i + 1)), right)
    return between(upper, between(tile8(image, (j + 1, i)), tile8(image, (j + 1, i + 1)), right), down)


@inlined
def _cost(difference: AnyTile) -> float:
    offset = total(difference)
    return total(difference * difference) - offset * offset * _PER_PIXEL
