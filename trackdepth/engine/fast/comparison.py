"""Comparing the paper's three inputs, the old depth, the old colour and the new colour, cell by cell along the flow."""

from typing import NamedTuple

import numpy as np

from trackdepth.engine.fast import candidates, table
from trackdepth.engine.fast import features as feature
from trackdepth.engine.fast.blocks import (
    DEPTH,
    cell_side,
    color_along,
    color_gap,
    color_of,
    mean,
    middle_block,
    source_corner,
)
from trackdepth.engine.fast.neighbours import CLOSE, WIDE, cheapest_nearby, unpacked
from trackdepth.kernels import float32, inlined, kernel
from trackdepth.tiles import highest, lowest, tile4

_MEAN, _FRONT_COST, _BACK_COST, _NEAR_COST, _SCRATCH = range(5)  # what the first pass leaves for the second
_GHOST_COST = float32(0.007)  # for each grey level of mismatch: a surface that has left is not the front
_NEAR_TOLL = 0.012  # for each cell of distance
_STILL_COST = float32(0.3)  # a limb that the flow has lost belongs to something that moves
_SAME_FLOW_PX = float32(0.25)
_NEAREST_M = float32(0.001)


class Old(NamedTuple):
    maps: np.ndarray
    table: np.ndarray
    picture: np.ndarray
    behind_picture: np.ndarray


class New(NamedTuple):
    picture: np.ndarray
    exposure: float  # brings it to the old picture's brightness
    age: float
    flow: np.ndarray  # to the old picture
    step: np.ndarray  # to the frame before
    still: np.ndarray  # the camera's part of `flow`
    gain: np.ndarray  # and of the change in depth


class Findings(NamedTuple):
    features: np.ndarray
    cues: np.ndarray
    places: np.ndarray
    levels: np.ndarray
    scratch: np.ndarray

    @classmethod
    def empty(cls, rows: int, columns: int) -> "Findings":
        return cls(
            np.empty((feature.FEATURES, rows, columns), float32),
            np.empty((feature.CUES, rows, columns), float32),
            np.empty((rows, columns, candidates.PLACES), np.int32),
            np.empty((rows, columns, candidates.LEVELS), float32),
            np.empty((_SCRATCH, rows, columns), float32),
        )


@kernel
def compare_along_flow(old: Old, new: New, found: Findings, first: int, end: int) -> None:
    """The first pass: what the old frame holds where each cell's own flow leads."""
    for row in range(max(first, 0), end):
        _compare_carried(old, new, found, row)
        _carry_speeds(old.table, new.flow, found, row)


@kernel
def compare_with_the_rest(old: Old, new: New, found: Findings, first: int, end: int) -> None:
    """The second pass, which reads the first one's neighbouring rows."""
    features, cues, _, levels, scratch = found
    rows, columns = new.gain.shape
    fronts = cheapest_nearby(scratch[_FRONT_COST], CLOSE, 0.0, first, end)
    backs = cheapest_nearby(scratch[_BACK_COST], CLOSE, 0.0, first, end)
    nears = cheapest_nearby(scratch[_NEAR_COST], WIDE, _NEAR_TOLL, first, end)
    for row in range(max(first, 0), end):
        _compare_still_world(old, new, found, row)
        _compare_neighbours(old, new, found, fronts[row - first], backs[row - first], nears[row - first], row)
        for column in range(columns):
            du, dv = (
                new.flow[row, column, 0] - new.still[row, column, 0],
                new.flow[row, column, 1] - new.still[row, column, 1],
            )
            features[feature.MOVED, row, column] = np.sqrt(du * du + dv * dv)
            features[feature.STEP, row, column] = abs(new.step[row, column, 0]) + abs(new.step[row, column, 1])
            levels[row, column, candidates.GAIN] = new.gain[row, column]
    flat = (-1, rows * columns)
    feature.remove_units(
        features.reshape(flat), cues.reshape(flat), scratch[_MEAN].reshape(-1), new.age, first * columns, end * columns
    )


@inlined
def _compare_carried(old: Old, new: New, found: Findings, row: int) -> None:
    features, _, places, levels, scratch = found
    cell = cell_side(old.maps, new.flow)
    for column in range(new.flow.shape[1]):
        u, v = new.flow[row, column, 0], new.flow[row, column, 1]
        corner = source_corner(old.maps, cell, row, column, u, v)
        block = tile4(old.maps, middle_block(DEPTH, cell, corner))
        low, high, z = lowest(abs(block)), highest(abs(block)), max(mean(abs(block)), _NEAREST_M)
        gap = color_gap(color_of(new.picture, row, column) * new.exposure, color_along(old.picture, row, column, u, v))
        places[row, column, candidates.CARRIED_FROM], places[row, column, candidates.CARRIED_FROM + 1] = corner
        levels[row, column, candidates.NEAREST], levels[row, column, candidates.FARTHEST] = low, high
        scratch[_MEAN, row, column], scratch[_BACK_COST, row, column] = z, -z
        scratch[_FRONT_COST, row, column] = z + z * _GHOST_COST * gap
        moved = abs(u - new.still[row, column, 0]) + abs(v - new.still[row, column, 1])
        scratch[_NEAR_COST, row, column] = z + z * (_GHOST_COST * gap + _STILL_COST / (float32(1) + moved))
        features[feature.RANGE, row, column], features[feature.CARRIED_GAP, row, column] = z + high - low, gap
        features[feature.CARRIED_INVENTED, row, column] = mean(block < 0)


