"""The live runner's capture thread."""

import math
import threading
from collections.abc import Generator
from reprlib import repr as brief

import numpy as np

from trackdepth.engine.handover import Inbox
from trackdepth.engine.pacing import CaptureClock
from trackdepth.errors import TrackdepthError
from trackdepth.frames import ColorFrame, DepthMeasurement
from trackdepth.inputs import checked_time
from trackdepth.sources.source import FrameSource

# This many colour frames in a row, each this much older than the newest, are not merely out of order.
_CLOCK_RESTART_FRAMES, _CLOCK_RESTART_S = 5, 1.0


def capture(source: FrameSource, inbox: Inbox, clock: CaptureClock, stop: threading.Event) -> None:
    """Pass frames on as they arrive or fall due, as copies: a source may refill its buffer while the engine works."""
    is_live = getattr(source, "is_live", False)
    last_s, far_behind = -math.inf, 0
    items = iter(source)
    try:
        for item in items:
            if isinstance(item, DepthMeasurement):
                ir = None if item.ir is None else np.array(item.ir)
                inbox.put_depth(DepthMeasurement(np.array(item.depth), item.timestamp, ir))
            elif not isinstance(item, ColorFrame):
                raise TrackdepthError(f"The source gave {brief(item)}; it must yield ColorFrame and DepthMeasurement.")
            elif (timestamp := checked_time(item.timestamp)) > last_s:
                color, last_s, far_behind = ColorFrame(np.array(item.rgb), timestamp), timestamp, 0
                if is_live:
                    clock.observe(timestamp)
                else:
                    clock.wait_until(timestamp, stop)
                inbox.put_color(color)
            elif (far_behind := far_behind + (timestamp < last_s - _CLOCK_RESTART_S)) < _CLOCK_RESTART_FRAMES:
                inbox.skip_color()
            else:
                raise TrackdepthError(f"The source's clock went from {last_s} back to {timestamp}; start a new Live.")
            if stop.is_set():
                return
    finally:
        clock.run_on()
        if isinstance(items, Generator):
            items.close()
