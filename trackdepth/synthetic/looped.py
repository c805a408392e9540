"""A clip rendered beforehand, for runs that need frames faster than they can be drawn."""

import math
from collections.abc import Iterator
from dataclasses import replace

from trackdepth.errors import TrackdepthError
from trackdepth.frames import ColorFrame
from trackdepth.geometry.rig import Rig
from trackdepth.sources.source import Frame, Source
from trackdepth.synthetic.source import SyntheticSource, Truth

MEMORY_LIMIT_GB = 4.0
WHOLE_FRAME_TOLERANCE = 1e-6


class LoopedClip(Source):
    """A FrameSource that plays `source` forward, backward, forward and so on, so that the picture never jumps.

    Timestamps keep rising for `duration` seconds. Frames are read-only, since each is yielded many times.
    """

    rig: Rig

    def __init__(self, source: SyntheticSource, duration: float = math.inf) -> None:
        self.rig, self.schedule = source.rig, replace(source.schedule, duration=duration)
        self.color_count, self.depth_count = self.schedule.counts()
        self._source, self._length_s = source, source.schedule.duration
        color_fps, depth_fps = self.schedule.color_fps, self.schedule.depth_fps
        bytes_per_s = 3 * math.prod(self.rig.color.size) * color_fps + 4 * math.prod(self.rig.depth.size) * depth_fps
        if (needed_gb := bytes_per_s * self._length_s / 1e9) > MEMORY_LIMIT_GB:
            raise TrackdepthError(
                f"A clip of {self._length_s:g} s needs {needed_gb:.1f} GB, and the limit is {MEMORY_LIMIT_GB:g} GB; "
                "give the source a shorter duration or a smaller size."
            )
        color_times, depth_times = self._frame_times(color_fps), self._frame_times(depth_fps)
        self._colors = [source.color_at(time).rgb for time in color_times]
        self._depths = [source.measure_at(time) for time in depth_times]
        for image in self._colors + [image for each in self._depths for image in (each.depth, each.ir)]:
            if image is not None:
                image.flags.writeable = False

    def truth_at(self, time: float) -> Truth:
        return self._source.truth_at(self.clip_time(time))

    def clip_time(self, time: float) -> float:
        """The instant of the source that is shown at `time`."""
        return self._length_s - abs(time % (2 * self._length_s) - self._length_s)

    def __iter__(self) -> Iterator[Frame]:
        schedule = self.schedule
        for is_color, time in schedule.arrivals():
            shown = self.clip_time(time)
            if is_color:
                yield ColorFrame(self._colors[round(shown * schedule.color_fps)], time)
            else:
                yield replace(self._depths[round(shown * schedule.depth_fps)], timestamp=schedule.depth_timestamp(time))

    def _frame_times(self, fps: float) -> list[float]:
        # Unless the turn falls where a frame or the midpoint of two does, the way back would need other frames.
        periods = self._length_s * fps
        if abs(2 * periods - round(2 * periods)) > WHOLE_FRAME_TOLERANCE:
            raise TrackdepthError(
                f"A clip of {self._length_s:g} s holds {periods:g} frames at {fps:g} fps; "
                "give the source a duration that holds a whole number of both colour and depth frames."
            )
        return [index / fps for index in range(math.floor(periods + WHOLE_FRAME_TOLERANCE) + 1)]