@inlined
def _carry_speeds(old: np.ndarray, flow: np.ndarray, found: Findings, row: int) -> None:
    features, cues, _, levels, _ = found
    for column in range(flow.shape[1]):
        nearest = levels[row, column, candidates.NEAREST]
        j, i = table.closest_cell(old, row, column, flow[row, column, 0], flow[row, column, 1], nearest)
        features[feature.SPEED, row, column] = cues[feature.BY_SPEED, row, column] = old[j, i, table.SPEED]
        features[feature.LAST_SPEED, row, column] = cues[feature.BY_LAST_SPEED, row, column] = old[
            j, i, table.LAST_SPEED
        ]
        features[feature.UNREST, row, column] = old[j, i, table.UNREST]
        features[feature.SUPPORT, row, column] = old[j, i, table.SUPPORT]
        features[feature.NOISE, row, column] = old[j, i, table.NOISE]
        cues[feature.BY_TREND, row, column] = old[j, i, table.TREND]


@inlined
def _compare_still_world(old: Old, new: New, found: Findings, row: int) -> None:
    features, places, cell = found.features, found.places, cell_side(old.maps, new.flow)
    per_cell = float32(1) / float32(cell)
    for column in range(new.flow.shape[1]):
        u, v = new.still[row, column, 0], new.still[row, column, 1]
        top, left = source_corner(old.maps, cell, row, column, u, v)
        places[row, column, candidates.HELD_FROM], places[row, column, candidates.HELD_FROM + 1] = top, left
        j, i = max(int(float32(top) * per_cell + float32(0.5)), 0), max(int(float32(left) * per_cell + float32(0.5)), 0)
        features[feature.HELD, row, column] = old.table[j, i, table.HELD]
        features[feature.STEADY, row, column] = old.table[j, i, table.STEADY]
        features[feature.BEHIND, row, column] = old.table[j, i, table.BEHIND]
        features[feature.HELD_INVENTED, row, column] = old.table[j, i, table.INVENTED]
        features[feature.UNSURE, row, column] = old.table[j, i, table.UNSURE]
        color = color_of(new.picture, row, column) * new.exposure
        features[feature.HELD_GAP, row, column] = color_gap(color, color_along(old.picture, row, column, u, v))
        features[feature.BEHIND_GAP, row, column] = color_gap(color, color_along(old.behind_picture, row, column, u, v))


@inlined
def _compare_neighbours(
    old: Old, new: New, found: Findings, fronts: np.ndarray, backs: np.ndarray, nears: np.ndarray, row: int
) -> None:
    features, _, places, _, scratch = found
    flow, cell = new.flow, cell_side(old.maps, new.flow)
    for column in range(flow.shape[1]):
        color = color_of(new.picture, row, column)
        j, i = unpacked(fronts[column])
        u, v = flow[j, i, 0], flow[j, i, 1]
        corner = source_corner(old.maps, cell, row, column, u, v)
        slip = abs(u - flow[row, column, 0]) + abs(v - flow[row, column, 1])
        front, gap = scratch[_MEAN, row, column], features[feature.CARRIED_GAP, row, column]
        if slip > _SAME_FLOW_PX:
            front = mean(abs(tile4(old.maps, middle_block(DEPTH, cell, corner))))
            gap = color_gap(color * new.exposure, color_along(old.picture, row, column, u, v))
        features[feature.FRONT, row, column], features[feature.FRONT_GAP, row, column] = front, gap
        features[feature.FRONT_SLIP, row, column] = slip
        places[row, column, candidates.FRONT_FROM], places[row, column, candidates.FRONT_FROM + 1] = corner
        places[row, column, candidates.FRONT_CELL] = j * flow.shape[1] + i
        j, i = unpacked(nears[column])
        features[feature.NEAR, row, column] = scratch[_MEAN, j, i]
        places[row, column, candidates.NEAR_CELL] = j * flow.shape[1] + i
        j, i = unpacked(backs[column])
        features[feature.FAR, row, column] = scratch[_MEAN, j, i]
        features[feature.FAR_GAP, row, column] = color_gap(color, color_of(new.picture, j, i))
        places[row, column, candidates.BACK_CELL] = j * flow.shape[1] + i
