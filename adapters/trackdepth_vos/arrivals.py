"""A frame as the caller gives it, checked against the stream so far."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from trackdepth.errors import TrackdepthError
from trackdepth.frames import ColorFrame, DepthFrame
from trackdepth.inputs import checked_color, checked_time
from trackdepth.motion.snapshot import Motion
from trackdepth_vos.pictures import Picture


@dataclass(frozen=True, eq=False)
class Arrival:
    rgb: np.ndarray  # a copy, since the caller may reuse its buffer
    timestamp: float
    motion: Motion | None

    @property
    def size(self) -> tuple[int, int]:
        return self.rgb.shape[1], self.rgb.shape[0]

    @classmethod
    def of(cls, frame: Frame, timestamp: float | None, last: Picture | None) -> Arrival:
        if isinstance(frame, Arrival):
            return frame
        motion = frame.motion if isinstance(frame, DepthFrame) and timestamp in (None, frame.timestamp) else None
        if isinstance(frame, DepthFrame | ColorFrame):
            timestamp = frame.timestamp if timestamp is None else timestamp
            frame = frame.color if isinstance(frame, DepthFrame) else frame.rgb
        if timestamp is None:
            timestamp = last.timestamp + 1 if last else 0
        arrival = cls(checked_color(frame), checked_time(timestamp), motion)
        if last and arrival.size != last.size:
            raise TrackdepthError(
                f"Got a {arrival.size[0]}x{arrival.size[1]} frame after frames of {last.size[0]}x{last.size[1]};"
                " keep one size, or call reset() to begin another video."
            )
        if last and arrival.timestamp <= last.timestamp:
            raise TrackdepthError(
                f"Got a frame at the time {arrival.timestamp} after one at {last.timestamp};"
                " give frames in order, or call reset() to begin another video."
            )
        return arrival


Frame = ArrayLike | ColorFrame | DepthFrame | Arrival
