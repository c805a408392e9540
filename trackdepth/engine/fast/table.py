"""One depth frame summed up cell by cell, with each cell's speed along the optical axis, which flow cannot see."""

import numpy as np

from trackdepth.engine.fast import blocks
from trackdepth.engine.fast.blocks import cell_side, color_along, color_gap, color_of, layer_limit, mean, middle_block
from trackdepth.engine.fast.memory import MAX_VOTES
from trackdepth.kernels import float32, inlined, kernel
from trackdepth.motion.view import CELL
from trackdepth.tiles import lowest, tile4, total

# The channels of a table. First the cell's depths, and the shares of it that were invented and that lack votes.
NEAREST, HELD, STEADY, BEHIND, INVENTED, UNSURE = range(6)
# Then its nearest surface's speed in m/s, less the camera's own: now, one frame before, before that, and how much it
# varies; how many readings bear it out, from 0 to 1; and how far they scatter, in metres.
SPEED, LAST_SPEED, TREND, UNREST, SUPPORT, NOISE, CHANNELS = range(6, 13)
# The planes of the changes since the last depth frame: a cell's nearest depth, how far its readings count, and that
# surface's change and its scatter, in metres.
_DEPTH, WEIGHT, CHANGE, _SCATTER, _CHANGES = range(5)

_MAX_SPEED_M_S = float32(7.0)
_MAX_CHANGE_SHARE = float32(0.2)
_MATCHES_GREY_LEVELS = float32(10.0)
_SIMILAR_SHARE = float32(0.04)
_SIMILAR_M = float32(0.01)
_UNREST_RATE = float32(0.3)
_REACH = 2  # cells over which speed is pooled


@kernel
def summarize(maps: np.ndarray, table: np.ndarray, first: int, end: int) -> None:
    cell = cell_side(maps, table)
    for row in range(first, end):
        for column in range(table.shape[1]):
            corner = row * cell, column * cell
            depth = tile4(maps, middle_block(blocks.DEPTH, cell, corner))
            table[row, column, NEAREST], table[row, column, HELD] = lowest(abs(depth)), mean(abs(depth))
            table[row, column, STEADY] = mean(abs(tile4(maps, middle_block(blocks.STEADY, cell, corner))))
            table[row, column, BEHIND] = mean(abs(tile4(maps, middle_block(blocks.BEHIND, cell, corner))))
            table[row, column, INVENTED] = mean(depth < 0)
            table[row, column, UNSURE] = 1 - mean(tile4(maps, middle_block(blocks.VOTES, cell, corner))) / MAX_VOTES


def no_changes(rows: int, columns: int) -> np.ndarray:
    """Planes of cells, inside a border that stays without weight."""
    return np.zeros((_CHANGES, rows + 2 * _REACH, columns + 2 * _REACH), float32)


@kernel
def measure_changes(
    changes: np.ndarray,
    maps: np.ndarray,
    picture: np.ndarray,
    old_maps: np.ndarray,
    old_picture: np.ndarray,
    flow: np.ndarray,
    gain: np.ndarray,
    offset: float,
    interval_s: float,
    first: int,
    end: int,
) -> None:
    cell = cell_side(maps, gain)
    for row in range(max(first, 0), end):
        for column in range(gain.shape[1]):
            u, v = flow[row, column, 0], flow[row, column, 1]
            new = tile4(maps, middle_block(blocks.DEPTH, cell, (row * cell, column * cell)))
            old = tile4(old_maps, middle_block(blocks.DEPTH, cell, blocks.source_corner(maps, cell, row, column, u, v)))
            nearest, change = lowest(abs(new)), new - (old + offset) * gain[row, column]
            limit = min(_MAX_SPEED_M_S * interval_s, _MAX_CHANGE_SHARE * nearest)
            usable = (new > 0) * (old > 0) * (new < layer_limit(nearest)) * (abs(change) < limit)
            per_reading = float32(1) / max(total(usable), float32(1))
            mean_change = total(change * usable) * per_reading
            gap = color_gap(color_of(picture, row, column), color_along(old_picture, row, column, u, v))
            j, i = row + _REACH, column + _REACH
            changes[_DEPTH, j, i], changes[CHANGE, j, i] = nearest, mean_change
            changes[WEIGHT, j, i] = mean(usable) / (float32(1) + (gap / _MATCHES_GREY_LEVELS) ** 2)
            changes[_SCATTER, j, i] = total(abs(change - mean_change) * usable) * per_reading


@kernel
def track_speeds(
    table: np.ndarray,
    old_table: np.ndarray,
    changes: np.ndarray,
    flow: np.ndarray,
    interval_s: float,
    first: int,
    end: int,
) -> None:
    for row in range(first, end):
        for column in range(table.shape[1]):
            nearest = table[row, column, NEAREST]
            support, change, scatter = _pool_similar(changes, row, column, nearest)
            y, x = closest_cell(old_table, row, column, flow[row, column, 0], flow[row, column, 1], nearest - change)
            speed, last, unrest = change / interval_s, old_table[y, x, SPEED], old_table[y, x, UNREST]
            table[row, column, SPEED], table[row, column, LAST_SPEED] = speed, last
            table[row, column, TREND] = float32(0.5) * (old_table[y, x, LAST_SPEED] + old_table[y, x, TREND])
            table[row, column, UNREST] = unrest + _UNREST_RATE * (abs(speed - last) - unrest)
            table[row, column, SUPPORT], table[row, column, NOISE] = support, scatter


@inlined
def _pool_similar(changes: np.ndarray, row: int, column: int, nearest: float) -> tuple[float, float, float]:
    """Average over the neighbours at about the same depth. Four overlapping tiles make a 5x5 tent."""
    scale = float32(1) / (nearest * _SIMILAR_SHARE + _SIMILAR_M)
    weights = moved = scatter = tile4(changes, (_DEPTH, row, column)) * 0
    for y in range(row, row + 2):
        for x in range(column, column + 2):
            apart = (tile4(changes, (_DEPTH, y, x)) - nearest) * scale
            apart = 1 + apart * apart
            weight = tile4(changes, (WEIGHT, y, x)) / (apart * apart)
            weights = weights + weight
            moved = moved + weight * tile4(changes, (CHANGE, y, x))
            scatter = scatter + weight * tile4(changes, (_SCATTER, y, x))
    support = total(weights) + float32(0.05)
    return support * float32(1 / 64), total(moved) / support, total(scatter) / support


@inlined
def closest_cell(table: np.ndarray, row: int, column: int, u: float, v: float, depth: float) -> tuple[int, int]:
    """Of the four cells round where an offset leads, the one whose nearest surface is most like `depth`."""
    top = max(int(min(float32(row) + v * float32(1 / CELL), float32(table.shape[0] - 2))), 0)
    left = max(int(min(float32(column) + u * float32(1 / CELL), float32(table.shape[1] - 2))), 0)
    upper_left, upper_right = abs(table[top, left, NEAREST] - depth), abs(table[top, left + 1, NEAREST] - depth)
    lower_left, lower_right = abs(table[top + 1, left, NEAREST] - depth), abs(table[top + 1, left + 1, NEAREST] - depth)
    is_lower = min(lower_left, lower_right) < min(upper_left, upper_right)
    is_right = min(upper_right, lower_right) < min(upper_left, lower_left)
    return top + is_lower, left + is_right
