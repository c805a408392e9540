"""The one pass at full size: each pixel takes the weighted median of its candidates, so none floats between two."""

import numpy as np

from trackdepth.engine.fast.blocks import BLOCK, DEPTH
from trackdepth.engine.fast.candidates import (
    CANDIDATES,
    CARRIED,
    FRONTED,
    HELD,
    HELD_STEADY,
    MAPPED_CANDIDATES,
    Offers,
    candidates_at,
)
from trackdepth.engine.fast.speckle import SURE, despeckle
from trackdepth.engine.fast.weights import TRUST, cell_weights, pixel_weights
from trackdepth.engine.holes import INVENTED_CONFIDENCE
from trackdepth.kernels import float32, inlined, kernel
from trackdepth.tiles import AnyTile, Tiles, lowest, maximum, minimum, store, tile4, where

_AGREES_SHARE = float32(0.04)  # two tolerances, so that a mean of what agrees is still near each
_AGREES_M = float32(0.01)
_MAJORITY = float32(0.55)
_MAJORITY_IN_A_HOLE = float32(0.9)
_NEAREST_M = float32(0.001)


@kernel
def choose_depth(
    offers: Offers,
    logits: np.ndarray,
    change: np.ndarray,
    freshness: float,
    tents: np.ndarray,
    depth: np.ndarray,
    confidence: np.ndarray,
    first: int,
    end: int,
) -> None:
    """Fill in `depth` and `confidence` for the rows of cells from `first` to `end`."""
    columns, side = logits.shape[2], tents.shape[1]
    rough, ranks = cell_weights(logits, first, end), np.empty((3, depth.shape[1]), float32)
    # One flat loop over blocks, with indices that are plainly not negative, compiles to code twice as quick.
    octaves = round(np.log2(side)) & 15
    for y in range(max(first * side, 0), end * side, BLOCK):
        row, j = (y >> octaves) & 0xFFFF, y & (side - 1)
        at = max(row - first, 0)
        for block in range(depth.shape[1] // BLOCK):
            x = block * BLOCK
            column, i = (x >> octaves) & 0xFFFF, x & (side - 1)
            cell = (row * columns + column) & 0x7FFFFFFF
            values, measured = candidates_at(offers, change, cell, j, i)
            # Most blocks are not in dispute: the carried depth has the majority all round, and so is the median.
            chosen, agreement = _consensus(
                values[:MAPPED_CANDIDATES], _mapped_weights(rough, at, column), values[CARRIED]
            )
            is_measured = measured[CARRIED]
            if lowest(agreement - where(is_measured, _MAJORITY, _MAJORITY_IN_A_HOLE)) < 0:
                weights = pixel_weights(logits, tents, row, column, j, i, measured)
                median, whole = _weighted_median(values, weights)
                chosen, agreement = _consensus(values, weights, median)
                agreement = agreement / whole
                has_moved = weights[HELD] + weights[HELD_STEADY] < weights[CARRIED] + weights[FRONTED]
                is_measured = where(has_moved, measured[CARRIED], measured[HELD])
            chosen = maximum(chosen, _NEAREST_M)
            likely = minimum(agreement * 0.5 + 0.5, 1) * where(is_measured, 1, INVENTED_CONFIDENCE)
            if offers.is_blind[cell]:
                shown = maximum(tile4(offers.maps, (DEPTH, y, x)) > 0, measured[CARRIED])
                chosen, likely = chosen * shown, likely * shown
            store(depth, (y, x), chosen)
            store(confidence, (y, x), likely * (rough[TRUST, at, column] * freshness))
        # While these rows are still in the cache. The last waits for the row below it.
        despeckle(depth, confidence, float32(SURE) * freshness, ranks, max(y - 1, first * side + 1), y + BLOCK - 1)


@inlined
def _mapped_weights(planes: np.ndarray, y: int, x: int) -> tuple[float, ...]:
    return planes[0, y, x], planes[1, y, x], planes[2, y, x], planes[3, y, x], planes[4, y, x]


@inlined
def _weighted_median(values: Tiles, weights: Tiles) -> tuple[AnyTile, AnyTile]:
    """The median, and the sum of the weights."""
    whole, median = weights[0], values[0]
    for index in range(1, CANDIDATES):
        whole, median = whole + weights[index], minimum(median, values[index])
    for index in range(CANDIDATES):
        below = whole < whole
        for other in range(CANDIDATES):
            if other != index:
                below = below + where(values[other] < values[index], weights[other], 0)
        median = where(below + below < whole, maximum(median, values[index]), median)
    return median, whole


@inlined
def _consensus(values: Tiles, weights: Tiles, pivot: AnyTile) -> tuple[AnyTile, AnyTile]:
    """The weighted mean of the candidates that agree with `pivot`, which averages noise away, and their weight."""
    tolerance = abs(pivot) * _AGREES_SHARE + _AGREES_M
    agreeing = shift = pivot < pivot
    for index in range(len(values)):
        apart = values[index] - pivot
        weight = where(abs(apart) < tolerance, weights[index], 0)
        agreeing, shift = agreeing + weight, shift + weight * apart
    return pivot + shift / agreeing, agreeing
