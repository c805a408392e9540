"""The offset and drift between two cameras' clocks, from the motion that both see."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from trackdepth.errors import TrackdepthError
from trackdepth.frames import ColorFrame, DepthMeasurement
from trackdepth.geometry.change_maps import MAX_DEPTH_MAPS_PER_S, ChangeMap, ChangeMapper
from trackdepth.geometry.lag_search import AMOUNTS, OUTLINES, TOO_LITTLE_MOTION, ColorHistory, LagSearch, Match
from trackdepth.geometry.rig import Rig
from trackdepth.inputs import checked_time

DEFAULT_REACH_S = 3.0
MAX_REACH_S = 30.0

_LATENESS_S = 1.5  # room in the buffers for one stream to arrive after the other
_REMEMBERED_MATCHES = 100  # a few minutes: a crystal's rate changes as it warms
_TYPICAL_DRIFT = 300e-6
_MATCH_FLOOR_S = 0.002  # a match errs by this much in ways that its own uncertainty cannot show


@dataclass(frozen=True)
class ClockOffset:
    """When the depth clock reads `depth_time`, it is `offset_s` ahead of the colour clock. It gains `drift` s per s."""

    depth_time: float
    offset_s: float
    drift: float = 0.0
    uncertainty_s: float = math.inf  # one standard error, in the middle of the motion that was seen

    def at(self, depth_time: float) -> float:
        return self.offset_s + self.drift * (depth_time - self.depth_time)

    def to_color_time(self, depth_time: float) -> float:
        return depth_time - self.at(depth_time)


class ClockAligner:
    """Follows the offset as frames arrive, in bounded memory. Use it from one thread at a time.

    It looks within `reach_s` of `expected_s`. With no `rig` the two views cannot be overlaid, and only the amount of
    motion is compared, which is far coarser. `offset` is None until it is known, and `obstacle` then says why.
    """

    def __init__(
        self, rig: Rig | None, *, expected_s: float = 0.0, reach_s: float = DEFAULT_REACH_S, forgets: bool = True
    ) -> None:
        if not 0 < reach_s <= MAX_REACH_S:
            raise TrackdepthError(f"Got a clock search of {reach_s} s; give above 0 and up to {MAX_REACH_S:g} seconds.")
        self.offset: ClockOffset | None = None
        self.obstacle = TOO_LITTLE_MOTION
        self._expected_s, self._reach_s = checked_time(expected_s), reach_s
        self._scale = OUTLINES if rig else AMOUNTS
        self._mapper = ChangeMapper(rig)
        history_s = 2 * reach_s + _LATENESS_S
        self._colors = ColorHistory(history_s, self._mapper.cell_count)
        self._waiting: deque[ChangeMap] = deque(maxlen=math.ceil(history_s * MAX_DEPTH_MAPS_PER_S))
        self._search = LagSearch(expected_s, reach_s, self._scale)
        self._matches: deque[Match] = deque(maxlen=_REMEMBERED_MATCHES if forgets else None)
        self._dissent: Match | None = None

    @property
    def is_confirmed(self) -> bool:
        """Whether two separate stretches of motion have agreed."""
        return len(self._matches) > 1

    def push(self, frame: ColorFrame | DepthMeasurement) -> None:
        """Give every frame of both cameras, each stamped by its own clock, roughly in order of capture."""
        timestamp = checked_time(frame.timestamp)
        if isinstance(frame, DepthMeasurement):
            if change := self._mapper.of_depth(frame.depth, timestamp):
                self._waiting.append(change)
        elif change := self._mapper.of_color(frame.rgb, timestamp):
            self._colors.add(change)
        # Depth waits until there is colour for every offset that it could have.
        while self._waiting and self._waiting[0].timestamp - self._search.offsets[0] <= self._colors.newest_s:
            if self._search.add(self._waiting.popleft(), self._colors):
                self._conclude()

    def finish(self) -> ClockOffset:
        """Use what is still waiting, as at the end of a recording. Raises if the offset cannot be told."""
        while self._waiting and self._colors.newest_s > -math.inf:
            self._search.add(self._waiting.popleft(), self._colors)
        self._conclude()
        if self.offset is None:
            raise TrackdepthError(
                f"Cannot align the two cameras' clocks: {self.obstacle}. Wave an arm irregularly in front of both for"
                f" a few seconds, and check the rig and that the clocks are within {self._reach_s:g} s."
            )
        return self.offset

    def _conclude(self) -> None:
        match = self._search.best_match()
        if isinstance(match, str) and self.is_confirmed:  # a known offset picks among the beats of repeating motion
            match = self._search.best_match(within_s=self._scale.agreement_s)
        if isinstance(match, str):
            self.obstacle = match
            return
        if self.offset is None or self._agrees(match, self.offset):
            self._matches.append(match)
            self._dissent = None
        elif self._dissent and self._agrees(match, _fit_line([self._dissent])):  # a clock has jumped
            self._matches.clear()
            self._matches.extend([self._dissent, match])
            self._dissent = None
        else:
            self._dissent = match
        self.offset = _fit_line(self._matches)
        centre_s = self.offset.at(match.depth_time) if self.is_confirmed else self._expected_s
        self._search = LagSearch(centre_s, self._reach_s, self._scale)

    def _agrees(self, match: Match, offset: ClockOffset) -> bool:
        unwatched_s = abs(match.depth_time - offset.depth_time)
        allowed_s = self._scale.agreement_s + 2 * _TYPICAL_DRIFT * unwatched_s
        return abs(match.offset_s - offset.at(match.depth_time)) < allowed_s


def find_clock_offset(
    frames: Iterable[ColorFrame | DepthMeasurement],
    rig: Rig | None,
    *,
    expected_s: float = 0.0,
    reach_s: float = DEFAULT_REACH_S,
) -> ClockOffset:
    """The one offset and drift that best fit a whole recording. Raises if it has too little motion to tell."""
    aligner = ClockAligner(rig, expected_s=expected_s, reach_s=reach_s, forgets=False)
    for frame in frames:
        aligner.push(frame)
    return aligner.finish()


def _fit_line(matches: Sequence[Match]) -> ClockOffset:
    """Weighted least squares, with the drift held toward 0 until the matches span long enough to show it."""
    times, offsets, uncertainties = np.array(matches).T
    weights = 1 / (uncertainties**2 + _MATCH_FLOOR_S**2)
    middle, offset = np.average([times, offsets], axis=1, weights=weights)
    spread = (weights * (times - middle) ** 2).sum() + _TYPICAL_DRIFT**-2
    drift = (weights * (times - middle) * (offsets - offset)).sum() / spread
    return ClockOffset(float(middle), float(offset), float(drift), float(weights.sum() ** -0.5))
