"""The one pass at full size: each pixel takes the weighted median of its candidates, and so never floats between two."""

from functools import cache

import numpy as np
from numpy import float32

from trackdepth.engine.fast.blocks import BLOCK
from trackdepth.engine.fast.candidates import CANDIDATES, CARRIED, FRONT, HELD, candidates_at
from trackdepth.engine.holes import INVENTED_CONFIDENCE
from trackdepth.kernels import inlined, kernel
from trackdepth.tiles import maximum, minimum, store, tile4, where

_AGREES_SHARE = float32(0.02)
_AGREES_M = float32(0.01)
_NEAREST_M = float32(0.001)


def choose_depth(offers, logits, change, seen, freshness):
    return _choose(offers, logits, change, seen, _tents(offers.depth.shape[1] // change.shape[1]), freshness)


@cache
def _tents(cell: int) -> np.ndarray:
    """Planes over one cell's pixels: the bilinear weights of the cells before, at and after it, along x and then y."""
    offsets = (np.arange(cell) + 0.5) / cell - 0.5
    along_x = np.stack([np.tile(np.maximum(1 - abs(offsets - side), 0), (cell, 1)) for side in (-1, 0, 1)])
    return np.ascontiguousarray(np.concatenate([along_x, along_x.swapaxes(1, 2)]), float32)


@kernel
def _choose(offers, logits, change, seen, tents, freshness):
    depth, confidence = np.empty_like(offers.depth), np.empty_like(offers.depth)
    rows, columns = change.shape
    cell = tents.shape[1]
    for row in range(rows):
        near_rows = (max(row - 1, 0), row, min(row + 1, rows - 1))
        for j in range(0, cell, BLOCK):
            along_y = (tile4(tents, (3, j, 0)), tile4(tents, (4, j, 0)), tile4(tents, (5, j, 0)))
            for i in range(0, cell, BLOCK):
                along_x = (tile4(tents, (0, 0, i)), tile4(tents, (1, 0, i)), tile4(tents, (2, 0, i)))
                for column in range(columns):
                    y, x = row * cell + j, column * cell + i
                    around = (near_rows, (max(column - 1, 0), column, min(column + 1, columns - 1)), along_y, along_x)
                    values, flags = candidates_at(offers, change, row, column, y, x)
                    weights, trust = _weights(logits, around, flags)
                    carried_measured, held_measured = flags[0], flags[2]
                    chosen, agreement = _weighted_median(values, weights)
                    measured = where(weights[HELD] < weights[CARRIED] + weights[FRONT], carried_measured, held_measured)
                    shown = maximum(tile4(seen, (y, x)), carried_measured)
                    store(depth, (y, x), maximum(chosen, _NEAREST_M) * shown)
                    likely = trust * (agreement * 0.5 + 0.5) * where(measured, 1, INVENTED_CONFIDENCE)
                    store(confidence, (y, x), minimum(likely, 1) * shown * freshness)
    return depth, confidence


@inlined
def _interpolated(logits, plane, around):
    rows, columns, along_y, along_x = around
    tile = along_x[0] * 0
    for j in range(3):
        line = along_x[0] * logits[plane, rows[j], columns[0]]
        line = line + along_x[1] * logits[plane, rows[j], columns[1]] + along_x[2] * logits[plane, rows[j], columns[2]]
        tile = tile + along_y[j] * line
    return tile


@inlined
def _exp(negative):
    """(1 + x/16)^16, which is near enough for weights."""
    power = maximum(1 + negative * float32(1 / 16), 0.02)
    for _ in range(4):
        power = power * power
    return power


@inlined
def _weights(logits, around, flags):
    """The candidates' softmax, not yet divided by its sum, and the sigmoid of the last logit."""
    a, b, c = _interpolated(logits, 0, around), _interpolated(logits, 1, around), _interpolated(logits, 2, around)
    d, e, f = _interpolated(logits, 3, around), _interpolated(logits, 4, around), _interpolated(logits, 5, around)
    g, trust = _interpolated(logits, 6, around), _interpolated(logits, CANDIDATES, around)
    k = float32(3)
    a, b, c, d, e = a + flags[0] * k, b + flags[1] * k, c + flags[2] * k, d + flags[3] * k, e + flags[4] * k
    top = maximum(maximum(maximum(a, b), maximum(c, d)), maximum(maximum(e, f), g))
    weights = (_exp(a - top), _exp(b - top), _exp(c - top), _exp(d - top), _exp(e - top), _exp(f - top), _exp(g - top))
    odds = _exp(0 - abs(trust))
    return weights, where(trust, 1, odds) / (1 + odds)


@inlined
def _weighted_median(values, weights):
    """The median, averaged with the candidates that agree with it, and their share of the weight."""
    whole, median = weights[0], values[0]
    for index in range(1, CANDIDATES):
        whole, median = whole + weights[index], minimum(median, values[index])
    for index in range(CANDIDATES):
        below = whole * 0
        for other in range(CANDIDATES):
            if other != index:
                below = below + where(values[other] < values[index], weights[other], 0)
        median = where(below + below < whole, maximum(median, values[index]), median)
    tolerance = abs(median) * _AGREES_SHARE + _AGREES_M
    agreeing = shift = whole * 0
    for index in range(CANDIDATES):
        apart = values[index] - median
        weight = where(abs(apart) < tolerance, weights[index], 0)
        agreeing, shift = agreeing + weight, shift + weight * apart
    return median + shift / agreeing, agreeing / whole
