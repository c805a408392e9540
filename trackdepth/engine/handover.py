"""Where the live runner's threads meet: one slot in, one slot out, and in both the newest frame wins."""

import threading
import time
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from trackdepth.body.body import Body
from trackdepth.frames import ColorFrame, DepthFrame, DepthMeasurement

_MAX_WAITING_DEPTHS = 64  # Reached only when one prediction takes seconds.
_LATENCY_WINDOW = 4096


@dataclass(frozen=True)
class LiveStats:
    """Counts of colour frames from the first depth on, and the recent latency from arrival to `latest()`."""

    captured: int
    predicted: int
    delivered: int  # Handed to the caller.
    skipped: int  # Never predicted: a newer one came first, or its timestamp did not rise.
    unread: int  # Predicted, but replaced before the caller asked.
    latency_median_s: float
    latency_p99_s: float
    detections: int = 0  # By the tracker's detector.

    @property
    def dropped(self) -> int:
        return self.skipped + self.unread


class Work(NamedTuple):
    depths: list[DepthMeasurement]
    color: ColorFrame
    arrived_at_s: float


class Tracked(NamedTuple):
    frame: DepthFrame
    bodies: list[Body]


class Inbox:
    """From the capture thread to the prediction thread. Depth queues up; colour does not."""

    def __init__(self) -> None:
        self.captured = 0
        self.skipped = 0
        self.is_ended = False
        self._changed = threading.Condition()
        self._depths: deque[DepthMeasurement] = deque(maxlen=_MAX_WAITING_DEPTHS)
        self._color: tuple[ColorFrame, float] | None = None
        self._has_had_depth = self._color_follows_depth = False

    def put_depth(self, depth: DepthMeasurement) -> None:
        with self._changed:
            self._depths.append(depth)
            self._has_had_depth = True

    def put_color(self, color: ColorFrame) -> None:
        with self._changed:
            self.skipped += self._color_follows_depth and self._color is not None
            self._color_follows_depth = self._has_had_depth
            self.captured += self._has_had_depth
            self._color = None if self.is_ended else (color, time.perf_counter())
            self._changed.notify()

    def skip_color(self) -> None:
        with self._changed:
            self.captured += self._has_had_depth
            self.skipped += self._has_had_depth

    def end(self) -> None:
        with self._changed:
            self.is_ended = True
            self._changed.notify()

    def take(self, timeout_s: float | None) -> Work | None:
        """None once the source has ended, or if no colour comes in time."""
        with self._changed:
            self._changed.wait_for(lambda: self._color is not None or self.is_ended, timeout_s)
            if self._color is None:
                return None
            # Colour from before the first depth gets no frame, as from DepthEngine, however long it has waited.
            due = len(self._depths) if self._color_follows_depth else 0
            work = Work([self._depths.popleft() for _ in range(due)], *self._color)
            self._color = None
            return work


class Outbox:
    """From the prediction thread to the caller."""

    def __init__(self) -> None:
        self.is_ended = False
        self._changed = threading.Condition()
        self._newest: Tracked | None = None
        self._is_new = False
        self._predicted = self._delivered = 0
        self._latencies_s: deque[float] = deque(maxlen=_LATENCY_WINDOW)

    def put(self, tracked: Tracked, arrived_at_s: float) -> None:
        with self._changed:
            self._newest, self._is_new = tracked, True
            self._predicted += 1
            self._latencies_s.append(time.perf_counter() - arrived_at_s)
            self._changed.notify_all()

    def end(self) -> None:
        with self._changed:
            self.is_ended = True
            self._changed.notify_all()

    def latest(self) -> Tracked | None:
        with self._changed:
            self._delivered += self._is_new
            self._is_new = False
            return self._newest

    def wait_for_new(self, timeout_s: float | None) -> Tracked | None:
        with self._changed:
            self._changed.wait_for(lambda: self._is_new or self.is_ended, timeout_s)
            return self.latest() if self._is_new else None

    def stats(self, inbox: Inbox, detections: int) -> LiveStats:
        with self._changed:
            predicted, delivered = self._predicted, self._delivered
            unread = predicted - delivered - self._is_new
            latencies_s = list(self._latencies_s)
        median_s, p99_s = np.percentile(latencies_s or [0.0], (50, 99)).tolist()
        return LiveStats(inbox.captured, predicted, delivered, inbox.skipped, unread, median_s, p99_s, detections)
