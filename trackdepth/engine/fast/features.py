"""The network's input: the old depth, the old colour and the new colour, compared cell by cell along the flow.

Every feature is a ratio of depths, a difference of colours or a motion, so the network is blind to scale and to
what things look like. Training and inference both get their features here.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32

from trackdepth.engine.fast.blocks import BLOCK, block_along, color_along, color_gap, color_of, mean, source_corner
from trackdepth.engine.fast.memory import MAX_VOTES
from trackdepth.engine.fast.velocity import LAST_SPEED, NOISE, SPEED, SUPPORT, TREND, UNREST, closest_cell
from trackdepth.kernels import inlined, kernel
from trackdepth.motion.view import CELL
from trackdepth.tiles import highest, lowest, tile4

FEATURES = 32
CUES = 5
_REACH = 2  # cells within which a nearer and a farther surface are looked for
_PER_DEPTH_SHARE = float32(1 / 0.05)
_PER_CHANGE_SHARE = float32(1 / 0.03)
_PER_GREY_LEVEL = float32(1 / 12)
_PER_VIEW_PX = float32(1 / 2)


class Cells(NamedTuple):
    features: np.ndarray  # FEATURES planes, each in -1..1
    cues: np.ndarray  # CUES planes of depth changes in metres, which the network weighs
    near: np.ndarray  # the nearest and farthest depth of each cell's block, carried along its own flow
    far: np.ndarray
    front_cell: np.ndarray  # the flat index of the neighbour with the nearest surface that the colour bears out
    back_cell: np.ndarray  # and of that with the farthest


@kernel
def describe_cells(depth, old_picture, velocities, memory, picture, flow, step, ego, age, exposure):
    rows, columns = flow.shape[:2]
    features, cues = np.empty((FEATURES, rows, columns), float32), np.empty((CUES, rows, columns), float32)
    near, far, middle = np.empty((rows, columns), float32), np.empty((rows, columns), float32), np.empty((rows, columns), float32)
    front_cost, back_cost = np.empty((rows, columns), float32), np.empty((rows, columns), float32)
    cell = depth.shape[1] // columns
    inset = (cell - BLOCK) // 2
    still, offset = ego.flow, ego.offset
    gains = ego.gain
    steady, votes, behind, behind_picture = memory
    one = float32(1)
    for row in range(rows):
        for column in range(columns):
            y, x, gain = row * cell + inset, column * cell + inset, gains[row, column]
            u, v = flow[row, column, 0], flow[row, column, 1]
            su, sv = still[row, column, 0], still[row, column, 1]
            color = color_of(picture, row, column) * exposure

            block = block_along(depth, flow, row, column, y, x)
            carried = abs(block)
            low, high, z = lowest(carried), highest(carried), max(mean(carried), float32(1e-3))
            per_z = _PER_DEPTH_SHARE / z
            gap = color_gap(color, color_along(old_picture, row, column, u, v)) * _PER_GREY_LEVEL
            near[row, column], far[row, column], middle[row, column] = (low + offset) * gain, (high + offset) * gain, z
            front_cost[row, column] = z * (one + float32(0.08) * gap)
            back_cost[row, column] = -z
            features[0, row, column] = (high - low) * per_z
            features[1, row, column] = gap
            features[2, row, column] = mean(block < 0) * float32(2)

            source = source_corner(depth, still, row, column, y, x)
            held = tile4(depth, source)
            features[3, row, column] = (mean(abs(held)) - z) * per_z
            features[4, row, column] = mean(held < 0) * float32(2)
            features[5, row, column] = color_gap(color, color_along(old_picture, row, column, su, sv)) * _PER_GREY_LEVEL
            features[6, row, column] = (mean(abs(tile4(steady, source))) - z) * per_z
            features[7, row, column] = (float32(MAX_VOTES) - mean(tile4(votes, source))) * float32(0.4)
            features[8, row, column] = (mean(abs(tile4(behind, source))) - z) * per_z
            features[9, row, column] = color_gap(color, color_along(behind_picture, row, column, su, sv)) * _PER_GREY_LEVEL

            du, dv = (u - su) * _PER_VIEW_PX, (v - sv) * _PER_VIEW_PX
            moved = np.sqrt(du * du + dv * dv)
            features[10, row, column], features[11, row, column], features[12, row, column] = du * float32(0.5), dv * float32(0.5), moved * float32(2)
            features[13, row, column] = (abs(step[row, column, 0]) + abs(step[row, column, 1])) * _PER_VIEW_PX
            features[14, row, column] = (abs(su) + abs(sv)) * _PER_VIEW_PX

            j, i = closest_cell(velocities, row, column, u, v, low)
            per_speed = age * _PER_CHANGE_SHARE / z
            speed, last, trend = velocities[j, i, SPEED], velocities[j, i, LAST_SPEED], velocities[j, i, TREND]
            features[15, row, column], features[16, row, column] = speed * per_speed, last * per_speed
            features[17, row, column], features[18, row, column] = trend * per_speed, velocities[j, i, UNREST] * per_speed
            features[19, row, column] = velocities[j, i, SUPPORT] * float32(2)
            features[20, row, column] = velocities[j, i, NOISE] * per_z * float32(8)
            features[21, row, column] = age * float32(10) * min(moved + abs(speed * per_speed), one)
            cues[0, row, column], cues[1, row, column], cues[2, row, column] = speed * age, last * age, trend * age
            cues[3, row, column] = float32(0.02) * z * min(moved, one)

    front_cell, back_cell = _cheapest_nearby(front_cost), _cheapest_nearby(back_cost)
    for row in range(rows):
        for column in range(columns):
            y, x, z = row * cell + inset, column * cell + inset, middle[row, column]
            per_z = _PER_DEPTH_SHARE / z
            color = color_of(picture, row, column)
            j, i = cell_of(front_cell[row, column])
            u, v = flow[j, i, 0], flow[j, i, 1]
            block = block_along(depth, flow, j, i, y, x)
            features[22, row, column] = (mean(abs(block)) - z) * per_z
            features[23, row, column] = color_gap(color * exposure, color_along(old_picture, row, column, u, v)) * _PER_GREY_LEVEL
            features[24, row, column] = (abs(u - flow[row, column, 0]) + abs(v - flow[row, column, 1])) * _PER_VIEW_PX
            features[25, row, column] = (middle[j, i] - z) * per_z
            features[26, row, column] = color_gap(color, color_of(picture, j, i)) * _PER_GREY_LEVEL * float32(0.5)
            j, i = cell_of(back_cell[row, column])
            features[27, row, column] = (middle[j, i] - z) * per_z
            features[28, row, column] = color_gap(color, color_of(picture, j, i)) * _PER_GREY_LEVEL * float32(0.5)
            below, beside = min(row + 1, rows - 1), min(column + 1, columns - 1)
            above, before = max(row - 1, 0), max(column - 1, 0)
            features[29, row, column] = color_gap(color, color_of(picture, below, column)) * _PER_GREY_LEVEL
            features[30, row, column] = color_gap(color, color_of(picture, row, beside)) * _PER_GREY_LEVEL
            shrinking = (
                flow[row, beside, 0] - flow[row, before, 0] + flow[below, column, 1] - flow[above, column, 1]
                - (still[row, beside, 0] - still[row, before, 0] + still[below, column, 1] - still[above, column, 1])
            ) * float32(1 / (4 * CELL))
            features[31, row, column] = shrinking * _PER_DEPTH_SHARE
            cues[4, row, column] = z * min(max(shrinking, float32(-0.05)), float32(0.05))
    flat = features.reshape(-1)
    for index in range(flat.size):
        flat[index] /= one + abs(flat[index])
    return Cells(features, cues, near, far, front_cell, back_cell)


@inlined
def cell_of(packed):
    return packed >> 16, packed & 0xFFFF


@kernel
def _cheapest_nearby(cost):
    rows, columns = cost.shape
    across, across_cell = cost.copy(), np.empty((rows, columns), np.int32)
    for row in range(rows):
        for column in range(columns):
            across_cell[row, column] = (row << 16) + column
    own_cell = across_cell.copy()
    for shift in range(1, _REACH + 1):
        for row in range(rows):
            _keep_cheaper(across[row, shift:], across_cell[row, shift:], cost[row, :-shift], own_cell[row, :-shift])
            _keep_cheaper(across[row, :-shift], across_cell[row, :-shift], cost[row, shift:], own_cell[row, shift:])
    best, best_cell = across.copy().reshape(-1), across_cell.copy().reshape(-1)
    flat, flat_cell = across.reshape(-1), across_cell.reshape(-1)
    for shift in range(columns, (_REACH + 1) * columns, columns):
        _keep_cheaper(best[shift:], best_cell[shift:], flat[:-shift], flat_cell[:-shift])
        _keep_cheaper(best[:-shift], best_cell[:-shift], flat[shift:], flat_cell[shift:])
    return best_cell.reshape(rows, columns)


@inlined
def _keep_cheaper(best, best_cell, cost, cell):
    for index in range(len(best)):
        kept, offered, kept_cell, offered_cell = best[index], cost[index], best_cell[index], cell[index]
        best[index], best_cell[index] = min(kept, offered), offered_cell if offered < kept else kept_cell
