"""How far an object has moved as a whole, which places its window in a new frame."""

import numpy as np

from trackdepth.kernels import float32, kernel
from trackdepth_vos.evidence import HALF
from trackdepth_vos.pictures import Picture
from trackdepth_vos.windows import Box, Layer, Window

_FLOW_SAMPLES = 20  # along each side of a box
_SMALL_CELLS = 5  # the frame's flow may miss an object that is less wide than this
_PATCH = 12  # a small object is searched for in a copy this wide,
_REACH = 24  # and this far in that copy's pixels
_NEAR = 2  # the window's own flow makes up for this much
_RIVAL_SHARE = 0.4  # a place further off must cut the cost to this share,
_NOISE_LEVELS = 6.0  # and by this much more for each pixel


def expected_shift(mask: Layer, box: Box, last: Picture, picture: Picture) -> tuple[float, float]:
    left, top, right, bottom = box
    x, y, side = (left + right) / 2, (top + bottom) / 2, max(right - left, bottom - top)
    shift = _by_flow(mask, picture, x, y, side)
    if side >= _SMALL_CELLS * picture.flow.window.scale:
        return shift
    scale = max(side / _PATCH, 1.0)
    patch, area = _square(x, y, scale, _PATCH), _square(x + shift[0], y + shift[1], scale, _PATCH + 2 * _REACH)
    costs = search_costs(last.level_for(patch).crop(patch), mask.crop(patch), picture.level_for(area).crop(area))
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


def _by_flow(mask: Layer, picture: Picture, x: float, y: float, side: float) -> tuple[float, float]:
    """The median of the frame's flow, over the places that lead back into the mask."""
    near = _square(x, y, (side + 4 * picture.flow.window.scale) / _FLOW_SAMPLES, 2 * _FLOW_SAMPLES)
    flow = picture.flow.crop(near)
    arrivals = flow[mask.at(near.points + flow) > HALF]
    u, v = np.sort(arrivals, axis=0)[len(arrivals) // 2].tolist() if len(arrivals) else (0.0, 0.0)
    return -u, -v


def _square(x: float, y: float, scale: float, side: int) -> Window:
    return Window(x - scale * side / 2, y - scale * side / 2, scale, side, side)
