"""Live: capture and prediction on their own threads, for a game loop that must never wait."""

from __future__ import annotations

import atexit
import math
import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from reprlib import repr as brief
from types import TracebackType
from typing import TYPE_CHECKING, Self

from trackdepth.body.body import Body
from trackdepth.body.tracker import Tracker
from trackdepth.body.warm_up import warm_up_tracking
from trackdepth.engine.capture import capture
from trackdepth.engine.engine import DepthEngine
from trackdepth.engine.handover import Inbox, LiveStats, Outbox, Tracked
from trackdepth.engine.pacing import CaptureClock
from trackdepth.engine.tracking import Tracking
from trackdepth.engine.turns import short_turns
from trackdepth.engine.warm_up import live_size, warm_up
from trackdepth.errors import TrackdepthError, TrackdepthWarning
from trackdepth.frames import ColorFrame, DepthFrame
from trackdepth.inputs import checked_color, checked_time
from trackdepth.sources.opening import open_source
from trackdepth.sources.source import STALL_TIMEOUT_S, FrameSource, Source, check_has_color_and_depth

if TYPE_CHECKING:
    from trackdepth.models.devices import Device

_CLOSE_WAIT_S = 0.25
_LONGEST_TIMEOUT_S = 1e6  # Within what a lock can wait on every system.
_INTERRUPTIBLE_WAIT_S = 0.2  # On Windows, Ctrl-C does not end a wait for a lock.


