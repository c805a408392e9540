"""From the network's logits, one set for each cell, to the candidates' weights at each pixel."""

from functools import cache

import numpy as np

from trackdepth.engine.fast.candidates import CANDIDATES, MAPPED_CANDIDATES, MEASURED_LOGIT
from trackdepth.kernels import float32, inlined, kernel
from trackdepth.tiles import AnyTile, Tiles, maximum, tile4

TRUST = CANDIDATES  # the plane after the candidates': whether the choice is right at all
_MEASURED_LOGIT = float32(MEASURED_LOGIT)
_LOWEST_LOGIT = float32(-15)


@cache
def tents(cell: int) -> np.ndarray:
    """Planes over one cell's pixels: the bilinear weights of the cells before, at and after it, along x and then y."""
    offsets = (np.arange(cell) + 0.5) / cell - 0.5
    along_x = np.stack([np.tile(np.maximum(1 - abs(offsets - side), 0), (cell, 1)) for side in (-1, 0, 1)])
    return np.ascontiguousarray(np.concatenate([along_x, along_x.swapaxes(1, 2)]), float32)


@inlined
def _exp(negative: AnyTile) -> AnyTile:
    """(1 + x/16)^16, of a number or a tile, which is near enough for weights."""
    power = negative * float32(1 / 16) + float32(1)
    power = power * power
    power = power * power
    power = power * power
    return power * power


@kernel
def cell_weights(logits: np.ndarray, first: int, end: int) -> np.ndarray:
    """For rows `first` to `end`: the softmax at measured pixels, averaged over 3x3 cells; and the sigmoid of TRUST."""
    _, rows, columns = logits.shape
    top, bottom = max(first - 1, 0), min(end + 1, rows)
    count = (bottom - top) * columns
    shares = np.empty((CANDIDATES, count), float32)
    highest, whole = np.full(count, float32(-1e30)), np.zeros(count, float32)
    for plane in range(CANDIDATES):
        logit, share = logits[plane, top:bottom].reshape(count), shares[plane]
        bonus = _MEASURED_LOGIT * float32(plane < MAPPED_CANDIDATES)
        for index in range(count):
            share[index] = logit[index] + bonus
            highest[index] = max(highest[index], share[index])
    for plane in range(CANDIDATES):
        share = shares[plane]
        for index in range(count):
            share[index] = _exp(max(share[index] - highest[index], _LOWEST_LOGIT))
            whole[index] += share[index]
    weights, line = np.empty((CANDIDATES + 1, end - first, columns), float32), np.empty(columns + 2, float32)
    for plane in range(CANDIDATES):
        share = shares[plane]
        for index in range(count):
            share[index] /= whole[index] * float32(9)
        grid = share.reshape(bottom - top, columns)
        for row in range(first, end):
            above, at, below = grid[max(row - 1, 0) - top], grid[row - top], grid[min(row + 1, rows - 1) - top]
            for column in range(columns):
                line[column + 1] = above[column] + at[column] + below[column]
            line[0], line[-1], out = line[1], line[-2], weights[plane, row - first]
            for column in range(columns):
                out[column] = line[column] + line[column + 1] + line[column + 2]
    trust, likely = logits[TRUST, first:end].reshape(-1), weights[TRUST].reshape(-1)
    for index in range(len(trust)):
        odds = _exp(max(-abs(trust[index]), _LOWEST_LOGIT))
        likely[index] = (float32(1) if trust[index] > 0 else odds) / (float32(1) + odds)
    return weights


@inlined
def pixel_weights(
    logits: np.ndarray, tents: np.ndarray, row: int, column: int, j: int, i: int, measured: Tiles
) -> Tiles:
    """The softmax, not yet divided by its sum, of the logits interpolated over the block at (j, i) within a cell."""
    rows = (max(row - 1, 0), row, max(min(row + 1, logits.shape[1] - 1), 0))
    columns = (max(column - 1, 0), column, max(min(column + 1, logits.shape[2] - 1), 0))
    along_x = (tile4(tents, (0, j, i)), tile4(tents, (1, j, i)), tile4(tents, (2, j, i)))
    along_y = (tile4(tents, (3, j, i)), tile4(tents, (4, j, i)), tile4(tents, (5, j, i)))
    around = rows, columns, along_y, along_x
    a, b, c = (
        _logit(logits, 0, around, measured),
        _logit(logits, 1, around, measured),
        _logit(logits, 2, around, measured),
    )
    d, e, f = (
        _logit(logits, 3, around, measured),
        _logit(logits, 4, around, measured),
        _logit(logits, 5, around, measured),
    )
    g = _logit(logits, 6, around, measured)
    top = maximum(maximum(maximum(a, b), maximum(c, d)), maximum(maximum(e, f), g))
    return (
        _below(a, top),
        _below(b, top),
        _below(c, top),
        _below(d, top),
        _below(e, top),
        _below(f, top),
        _below(g, top),
    )


@inlined
def _logit(logits: np.ndarray, plane: int, around: tuple[Tiles, ...], measured: Tiles) -> AnyTile:
    rows, columns, along_y, along_x = around
    tile = measured[plane] * _MEASURED_LOGIT
    for j in range(3):
        line = along_x[0] * logits[plane, rows[j], columns[0]] + along_x[1] * logits[plane, rows[j], columns[1]]
        tile = tile + along_y[j] * (line + along_x[2] * logits[plane, rows[j], columns[2]])
    return tile


@inlined
def _below(logit: AnyTile, top: AnyTile) -> AnyTile:
    return _exp(maximum(logit - top, _LOWEST_LOGIT))
