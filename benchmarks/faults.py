"""A camera on a bad cable: it drops, delays and repeats frames, and now and then stalls."""

import heapq
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

import numpy as np

import trackdepth as td
from trackdepth.sources.source import Frame

# A repeated frame comes twice. A frozen one has the last picture under its own timestamp.
FAULT_SHARES = {"dropped": 0.03, "late": 0.02, "repeated": 0.01, "frozen": 0.01}
MOST_LATE_S = {td.ColorFrame: 0.05, td.DepthMeasurement: 0.3}
STALLS_S = (0.05, 1.5)  # the longest outlast the engine's history of motion


class FaultyCamera:
    """Releases `frames` at the pace of their timestamps, with seeded faults that `counts` tallies.

    Colour and depth each stall about every `stall_every_s`. The frames of a stall are lost, or else come in a burst.
    """

    is_live = True

    def __init__(self, frames: Iterable[Frame], rig: td.Rig, seed: int = 0, stall_every_s: float = 20.0) -> None:
        self.rig, self.counts, self.started_at_s = rig, Counter(), 0.0
        self._frames, self._rng, self._stall_every_s = frames, np.random.default_rng(seed), stall_every_s
        self._stalls = {kind: self._stall_after(0.0) for kind in MOST_LATE_S}
        self._last: dict[type, Frame] = {}

    def __iter__(self) -> Iterator[Frame]:
        self.started_at_s = time.perf_counter()
        for arrival_s, frame in self.arrivals():
            if (early_s := self.started_at_s + arrival_s - time.perf_counter()) > 0:
                time.sleep(early_s)
            yield frame

    def arrivals(self) -> Iterator[tuple[float, Frame]]:
        """Each frame with the time at which it is due, without waiting for that time."""
        on_the_way, order, now_s = [], count(), 0.0
        for frame in self._frames:
            now_s = max(now_s, frame.timestamp)
            for arrival_s, sent in self._damaged(frame, now_s):
                heapq.heappush(on_the_way, (arrival_s, next(order), sent))
            while on_the_way and on_the_way[0][0] <= now_s:
                arrival_s, _, arrived = heapq.heappop(on_the_way)
                yield arrival_s, arrived

    def _damaged(self, frame: Frame, now_s: float) -> list[tuple[float, Frame]]:
        kind = type(frame)
        last, self._last[kind] = self._last.get(kind, frame), frame
        start_s, end_s, is_lost = self._stalls[kind]
        if now_s >= end_s:
            self.counts["stalls"] += 1
            self._stalls[kind] = self._stall_after(now_s)
        elif now_s >= start_s:
            return [] if is_lost else [(end_s, frame)]
        fault = next((fault for fault, share in FAULT_SHARES.items() if self._rng.random() < share), "sound")
        self.counts[fault] += 1
        match fault:
            case "dropped":
                return []
            case "late":
                return [(now_s + self._rng.uniform(0, MOST_LATE_S[kind]), frame)]
            case "repeated":
                return [(now_s, frame)] * 2
            case "frozen":
                return [(now_s, replace(last, timestamp=frame.timestamp))]
        return [(now_s, frame)]

    def _stall_after(self, time_s: float) -> tuple[float, float, bool]:
        """Its start, its end, and whether its frames are lost."""
        start_s = time_s + self._stall_every_s * self._rng.uniform(0.5, 1.5)
        return start_s, start_s + np.exp(self._rng.uniform(*np.log(STALLS_S))), self._rng.random() < 0.5
