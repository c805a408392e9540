"""When each frame of a synthetic stream is captured, and in what order frames arrive."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice

from trackdepth.errors import TrackdepthError

FPS_LIMITS = (1.0, 2000.0)
LONGEST_DELAY_S = 10.0
LARGEST_DRIFT = 0.1
SAME_INSTANT_S = 1e-9


@dataclass(frozen=True)
class Schedule:
    duration: float
    color_fps: float
    depth_fps: float
    depth_delay: float
    clock_offset: float = 0.0
    clock_drift: float = 0.0

    def __post_init__(self) -> None:
        if not self.duration > 0:
            raise TrackdepthError(f"duration is {self.duration}; give seconds above 0, or math.inf for no end.")
        limits = {
            "color_fps": FPS_LIMITS,
            "depth_fps": FPS_LIMITS,
            "depth_delay": (0, LONGEST_DELAY_S),
            "clock_drift": (-LARGEST_DRIFT, LARGEST_DRIFT),
        }
        for name, (low, high) in limits.items():
            if not low <= getattr(self, name) <= high:
                raise TrackdepthError(f"{name} is {getattr(self, name)}; give a value from {low:g} to {high:g}.")
        if not math.isfinite(self.clock_offset):
            raise TrackdepthError(f"clock_offset is {self.clock_offset}; give a number of seconds.")

    def depth_timestamp(self, time: float) -> float:
        """What the depth camera's clock reads when the colour camera's reads `time`."""
        return time * (1 + self.clock_drift) + self.clock_offset

    def counts(self) -> tuple[int | None, int | None]:
        """How many colour and depth frames arrive within the duration; None where there is no end."""
        if math.isinf(self.duration):
            return None, None
        span_s = self.duration - SAME_INSTANT_S
        return math.ceil(span_s * self.color_fps), max(0, math.ceil((span_s - self.depth_delay) * self.depth_fps))

    def arrivals(self) -> Iterator[tuple[bool, float]]:
        """(is it colour?, capture time) of each frame, in order of arrival. Depth wins a tie."""
        color_count, depth_count = self.counts()
        depth_lateness_s = self.depth_delay - SAME_INSTANT_S
        color = ((True, index / self.color_fps) for index in islice(count(), color_count))
        depth = ((False, index / self.depth_fps) for index in islice(count(), depth_count))
        return iter(heapq.merge(color, depth, key=lambda frame: frame[1] + (0 if frame[0] else depth_lateness_s)))
