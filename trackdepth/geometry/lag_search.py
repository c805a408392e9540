"""The lag at which depth's change maps best match colour's, and whether to believe it."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from trackdepth.geometry.change_maps import MAX_COLOR_MAPS_PER_S, ChangeMap

TOO_LITTLE_MOTION = "there is too little motion that both cameras see"
MOTION_REPEATS = "the motion repeats, so several offsets fit it"

_MIN_BLOCKS = 5
_MAX_BLOCKS = 60
_MIN_OVERLAP = 0.5  # of the best overlap; a lag at which the streams barely meet can correlate by chance
_MAX_RIVAL_SHARE = 0.7
_NUDGE_CREDIT = 0.8  # where a nudge and a lag explain the motion equally well, the rig is believed
_UNCERTAINTY_PER_HEIGHT_S = 0.15  # a low peak must be the steadier: a like gesture at another time makes one too
# In lag steps: the peak's own width, the swell that it must stand out from, and how far away another peak is a rival.
_PEAK_WIDTH, _SWELL_WIDTH, _PEAK_REACH = 4, 12, 25


class Scale(NamedTuple):
    """How finely to look, and what counts as proof."""

    lag_step_s: float
    block_s: float
    min_height: float  # of the peak in correlation, above the swell
    min_significance: float  # that height, in standard errors

    @property
    def agreement_s(self) -> float:
        return _SWELL_WIDTH * self.lag_step_s


# Steps of 4 ms make the peak half a frame wide at 30 fps, so that it does not snap to whole frames.
OUTLINES = Scale(lag_step_s=0.004, block_s=0.2, min_height=0.02, min_significance=3.0)
AMOUNTS = Scale(lag_step_s=0.012, block_s=0.6, min_height=0.1, min_significance=4.0)


class Match(NamedTuple):
    depth_time: float  # the middle of the motion
    offset_s: float
    uncertainty_s: float


class ColorHistory:
    """The last few seconds of colour's change maps, in memory of a fixed size."""

    def __init__(self, duration_s: float, cell_count: int) -> None:
        capacity = math.ceil(duration_s * MAX_COLOR_MAPS_PER_S)
        self._cells = np.zeros((capacity, cell_count), np.float32)
        self._times, self._totals, self._energies = np.zeros((3, capacity))
        self._added = 0
        self.newest_s = -math.inf

    def add(self, change: ChangeMap) -> None:
        row = self._added % len(self._cells)
        self._cells[row], self._times[row] = change.cells, change.timestamp
        self._totals[row], self._energies[row] = change.cells.sum(), np.square(change.cells).sum()
        self._added += 1
        self.newest_s = change.timestamp

    def correlation_sums(self, depth_cells: np.ndarray, color_times: np.ndarray) -> np.ndarray:
        """6 x nudges x times: the sums of 1, d, dd, c, cc and dc over the cells, had depth been taken at each time."""
        rows = np.argsort(self._times[: self._added])
        times = self._times[rows]
        # Not `@`: it would wake a pool of spinning BLAS threads thirty times a second.
        products = np.einsum("nc,tc->nt", depth_cells, self._cells[: self._added])
        sums = np.empty((6, len(depth_cells), len(color_times)))
        sums[0] = depth_cells.shape[1]
        sums[1:3] = [power.sum(axis=1, keepdims=True) for power in (depth_cells, np.square(depth_cells))]
        sums[3], sums[4] = (np.interp(color_times, times, of[rows]) for of in (self._totals, self._energies))
        sums[5] = [np.interp(color_times, times, of[rows]) for of in products]
        return sums * ((color_times >= times[0]) & (color_times <= times[-1]))