class Live:
    """Runs a DepthEngine on `source` in the background, always on the newest colour frame.

    `source` is a FrameSource, or a name or path for `open_source`, which Live then closes too. Unless its `is_live` is
    true it is played at the pace of its timestamps. `size` is by default the colour's, divided down to about 480x270.
    A camera that is silent for `stall_timeout` seconds is an error. A `tracker` finds the bodies in every frame, with
    its detector on a further thread; it stays the caller's to close. The other options are DepthEngine's.
    """

    def __init__(
        self,
        source: FrameSource | str | os.PathLike[str],
        *,
        tracker: Tracker | None = None,
        model: str | os.PathLike[str] = "fast",
        size: tuple[int, int] | None = None,
        device: Device = "auto",
        threads: int | None = 1,
        stall_timeout: float = STALL_TIMEOUT_S,
    ) -> None:
        if not stall_timeout > 0:
            raise TrackdepthError(f"Got stall_timeout={stall_timeout}; give a number of seconds above 0.")
        self._clock, self._inbox, self._outbox = CaptureClock(), Inbox(), Outbox()
        self._stop = threading.Event()
        self._error: tuple[BaseException, TracebackType | None] | None = None
        self._is_error_reported = False
        with ExitStack() as owned:
            if isinstance(source, str | os.PathLike):
                source = owned.enter_context(open_source(source))
            if not isinstance(source, FrameSource):
                raise TrackdepthError(f"Got {brief(source)} as a source; give a FrameSource, a path or a name.")
            check_has_color_and_depth(source)
            self._tracking = None if tracker is None else _prepared(tracker, source)
            # A file cannot be unplugged, and it may have long gaps or be slow to start.
            is_file = isinstance(source, Source) and not source.is_live
            self._stall_timeout_s = _LONGEST_TIMEOUT_S if is_file else min(stall_timeout, _LONGEST_TIMEOUT_S)
            self._new_engine = partial(DepthEngine, source.rig, model, device=device, threads=threads)
            self._engine_size = size or (live_size(source.rig.color.size) if source.rig else None)
            self._engine = self._new_engine(size=self._engine_size)
            warm_up(self._engine, self._engine_size)
            self._owned = owned.pop_all()
        self._workers = [self._start("predict", self._predict, self._outbox, self._tracking)]
        if self._tracking:
            self._workers.append(self._start("detect", self._tracking.detect_until_ended, self._inbox))
        capturing = partial(capture, source, self._inbox, self._clock, self._stop)
        self._capturer = self._start("capture", capturing, self._inbox)
        atexit.register(self._shut_down)  # Python may abort if it exits while a thread is in native code.

    @property
    def is_running(self) -> bool:
        """False once the source has ended, something has failed, or it is closed."""
        return not self._outbox.is_ended

    @property
    def stats(self) -> LiveStats:
        return self._outbox.stats(self._inbox, self._tracking.detections if self._tracking else 0)

    def latest(self) -> DepthFrame | None:
        """The newest frame, at once: the same one again if there is no newer, and None before the first."""
        tracked = self._newest()
        return tracked.frame if tracked else None

    def bodies_at(self, timestamp: float) -> list[Body]:
        """The bodies of `latest()`, moved on to a display time such as `now() + 0.011`. Empty at first."""
        timestamp = checked_time(timestamp)
        if self._tracking is None:
            raise TrackdepthError("This Live tracks no bodies; start it with one, as in Live(source, tracker=...).")
        tracked = self._newest()
        return [body.at(timestamp) for body in tracked.bodies] if tracked else []

    def wait(self, timeout: float | None = None) -> DepthFrame | None:
        """The newest frame that has not been returned yet. None after `timeout` seconds, or at the end."""
        tracked = self.wait_for_bodies(timeout)
        return tracked.frame if tracked else None

    def wait_for_bodies(self, timeout: float | None = None) -> Tracked | None:
        """As `wait`, but the frame comes with the bodies in it."""
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        while True:
            was_running, left_s = self.is_running, deadline - time.monotonic()
            if tracked := self._outbox.wait_for_new(min(left_s, _INTERRUPTIBLE_WAIT_S)):
                return tracked
            self._raise_error()
            if not was_running or left_s <= 0:
                return None

    def now(self) -> float:
        """The timestamp that a frame arriving at this instant would carry; 0 before the first."""
        return self._clock.now()

    def close(self) -> None:
        """Stop, without waiting on a stuck camera. Raises a worker's error if nothing else has."""
        atexit.unregister(self._shut_down)
        self._shut_down()
        if not self._is_error_reported:
            self._raise_error()

    def __iter__(self) -> Iterator[DepthFrame]:
        return iter(self.wait, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._is_error_reported |= kind is not None  # The caller's own error comes first.
        self.close()

    def _newest(self) -> Tracked | None:
        self._raise_error()
        return self._outbox.latest()

    def _shut_down(self) -> None:
        self._stop.set()
        self._inbox.end()
        for worker in self._workers:
            worker.join()
        self._owned.close()
        self._capturer.join(_CLOSE_WAIT_S)

    def _raise_error(self) -> None:
        if self._error is not None:
            self._is_error_reported = True
            error, traceback = self._error
            raise error.with_traceback(traceback)  # Or it would grow with each raise.

    def _start(self, name: str, job: Callable[[], None], *to_end: Inbox | Outbox | Tracking | None) -> threading.Thread:
        def work() -> None:
            try:
                job()
            except BaseException as error:
                if not self._stop.is_set():
                    self._error = error, error.__traceback__
                self._stop.set()
            finally:
                for waited_on in filter(None, to_end):
                    waited_on.end()

        thread = threading.Thread(target=work, name=f"trackdepth-{name}", daemon=True)
        thread.start()
        return thread

    @short_turns()
    def _predict(self) -> None:
        depth_seen_at_s = None
        while work := self._inbox.take(self._stall_timeout_s):
            if self._engine_size is None:
                self._fit_engine_to(work.color)
            for depth in work.depths:
                self._engine.push(depth)
            if frame := self._engine.push(work.color):
                bodies = self._tracking.bodies_in(frame) if self._tracking else []
                self._outbox.put(Tracked(frame, bodies), work.arrived_at_s)
            if work.depths or depth_seen_at_s is None:
                depth_seen_at_s = work.arrived_at_s
            elif work.arrived_at_s - depth_seen_at_s > self._stall_timeout_s:
                message = (
                    f"The source has sent colour but no depth for {self._stall_timeout_s:g} s; check the depth camera."
                )
                if frame is None:
                    raise TrackdepthError(message)
                warnings.warn(message, TrackdepthWarning, stacklevel=1)
                depth_seen_at_s = math.inf
        if not self._inbox.is_ended:
            raise TrackdepthError(
                f"The source has stalled: no colour for {self._stall_timeout_s:g} s. Check the camera and its cable."
            )

    def _fit_engine_to(self, color: ColorFrame) -> None:
        """With no rig, only the first frame tells the colour's size."""
        color_size = checked_color(color.rgb).shape[1::-1]
        self._engine_size = live_size(color_size)
        if self._engine_size != color_size:
            self._engine = self._new_engine(size=self._engine_size)


def _prepared(tracker: Tracker, source: FrameSource) -> Tracking:
    if not isinstance(tracker, Tracker):
        raise TrackdepthError(f"Got {brief(tracker)} as the tracker; give a Tracker, such as BodyTracker().")
    if source.rig is None:
        raise TrackdepthError("The source has no intrinsics (its rig is None), and tracking needs them; give it a rig.")
    tracker.reset()
    warm_up_tracking()
    return Tracking(tracker)
