"""DepthEngine: depth and colour go in as they arrive, and a depth frame comes out for every colour frame."""

from __future__ import annotations

import os
from bisect import insort
from collections.abc import Iterator
from functools import cache, partial
from reprlib import repr as brief

import numpy as np
from numpy.typing import ArrayLike

from trackdepth.engine.baselines import BASELINES
from trackdepth.engine.catalog import load_model
from trackdepth.engine.intake import DepthIntake, check_depth_fits
from trackdepth.engine.stream import Stream
from trackdepth.errors import TrackdepthError
from trackdepth.frames import ColorFrame, DepthFrame, DepthMeasurement
from trackdepth.geometry.camera import check_image_fits, checked_size
from trackdepth.geometry.rig import Rig
from trackdepth.inputs import MIN_SIDE_PX, checked_color, checked_depth, checked_time
from trackdepth.models import Device, checked_threads
from trackdepth.motion.view import has_shape_of
from trackdepth.sources.source import FrameSource, check_has_color_and_depth
from trackdepth.superres import Sharpener

_MAX_WAITING = 64  # depth frames ahead of their colour; the oldest then give way


class DepthEngine:
    """Predicts the depth at each colour frame from the last depth that has arrived. Use it from one thread at a time.

    With no `rig`, depth must already be registered to the colour. `model` is "fast", "autodepthnet",
    "autodepthnet-separable", a baseline ("hold", "farneback", "dis") or the path of a trained model.
    `size` is the output's (width, height), by default the colour's.
    """

    def __init__(
        self,
        rig: Rig | None = None,
        model: str | os.PathLike[str] = "fast",
        size: tuple[int, int] | None = None,
        device: Device = "auto",
        threads: int | None = None,
    ) -> None:
        self._size = None if size is None else checked_size(size)
        self._threads = checked_threads(threads)
        self._model = load_model(model, device=device, threads=threads)
        self._enlarger = None if model in BASELINES else cache(partial(Sharpener, device=device, threads=threads))
        self._use_rig(rig)

    @property
    def rig(self) -> Rig | None:
        return self._rig

    def reset(self) -> None:
        """Forget the stream, so that time and frame size may start again."""
        self._stream: Stream | None = None
        self._waiting: list[DepthMeasurement] = []

    def push_depth(self, depth_m: ArrayLike, timestamp: float, ir: ArrayLike | None = None) -> None:
        """Give HxW float metres and their capture time. They may arrive late, or before their colour frame."""
        measurement = DepthMeasurement(
            _read_only(checked_depth(depth_m)),
            checked_time(timestamp),
            None if ir is None else _read_only(np.array(ir)),
        )
        check_depth_fits(measurement.depth, self._rig, self._stream.color_size if self._stream else None)
        if self._stream is None:  # nothing has vouched for the earlier sizes, so the newest one stands
            self._waiting = [earlier for earlier in self._waiting if earlier.depth.shape == measurement.depth.shape]
        elif self._waiting and self._stream.frames_far_behind > _MAX_WAITING:
            ahead = self._waiting[0].timestamp - self._stream.timestamp
            self._waiting.clear()
            raise TrackdepthError(
                f"Depth keeps arriving stamped {ahead:.3g} s or more after the newest colour. Push colour as it is"
                " captured, and stamp both in seconds on the same clock (ClockAligner finds the offset)."
            )
        insort(self._waiting, measurement, key=lambda waiting: waiting.timestamp)
        del self._waiting[:-_MAX_WAITING]

    def push_color(self, rgb: ArrayLike, timestamp: float) -> DepthFrame | None:
        """Give HxWx3 uint8 RGB and its capture time; get the depth at that time, or None until the first depth."""
        color, timestamp = checked_color(rgb), checked_time(timestamp)
        color_size = (color.shape[1], color.shape[0])
        stream = self._stream = self._stream or self._open_stream(color)
        if color_size != stream.color_size:
            raise TrackdepthError(
                f"Got {_by(color_size)} colour in a stream of {_by(stream.color_size)}; call reset() to change size."
            )
        if timestamp <= stream.timestamp:
            raise TrackdepthError(
                f"Got colour with the timestamp {timestamp} after {stream.timestamp}; capture times must rise."
                " Drop this frame, or call reset() to start again."
            )
        return stream.advance(color, timestamp, self._waiting)

    def run(self, source: FrameSource) -> Iterator[DepthFrame]:
        """Start afresh on `source`, with its rig if it has one. Yields a frame per colour frame once depth has come."""
        if not hasattr(source, "rig"):
            raise TrackdepthError(f"Got {brief(source)} as a source; give a FrameSource, such as open_source(path).")
        check_has_color_and_depth(source)
        self._use_rig(source.rig or self._rig)
        for item in source:
            if (frame := self.push(item)) is not None:
                yield frame

    def push(self, item: ColorFrame | DepthMeasurement) -> DepthFrame | None:
        """Give whatever a source has yielded."""
        if isinstance(item, ColorFrame):
            return self.push_color(item.rgb, item.timestamp)
        if not isinstance(item, DepthMeasurement):
            raise TrackdepthError(f"The source gave {brief(item)}; it must yield ColorFrame and DepthMeasurement.")
        self.push_depth(item.depth, item.timestamp, item.ir)
        return None

    def _use_rig(self, rig: Rig | None) -> None:
        if rig is not None and not isinstance(rig, Rig):
            raise TrackdepthError(f"Got {brief(rig)} as a rig; give a Rig, such as Rig.aligned(camera), or None.")
        if rig is not None:
            self._output_size(rig.color.size)
        self._rig = rig
        self.reset()

    def _open_stream(self, color: np.ndarray) -> Stream:
        color_size = (color.shape[1], color.shape[0])
        if self._rig is not None:
            check_image_fits(color, self._rig.color, "colour")
        if self._waiting:
            check_depth_fits(self._waiting[0].depth, self._rig, color_size)
        size = self._output_size(color_size)
        camera = self._rig.color.resized(*size) if self._rig else None
        intake = DepthIntake(self._rig, size, self._enlarger)
        return Stream(self._model, intake, color_size, size, camera, self._threads)

    def _output_size(self, color_size: tuple[int, int]) -> tuple[int, int]:
        size = self._size or color_size
        if not has_shape_of(size, color_size) or min(size) < MIN_SIDE_PX:
            raise TrackdepthError(
                f"Got size={size} for {_by(color_size)} colour; give a (width, height) of the same shape,"
                f" at least {MIN_SIDE_PX} pixels a side."
            )
        return size


def _read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


def _by(size: tuple[int, int]) -> str:
    return f"{size[0]}x{size[1]}"
