"""How fast each cell's nearest surface moves along the optical axis, which flow cannot see."""

import numpy as np
from numpy import float32

from trackdepth.engine.fast.blocks import (
    BLOCK,
    PER_PIXEL,
    block_along,
    color_along,
    color_gap,
    color_of,
    layer_limit,
)
from trackdepth.kernels import inlined, kernel
from trackdepth.motion.view import CELL
from trackdepth.tiles import lowest, tile4, total

# The channels of a velocity table. Speeds are in m/s, less the camera's own.
NEAREST, SPEED, LAST_SPEED, TREND, UNREST, SUPPORT, NOISE, CHANNELS = range(8)

_MAX_SPEED_M_S = float32(7.0)
_MAX_CHANGE_SHARE = float32(0.2)
_MATCHES_GREY_LEVELS = float32(10.0)
_SIMILAR_SHARE = float32(0.04)
_REACH = 2  # cells


@kernel
def resting_velocities(depth: np.ndarray, rows: int, columns: int) -> np.ndarray:
    table = np.zeros((rows, columns, CHANNELS + 1), float32)
    cell = depth.shape[1] // columns
    inset = (cell - BLOCK) // 2
    for row in range(rows):
        for column in range(columns):
            table[row, column, NEAREST] = lowest(abs(tile4(depth, (row * cell + inset, column * cell + inset))))
    return table


@kernel
def measure_velocities(depth, picture, old_depth, old_picture, old_table, flow, gain, offset, interval_s):
    """From two depth frames and the flow between them."""
    rows, columns = flow.shape[:2]
    table = resting_velocities(depth, rows, columns)
    cell = depth.shape[1] // columns
    inset = (cell - BLOCK) // 2
    # Nearest depth, weight, and weighted change and scatter, with a border so that whole tiles can be read.
    raw = np.zeros((4, rows + 2 * _REACH, columns + 2 * _REACH), float32)
    for row in range(rows):
        for column in range(columns):
            y, x, nearest = row * cell + inset, column * cell + inset, table[row, column, NEAREST]
            new, old = tile4(depth, (y, x)), block_along(old_depth, flow, row, column, y, x)
            change = new - (old + offset) * gain[row, column]
            limit = min(_MAX_SPEED_M_S * interval_s, _MAX_CHANGE_SHARE * nearest)
            usable = (0 < new) * (0 < old) * (new < layer_limit(nearest)) * (abs(change) < limit)
            count = total(usable)
            mean_change = total(change * usable) / max(count, float32(1))
            scatter = total(abs(change - mean_change) * usable) / max(count, float32(1))
            then = color_along(old_picture, row, column, flow[row, column, 0], flow[row, column, 1])
            mismatch = color_gap(color_of(picture, row, column), then) / _MATCHES_GREY_LEVELS
            weight = count * PER_PIXEL / (float32(1) + mismatch * mismatch)
            j, i = row + _REACH, column + _REACH
            raw[0, j, i], raw[1, j, i], raw[2, j, i], raw[3, j, i] = nearest, weight, mean_change, scatter
    for row in range(rows):
        for column in range(columns):
            nearest = table[row, column, NEAREST]
            support, change, scatter = _pool_similar(raw, row, column, nearest)
            speed = change / interval_s
            then = nearest - change
            y, x = closest_cell(old_table, row, column, flow[row, column, 0], flow[row, column, 1], then)
            last = old_table[y, x, SPEED]
            table[row, column, SPEED], table[row, column, LAST_SPEED] = speed, last
            table[row, column, TREND] = float32(0.5) * (old_table[y, x, LAST_SPEED] + old_table[y, x, TREND])
            table[row, column, UNREST] = float32(0.7) * old_table[y, x, UNREST] + float32(0.3) * abs(speed - last)
            table[row, column, SUPPORT], table[row, column, NOISE] = support, scatter
    return table


@inlined
def _pool_similar(raw, row, column, nearest):
    """Average over the neighbours at about the same depth. Four overlapping tiles make a 5x5 tent."""
    scale = float32(1) / (nearest * _SIMILAR_SHARE + float32(0.01))
    weights = changes = scatters = tile4(raw, (0, row, column)) * 0
    for y in range(row, row + 2):
        for x in range(column, column + 2):
            apart = (tile4(raw, (0, y, x)) - nearest) * scale
            apart = 1 + apart * apart
            weight = tile4(raw, (1, y, x)) / (apart * apart)
            weights = weights + weight
            changes = changes + weight * tile4(raw, (2, y, x))
            scatters = scatters + weight * tile4(raw, (3, y, x))
    support = total(weights) + float32(0.05)
    return support * float32(1 / 64), total(changes) / support, total(scatters) / support


@inlined
def closest_cell(table, row, column, u, v, depth):
    """Of the four cells round where an offset leads, the one whose nearest surface is most like `depth`."""
    top = int(min(max(float32(row) + v * float32(1 / CELL), float32(0)), float32(table.shape[0] - 2)))
    left = int(min(max(float32(column) + u * float32(1 / CELL), float32(0)), float32(table.shape[1] - 2)))
    upper_left, upper_right = abs(table[top, left, NEAREST] - depth), abs(table[top, left + 1, NEAREST] - depth)
    lower_left, lower_right = abs(table[top + 1, left, NEAREST] - depth), abs(table[top + 1, left + 1, NEAREST] - depth)
    is_lower = min(lower_left, lower_right) < min(upper_left, upper_right)
    is_right = min(upper_right, lower_right) < min(upper_left, lower_left)
    return top + is_lower, left + is_right
