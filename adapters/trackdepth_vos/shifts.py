"""How far an object has moved as a whole, which places its window in a new frame."""

import numpy as np

from trackdepth.kernels import float32, kernel
from trackdepth_vos.evidence import HALF
from trackdepth_vos.pictures import Hop
from trackdepth_vos.windows import Box, Layer, Window

_MOST_POINTS = 200  # of a mask, that are carried to see how far it has moved
_SMALL_CELLS = 5  # the frame's flow may miss an object that is less wide than this
_PATCH = 12  # a small object is searched for in a copy this wide,
_REACH = 24  # and this far in that copy's pixels
_NEAR = 2  # the window's own flow makes up for this much
_RIVAL_SHARE = 0.4  # a place further off must cut the cost to this share,
_NOISE_LEVELS = 6.0  # and by this much more for each pixel


def expected_shift(mask: Layer, box: Box, hop: Hop) -> tuple[float, float]:
    left, top, right, bottom = box
    x, y, side = (left + right) / 2, (top + bottom) / 2, max(right - left, bottom - top)
    shift = _carried_shift(mask, hop)
    if side >= _SMALL_CELLS * hop.motion.grid.cell:
        return shift
    scale = max(side / _PATCH, 1.0)
    patch, area = _square(x, y, scale, _PATCH), _square(x + shift[0], y + shift[1], scale, _PATCH + 2 * _REACH)
    then, now = hop.last.level_for(patch).crop(patch), hop.picture.level_for(area).crop(area)
    costs = search_costs(then, mask.crop(patch), now)
    near = slice(_REACH - _NEAR, _REACH + _NEAR + 1)
    if costs.min() >= _RIVAL_SHARE * costs[near, near].min() - _NOISE_LEVELS:
        return shift
    row, column = divmod(int(costs.argmin()), len(costs))
    return shift[0] + (column - _REACH) * scale, shift[1] + (row - _REACH) * scale


@kernel
def search_costs(patch: np.ndarray, mask: np.ndarray, area: np.ndarray) -> np.ndarray:
    """For each place of a square RGB patch in an area, the mean colour difference over the patch's mask."""
    places, count = len(area) - len(patch) + 1, 0
    costs, planes = np.zeros((places, places), float32), area.transpose(2, 0, 1).astype(float32).copy()
    for y, x in zip(*np.nonzero(mask > HALF)):  # noqa: B905 (numba's zip has no `strict`)
        count += 1
        for channel in range(3):
            level = float32(patch[y, x, channel])
            for row in range(places):
                sums, others = costs[row], planes[channel, y + row, x:]
                for column in range(places):
                    sums[column] += abs(others[column] - level)
    return costs / float32(max(count, 1))


def _carried_shift(mask: Layer, hop: Hop) -> tuple[float, float]:
    """The median move of the mask's points along the frame's motion."""
    inside = np.flatnonzero(mask.image > HALF)
    points = mask.window.points.reshape(-1, 2)[inside[:: len(inside) // _MOST_POINTS + 1]]
    moves = hop.motion.carry_points(points, hop.last.timestamp) - points
    x, y = np.sort(moves, axis=0)[len(moves) // 2].tolist() if len(moves) else (0.0, 0.0)
    return x, y


def _square(x: float, y: float, scale: float, side: int) -> Window:
    return Window(x - scale * side / 2, y - scale * side / 2, scale, side, side)