class LagSearch:
    """Gathers evidence on offsets within `reach_s` of `centre_s`, in short blocks, and forgets the oldest."""

    def __init__(self, centre_s: float, reach_s: float, scale: Scale) -> None:
        steps = math.ceil(reach_s / scale.lag_step_s) + _PEAK_REACH
        self.offsets = centre_s + np.arange(-steps, steps + 1) * scale.lag_step_s
        self._centre_s, self._scale = centre_s, scale
        self._blocks: deque[tuple[float, np.ndarray]] = deque(maxlen=_MAX_BLOCKS)

    def add(self, change: ChangeMap, colors: ColorHistory) -> bool:
        """Returns whether it is time to ask for the `best_match` again."""
        sums = colors.correlation_sums(change.cells, change.timestamp - self.offsets)
        if self._blocks and abs(change.timestamp - self._blocks[-1][0]) < self._scale.block_s:
            self._blocks[-1][1][:] += sums
            return False
        self._blocks.append((change.timestamp, sums))
        return len(self._blocks) > 2 * _MIN_BLOCKS

    def best_match(self, within_s: float = math.inf) -> Match | str:
        """The offset, looking only `within_s` of the centre; or why there is none."""
        if len(self._blocks) < _MIN_BLOCKS:
            return TOO_LITTLE_MOTION
        total = np.asarray(sum(sums for _, sums in self._blocks))
        heights = _peak_heights(total[:, None])[0]
        is_peak = (heights > np.roll(heights, 1)) & (heights >= np.roll(heights, -1))
        is_peak[[0, -1]] = False
        is_peak &= (total[0, 0] > _MIN_OVERLAP * total[0].max()) & (np.abs(self.offsets - self._centre_s) < within_s)
        best = int(np.argmax(heights * is_peak))
        if not is_peak[best] or heights[best] < self._scale.min_height:
            return TOO_LITTLE_MOTION
        is_rival = is_peak & (np.abs(np.arange(len(heights)) - best) > _PEAK_REACH)
        if (match := self._match_at(best, heights)) is None:
            return TOO_LITTLE_MOTION
        return MOTION_REPEATS if (heights[is_rival] > _MAX_RIVAL_SHARE * heights[best]).any() else match

    def _match_at(self, peak: int, heights: np.ndarray) -> Match | None:
        """Leaving out each block in turn shows how much the peak's height and place owe to chance."""
        near = slice(max(0, peak - 2 * _PEAK_REACH), peak + 2 * _PEAK_REACH + 1)
        present = [(start_s, sums[..., near]) for start_s, sums in self._blocks if sums[0, 0, peak]]
        if len(present) < _MIN_BLOCKS:
            return None
        blocks, scale = np.stack([sums for _, sums in present], axis=1), self._scale
        trials = _peak_heights(blocks.sum(axis=1, keepdims=True) - blocks)
        uncertainty_s = _jackknife_error(_peak_places(trials)) * scale.lag_step_s
        chance_height = scale.min_significance * _jackknife_error(trials[:, peak - near.start])
        if heights[peak] < chance_height or uncertainty_s > _UNCERTAINTY_PER_HEIGHT_S * heights[peak]:
            return None
        offset_s = self.offsets[peak - 1] + _peak_places(heights[None, peak - 1 : peak + 2])[0] * scale.lag_step_s
        start_s = np.average([start_s for start_s, _ in present], weights=np.abs(blocks[-1, :, 0, peak - near.start]))
        return Match(float(start_s) + scale.block_s / 2, float(offset_s), uncertainty_s)


def _peak_heights(sums: np.ndarray) -> np.ndarray:
    """6 x trials x nudges x lags to trials x lags: Pearson's coefficient above its broad swell, at the best nudge."""
    count, d, dd, c, cc, dc = sums
    spread = np.sqrt(((count * dd - d * d) * (count * cc - c * c)).clip(0))
    scores = np.divide(count * dc - d * c, spread, out=np.zeros_like(spread), where=spread > 1e-9 * count * count)
    rows = scores.reshape(-1, scores.shape[-1])
    peak, swell = (cv2.GaussianBlur(rows, (0, 1), width) for width in (_PEAK_WIDTH, _SWELL_WIDTH))
    centre, left, right, up, down = (peak - swell).reshape(scores.shape).swapaxes(0, 1)
    gain = _parabola_top(left, centre, right)[1] + _parabola_top(up, centre, down)[1] - 2 * centre
    return centre + _NUDGE_CREDIT * gain


def _peak_places(rows: np.ndarray) -> np.ndarray:
    """The fractional index of each row's top."""
    top = rows[:, 1:-1].argmax(axis=1) + 1
    return top + _parabola_top(*(rows[np.arange(len(rows)), top + step] for step in (-1, 0, 1)))[0]


def _parabola_top(before: np.ndarray, at: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The place, from -1 to 1, and the height of the top of the parabola through three values."""
    slope, bend = (after - before) / 2, (2 * at - before - after).clip(1e-12)
    place = (slope / bend).clip(-1, 1)
    return place, at + place * (slope - bend * place / 2)


def _jackknife_error(trials: np.ndarray) -> float:
    return float(trials.std() * math.sqrt(len(trials) - 1))
