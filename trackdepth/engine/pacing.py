"""The capture clock as this computer sees it, and playing a file to that clock."""

import math
import threading
import time

_MAX_DRIFT = 1e-3  # Between a camera's clock and this computer's.
_MAX_LAG_S = 0.025  # A file that falls further behind plays on from there, and does not rush to catch up.
_LONGEST_SLEEP_S = 0.02


class CaptureClock:
    """One thread tells it of frames; any thread may ask it the time."""

    def __init__(self) -> None:
        self._offset_s: float | None = None
        self._observed_at_s = 0.0
        self._told_s, self._limit_s = -math.inf, math.inf

    def now(self) -> float:
        """Seconds on the capture clock, or 0 before the first frame. It waits for a slow file, and never goes back."""
        if (offset_s := self._offset_s) is None:
            return 0.0
        self._told_s = told_s = max(self._told_s, min(time.perf_counter() + offset_s, self._limit_s))
        return told_s

    def observe(self, timestamp: float) -> None:
        """A camera's frame has just arrived. The least delayed frames tell the time best."""
        host_s = time.perf_counter()
        offset_s = timestamp - host_s
        if self._offset_s is not None:
            offset_s = max(offset_s, self._offset_s - _MAX_DRIFT * (host_s - self._observed_at_s))
        self._offset_s, self._observed_at_s = offset_s, host_s

    def wait_until(self, timestamp: float, stop: threading.Event) -> None:
        """Hold a file's frame until it is due."""
        if self._offset_s is None or time.perf_counter() + self._offset_s - timestamp > _MAX_LAG_S:
            self._offset_s = timestamp - time.perf_counter()
        self._limit_s = timestamp + _MAX_LAG_S
        # Event.wait is as coarse as 16 ms on Windows. Since Python 3.11, time.sleep is not.
        while (early_s := timestamp - self._offset_s - time.perf_counter()) > 0 and not stop.is_set():
            time.sleep(min(early_s, _LONGEST_SLEEP_S))

    def run_on(self) -> None:
        """The file has ended, so there is nothing more to wait for."""
        self._limit_s = math.inf
