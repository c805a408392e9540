"""What the still world has looked like over many depth frames: its steady surface, and what lies behind that."""

from typing import NamedTuple

import numpy as np
from numpy import float32

from trackdepth.engine.fast.blocks import BLOCK, source_corner
from trackdepth.kernels import kernel
from trackdepth.motion.ego import Ego
from trackdepth.motion.view import CELL
from trackdepth.tiles import maximum, minimum, store, tile4, total, where

MAX_VOTES = 5
_AGREES_SHARE = float32(0.04)
_AGREES_M = float32(0.01)
_NEARLY = 1 - _AGREES_SHARE
_VOTES_LOST_TO_A_READING = float32(1.5)
_VOTES_LOST_TO_A_HOLE = float32(0.2)
_BEHIND_SHOWS_PIXELS = 13  # of a block's 16


class Memory(NamedTuple):
    steady: np.ndarray  # the running mean of the surface that most recent frames saw, so no noise and no flicker
    votes: np.ndarray  # how firmly, from 0 to MAX_VOTES
    behind: np.ndarray  # the farthest surface that was ever steady
    behind_picture: np.ndarray  # its colour

    @classmethod
    def of_first(cls, depth: np.ndarray, picture: np.ndarray) -> "Memory":
        return cls(depth, (depth > 0).astype(float32), depth, picture)

    def updated(self, depth: np.ndarray, picture: np.ndarray, ego: Ego) -> "Memory":
        """`ego` leads from the new depth frame to the one before."""
        return Memory(*_update(*self, depth, picture, ego.flow, ego.gain, ego.offset))


@kernel
def _update(old_steady, old_votes, old_behind, old_picture, depth, picture, flow, gain, offset):
    steadies, all_votes, behinds = np.empty_like(depth), np.empty_like(depth), np.empty_like(depth)
    behind_picture = picture.copy()
    cell = depth.shape[1] // flow.shape[1]
    for row in range(flow.shape[0]):
        for column in range(flow.shape[1]):
            from_y, from_x = round(CELL * row + flow[row, column, 1]), round(CELL * column + flow[row, column, 0])
            was_seen = 0 <= from_y <= picture.shape[0] - CELL and 0 <= from_x <= picture.shape[1] - CELL
            is_hidden = False
            for y in range(row * cell, (row + 1) * cell, BLOCK):
                for x in range(column * cell, (column + 1) * cell, BLOCK):
                    source = source_corner(depth, flow, row, column, y, x)
                    new = tile4(depth, (y, x))
                    votes = tile4(old_votes, source) * float32(was_seen)
                    steady = (abs(tile4(old_steady, source)) + offset) * gain[row, column]
                    behind = tile4(old_behind, source) * float32(was_seen)
                    behind = where(behind, (behind + offset) * gain[row, column], 0)

                    agrees = (abs(new - steady) < new * _AGREES_SHARE + _AGREES_M) * (0 < votes)
                    lost = where(new, _VOTES_LOST_TO_A_READING, _VOTES_LOST_TO_A_HOLE)
                    votes = where(agrees, minimum(votes + 1, MAX_VOTES), votes - lost)
                    steady = where(agrees, steady + (new - steady) / maximum(votes, 1), where(votes, steady, new))
                    votes = where(votes, votes, 0 < new)
                    shows = behind * _NEARLY < new
                    behind = where(shows * agrees, steady, where(behind, behind, new))

                    store(steadies, (y, x), steady)
                    store(all_votes, (y, x), votes)
                    store(behinds, (y, x), behind)
                    is_hidden |= total(abs(behind) * _NEARLY < abs(new)) < _BEHIND_SHOWS_PIXELS
            if is_hidden and was_seen:
                for j in range(CELL):
                    for i in range(CELL):
                        behind_picture[CELL * row + j, CELL * column + i] = old_picture[from_y + j, from_x + i]
    return steadies, all_votes, behinds, behind_picture
