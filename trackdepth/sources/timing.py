"""The order in which frames arrive, and which colour frame belongs with which depth frame."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Protocol, TypeVar

from trackdepth.errors import TrackdepthError
from trackdepth.frames import ColorFrame, DepthMeasurement
from trackdepth.sources.source import Frame

MAX_DEPTH_DELAY_S = 2.0
MAX_FPS = 10_000.0


class Timed(Protocol):
    @property
    def timestamp(self) -> float: ...


Color = TypeVar("Color", bound=Timed)
Depth = TypeVar("Depth", bound=Timed)


def check_depth_delay(depth_delay: float) -> None:
    if not 0 <= depth_delay <= MAX_DEPTH_DELAY_S:
        raise TrackdepthError(
            f"The depth delay is {depth_delay}. Give it in seconds, from 0 to {MAX_DEPTH_DELAY_S:g}: 90 ms is 0.09."
        )


def check_fps(fps: float) -> None:
    if not 0 < fps <= MAX_FPS:
        raise TrackdepthError(f"The frame rate is {fps}. Give frames per second, above 0 and up to {MAX_FPS:g}.")


def interleave(colors: Iterable[Color], depths: Iterable[Depth], depth_delay: float = 0.0) -> Iterator[Color | Depth]:
    """Merge two rising streams: each depth goes just before the colour nearest to its time plus `depth_delay`.

    Delayed depth that would arrive after the last colour frame follows that frame, so that nothing is lost.
    """
    depths = iter(depths)
    depth = next(depths, None)
    previous_s = None
    for color, following in pairwise(chain(colors, [None])):
        assert color is not None
        if following is not None:
            until_s = (color.timestamp + following.timestamp) / 2
        elif depth_delay == 0:
            until_s = math.inf
        else:
            until_s = color.timestamp + (0 if previous_s is None else color.timestamp - previous_s) / 2
        while depth is not None and depth.timestamp + depth_delay <= until_s:
            yield depth
            depth = next(depths, None)
        yield color
        previous_s = color.timestamp
    if depth is not None:
        yield depth
        yield from depths


def paired_frames(source: Iterable[Frame]) -> Iterator[tuple[ColorFrame, DepthMeasurement]]:
    """Each depth frame of any source with the colour frame nearest in time, lazily. Both keep their own timestamps.

    Where colour frames were dropped, two depth frames can share one.
    """
    colors: deque[ColorFrame] = deque()
    waiting: deque[DepthMeasurement] = deque()

    def pair_oldest() -> tuple[ColorFrame, DepthMeasurement]:
        depth = waiting.popleft()
        while len(colors) > 1 and depth.timestamp > (colors[0].timestamp + colors[1].timestamp) / 2:
            colors.popleft()
        return colors[0], depth

    for frame in source:
        if isinstance(frame, ColorFrame):
            colors.append(frame)
        else:
            waiting.append(frame)
        while waiting and colors and colors[-1].timestamp >= waiting[0].timestamp:
            yield pair_oldest()
        while len(colors) > 2 and colors[1].timestamp < colors[-1].timestamp - MAX_DEPTH_DELAY_S:
            colors.popleft()
    while waiting and colors:
        yield pair_oldest()
