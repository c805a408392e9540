"""What the still world has looked like over many depth frames.

STEADY is the running mean of the surface that most recent frames saw, so it has little noise and no flicker at edges.
VOTES says how firmly. BEHIND is the farthest surface that was ever steady, and has a picture of its own.
"""

import numpy as np

from trackdepth.engine.fast.blocks import BEHIND, BLOCK, DEPTH, STEADY, VOTES, cell_side, source_corner
from trackdepth.kernels import float32, inlined, kernel
from trackdepth.motion.view import CELL
from trackdepth.tiles import AnyTile, maximum, minimum, store, tile4, total, where

MAX_VOTES = 6
_AGREES_SHARE = float32(0.04)
_AGREES_M = float32(0.01)
_NEARLY = 1 - _AGREES_SHARE
_VOTES_LOST_TO_A_READING = float32(2)
_VOTES_LOST_TO_A_HOLE = float32(1)
_VOTES_LOST_TO_A_LIKE_HOLE = float32(0.15)  # one that was filled with about the same depth
_MOST_HIDDEN_PIXELS = 3  # of a block's 16, for its colour to count as that of the surface behind


def start_memory(maps: np.ndarray) -> None:
    maps[STEADY] = maps[BEHIND] = maps[DEPTH]
    maps[VOTES] = maps[DEPTH] > 0


@kernel
def update_memory(
    maps: np.ndarray,
    behind_picture: np.ndarray,
    old_maps: np.ndarray,
    old_behind_picture: np.ndarray,
    still: np.ndarray,
    gain: np.ndarray,
    offset: float,
    first: int,
    end: int,
) -> None:
    """Fill in `maps` from its DEPTH and the old maps. `behind_picture` starts as the new colour."""
    cell = cell_side(maps, gain)
    for row in range(first, end):
        for column in range(gain.shape[1]):
            u, v = still[row, column, 0], still[row, column, 1]
            from_y, from_x = round(CELL * row + v), round(CELL * column + u)
            was_in_view = 0 <= from_y <= len(behind_picture) - CELL and 0 <= from_x <= behind_picture.shape[1] - CELL
            top, left = source_corner(maps, cell, row, column, u, v)
            is_hidden = False
            for j in range(0, cell, BLOCK):
                for i in range(0, cell, BLOCK):
                    y, x = row * cell + j, column * cell + i
                    new = tile4(maps, (DEPTH, y, x))
                    behind = tile4(old_maps, (BEHIND, top + j, left + i)) * float32(was_in_view)
                    steady, votes, behind = _vote(
                        new,
                        (abs(tile4(old_maps, (STEADY, top + j, left + i))) + offset) * gain[row, column],
                        tile4(old_maps, (VOTES, top + j, left + i)) * float32(was_in_view),
                        (behind + offset * ((behind > 0) - (behind < 0))) * gain[row, column],
                    )
                    store(maps, (STEADY, y, x), steady)
                    store(maps, (VOTES, y, x), votes)
                    store(maps, (BEHIND, y, x), behind)
                    is_hidden |= total(abs(new) < abs(behind) * _NEARLY) > _MOST_HIDDEN_PIXELS
            if is_hidden and was_in_view:
                for j in range(CELL):
                    for i in range(CELL):
                        behind_picture[CELL * row + j, CELL * column + i] = old_behind_picture[from_y + j, from_x + i]


@inlined
def _vote(new: AnyTile, steady: AnyTile, votes: AnyTile, behind: AnyTile) -> tuple[AnyTile, AnyTile, AnyTile]:
    is_close = abs(abs(new) - steady) < abs(new) * _AGREES_SHARE + _AGREES_M
    agrees = is_close * (new > 0) * (votes > 0)
    lost = where(new, _VOTES_LOST_TO_A_READING, where(is_close, _VOTES_LOST_TO_A_LIKE_HOLE, _VOTES_LOST_TO_A_HOLE))
    votes = where(agrees, minimum(votes + 1, MAX_VOTES), votes - lost)
    steady = where(agrees, steady + (new - steady) / maximum(votes, 1), where(votes, steady, new))
    # A hole's filling counts too, or whatever passed over a lasting hole would stay there as a ghost.
    is_farther = (abs(behind) < abs(new) * _NEARLY) * maximum(new < 0, abs(behind) < _AGREES_M)
    behind = where(agrees * (abs(behind) * _NEARLY < new), steady, where(is_farther, new, behind))
    return steady, where(votes, votes, new > 0), behind
