"""Two live cameras, each read on its own thread, as one stream in order of arrival."""

from __future__ import annotations

import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from trackdepth.errors import TrackdepthError
from trackdepth.frames import ColorFrame, DepthMeasurement
from trackdepth.sources.camera_source import POLL_S
from trackdepth.sources.source import STALL_TIMEOUT_S, Frame, FrameSource

# A slow reader loses the oldest frames: about a quarter of a second is kept.
_QUEUED_COLORS = 60
_QUEUED_DEPTHS = 8
_MAX_DRIFT = 1000e-6


class ArrivalClock:
    """How far a camera's clock is behind this computer's, judged by the frames that arrived soonest after capture."""

    def __init__(self) -> None:
        self.behind_s = math.inf
        self._arrival_s = -math.inf

    def note(self, timestamp: float, arrival_s: float) -> None:
        allowed_s = self.behind_s + _MAX_DRIFT * (arrival_s - self._arrival_s)
        seen_s, self._arrival_s = arrival_s - timestamp, arrival_s
        has_restarted = seen_s > allowed_s + STALL_TIMEOUT_S
        self.behind_s = seen_s if has_restarted else min(seen_s, allowed_s)


@dataclass
class _Feed:
    name: str
    source: FrameSource
    kind: type[Frame]
    queue: deque[tuple[float, Frame]]
    heard_s: float = field(default_factory=time.perf_counter)
    has_ended: bool = False
    error: Exception | None = None


class CameraPair:
    stall_timeout_s = STALL_TIMEOUT_S

    def __init__(self, depth_source: FrameSource, color_source: FrameSource) -> None:
        self._depth_source, self._color_source = depth_source, color_source
        self._changed = threading.Condition()
        self._is_closed = False
        self._readers: list[threading.Thread] = []

    def arrivals(self) -> Iterator[tuple[float, Frame]]:
        """Each frame with its `time.perf_counter()` of arrival. Raises a camera's error, or that it has stalled."""
        if self._is_closed:
            raise TrackdepthError("The two cameras are closed. Open them again.")
        feeds = (
            _Feed("depth", self._depth_source, DepthMeasurement, deque(maxlen=_QUEUED_DEPTHS)),
            _Feed("colour", self._color_source, ColorFrame, deque(maxlen=_QUEUED_COLORS)),
        )
        abandoned = threading.Event()
        self._readers = []
        for feed in feeds:
            name = f"trackdepth-{feed.name}-camera"
            reader = threading.Thread(target=self._read, args=(feed, abandoned), name=name, daemon=True)
            reader.start()
            self._readers.append(reader)
        try:
            while arrival := self._next_arrival(feeds):
                yield arrival
        finally:
            abandoned.set()

    def close(self) -> None:
        """End `arrivals`, from any thread. The readers end when their sources are closed."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()

    def join(self) -> None:
        """Wait for the readers, but not for one that is stuck in a driver."""
        for reader in self._readers:
            reader.join(POLL_S)

    def _next_arrival(self, feeds: tuple[_Feed, _Feed]) -> tuple[float, Frame] | None:
        with self._changed:
            while not self._is_closed:
                for feed in feeds:
                    if not feed.queue:
                        self._check_health(feed)
                if queues := [feed.queue for feed in feeds if feed.queue]:
                    return min(queues, key=lambda queue: queue[0][0]).popleft()
                if all(feed.has_ended for feed in feeds):
                    break
                self._changed.wait(POLL_S)
        return None

    def _check_health(self, feed: _Feed) -> None:
        if feed.error:
            raise feed.error
        if time.perf_counter() - feed.heard_s > self.stall_timeout_s:
            raise TrackdepthError(
                f"The {feed.name} camera has sent no {feed.name} for {self.stall_timeout_s:g} s."
                " Check its cable and open it again."
            )

    def _read(self, feed: _Feed, abandoned: threading.Event) -> None:
        try:
            for frame in feed.source:
                if abandoned.is_set() or self._is_closed:
                    break
                if isinstance(frame, feed.kind):
                    with self._changed:
                        feed.heard_s = time.perf_counter()
                        feed.queue.append((feed.heard_s, frame))
                        self._changed.notify_all()
        except Exception as error:  # raised again from `arrivals`
            feed.error = error
        finally:
            with self._changed:
                feed.has_ended = True
                self._changed.notify_all()
