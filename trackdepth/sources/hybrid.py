"""The hybrid camera: depth from one source and fast colour from another, on the colour camera's clock."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from trackdepth.errors import TrackdepthError, TrackdepthWarning
from trackdepth.frames import ColorFrame, DepthMeasurement
from trackdepth.geometry.camera import check_image_fits
from trackdepth.geometry.clocks import ClockAligner, ClockOffset
from trackdepth.geometry.rig import Rig
from trackdepth.inputs import checked_time
from trackdepth.motion.view import has_shape_of
from trackdepth.sources.camera_pair import ArrivalClock, CameraPair
from trackdepth.sources.source import MILLIMETERS_PER_METER, Frame, FrameSource, Source
from trackdepth.sources.timing import check_depth_delay, interleave

Kind = TypeVar("Kind", ColorFrame, DepthMeasurement)

_FILE_REACH_S = 10.0  # two recordings are started by hand
_FOLLOWING_REACH_S = 0.5
_PATIENCE_S = 15.0
_SLOW_MOTION = 1.8  # colour that lasts this many times as long as the depth,
_SPARE_COLOR_S = 0.5  # and this much more, may be stored slower than it was filmed


class HybridSource(Source):
    """Two recordings, or two live cameras, as one source. It owns both, and closes them.

    Colour keeps its timestamps, and depth is restamped. `clock_offset` is how many seconds a recording's depth clock is
    ahead of the colour clock: roughly, or exactly where `align_clocks` is off. With no `rig` the frames can be recorded
    or calibrated from, but not overlaid.
    """

    def __init__(
        self,
        depth_source: FrameSource,
        color_source: FrameSource,
        rig: Rig | None,
        align_clocks: bool = True,
        *,
        clock_offset: float | None = None,
        depth_delay: float = 0.0,
    ) -> None:
        self.is_live = getattr(depth_source, "is_live", False)
        if self.is_live != getattr(color_source, "is_live", False):
            raise TrackdepthError("One source is a live camera and the other a recording. Pair two of one kind.")
        if not getattr(depth_source, "has_depth", True):
            raise TrackdepthError("The first source has no depth. Give the depth source first, and colour by --color.")
        check_depth_delay(depth_delay)
        self.depth_source, self.color_source, self.rig = depth_source, color_source, rig
        self.color_count = getattr(color_source, "color_count", None)
        self.depth_count = getattr(depth_source, "depth_count", None)
        self.depth_units_per_meter = getattr(depth_source, "depth_units_per_meter", MILLIMETERS_PER_METER)
        self.alignment: ClockOffset | None = None  # What the motion has shown; live, beyond what arrival times show.
        self._align_clocks, self._depth_delay = align_clocks, depth_delay
        self._given_offset_s = None if clock_offset is None else checked_time(clock_offset)
        self._cameras = CameraPair(depth_source, color_source) if self.is_live else None

    def __iter__(self) -> Iterator[Frame]:
        frames = self._from_cameras(self._cameras) if self._cameras else self._from_files()
        newest_depth_s = -math.inf
        for frame in frames if self.rig else _warning_if_shaped_alike(frames):
            if isinstance(frame, DepthMeasurement):
                if frame.timestamp <= newest_depth_s:  # a better offset has just set the clock back
                    continue
                newest_depth_s = frame.timestamp
            yield frame

    def close(self) -> None:
        if self._cameras:
            self._cameras.close()
        try:
            getattr(self.color_source, "close", lambda: None)()
        finally:
            getattr(self.depth_source, "close", lambda: None)()
        if self._cameras:
            self._cameras.join()

    def _from_files(self) -> Iterator[Frame]:
        colors, depths = self._only(ColorFrame, self.color_source), self._only(DepthMeasurement, self.depth_source)
        start = self._find_file_offset() if self._align_clocks else ClockOffset(0.0, self._given_offset_s or 0.0)
        aligner = self.alignment and ClockAligner(self.rig, expected_s=start.offset_s, reach_s=_FOLLOWING_REACH_S)

        def restamped(depth: DepthMeasurement) -> DepthMeasurement:
            if aligner:
                aligner.push(depth)
                self.alignment = aligner.offset if aligner.is_confirmed else start
            return replace(depth, timestamp=(self.alignment or start).to_color_time(depth.timestamp))

        for frame in interleave(colors, map(restamped, depths), self._depth_delay):
            if aligner and isinstance(frame, ColorFrame):
                aligner.push(frame)
            yield frame

    def _find_file_offset(self) -> ClockOffset:
        """Read ahead until the offset is sure, so that the very first frames are aligned too."""
        first_depth_s = next(self._only(DepthMeasurement, self.depth_source)).timestamp
        first_color_s = next(self._only(ColorFrame, self.color_source)).timestamp
        gap_s = first_depth_s - first_color_s
        # Clocks that read far apart have unrelated origins, and the best guess is that both began together.
        expected_s = self._given_offset_s if self._given_offset_s is not None else gap_s * (abs(gap_s) > _FILE_REACH_S)
        aligner = ClockAligner(self.rig, reach_s=_FILE_REACH_S)
        depths = self._only(DepthMeasurement, self.depth_source)
        shifted = (replace(depth, timestamp=depth.timestamp - expected_s) for depth in depths)
        color_span_s = depth_span_s = 0.0
        for frame in interleave(self._only(ColorFrame, self.color_source), shifted):
            aligner.push(frame)
            if isinstance(frame, ColorFrame):
                color_span_s = frame.timestamp - first_color_s
            else:
                depth_span_s = frame.timestamp + expected_s - first_depth_s
            if aligner.is_confirmed:
                break
        try:
            found = aligner.finish()
        except TrackdepthError as error:
            if self._given_offset_s is None and color_span_s > _SLOW_MOTION * depth_span_s + _SPARE_COLOR_S:
                raise TrackdepthError(
                    f"The clocks cannot be aligned, and the colour lasts {color_span_s:.1f} s to the depth's"
                    f" {depth_span_s:.1f} s. If it is slow motion, give its true rate with --capture-fps;"
                    " if not, give --clock-offset."
                ) from error
            message = f"{error} Going on with an offset of {expected_s:g} s; --clock-offset gives another."
            warnings.warn(message, TrackdepthWarning, stacklevel=2)
            return ClockOffset(0.0, expected_s)
        self.alignment = replace(found, depth_time=found.depth_time + expected_s, offset_s=found.offset_s + expected_s)
        return self.alignment

    def _from_cameras(self, cameras: CameraPair) -> Iterator[Frame]:
        """Arrival times tie the clocks together roughly, even in a still room. Motion finds the delay that is left."""
        aligner = ClockAligner(self.rig, reach_s=_FOLLOWING_REACH_S) if self._align_clocks else None
        color_clock, depth_clock, complain_at_s = ArrivalClock(), ArrivalClock(), None
        for arrival_s, frame in cameras.arrivals():
            self._check_fits(frame)
            if isinstance(frame, ColorFrame):
                color_clock.note(frame.timestamp, arrival_s)
                if aligner:
                    aligner.push(frame)
                yield frame
            elif aligner is None:
                yield replace(frame, timestamp=frame.timestamp - (self._given_offset_s or 0.0))
            elif math.isfinite(color_clock.behind_s):
                depth_clock.note(frame.timestamp, arrival_s)
                rough_s = frame.timestamp + depth_clock.behind_s - color_clock.behind_s
                aligner.push(replace(frame, timestamp=rough_s))
                # Arrival times carry the drift, so none is projected through a long stillness.
                self.alignment = aligner.offset and replace(aligner.offset, drift=0.0)
                yield replace(frame, timestamp=self.alignment.to_color_time(rough_s) if self.alignment else rough_s)
                complain_at_s = complain_at_s or arrival_s + _PATIENCE_S
                if self.alignment is None and arrival_s > complain_at_s:
                    complain_at_s = math.inf
                    message = f"The clocks are only roughly aligned: {aligner.obstacle}. Wave an arm irregularly."
                    warnings.warn(message, TrackdepthWarning, stacklevel=2)

    def _only(self, kind: type[Kind], source: Iterable[Frame]) -> Iterator[Kind]:
        is_empty = True
        for frame in source:
            if isinstance(frame, kind):
                self._check_fits(frame)
                is_empty = False
                yield frame
        if is_empty:
            wanted = "colour" if kind is ColorFrame else "depth"
            raise TrackdepthError(f"The {wanted} source holds no {wanted} frames. Give a recording that does.")

    def _check_fits(self, frame: Frame) -> None:
        if self.rig and isinstance(frame, ColorFrame):
            check_image_fits(frame.rgb, self.rig.color, "colour")
        # An aligned rig also takes depth at a fraction of the colour's size, which the engine checks.
        elif self.rig and isinstance(frame, DepthMeasurement) and not self.rig.is_aligned:
            check_image_fits(frame.depth, self.rig.depth, "depth")


def _warning_if_shaped_alike(frames: Iterator[Frame]) -> Iterator[Frame]:
    """The engine refuses unregistered depth by its shape. Where the shapes happen to match, only this would tell."""
    color_size = depth_size = None
    for frame in frames:
        yield frame
        if isinstance(frame, ColorFrame):
            color_size = frame.rgb.shape[1], frame.rgb.shape[0]
        else:
            depth_size = frame.depth.shape[1], frame.depth.shape[0]
        if color_size and depth_size:
            if has_shape_of(depth_size, color_size):
                message = "Two sources have no rig. That will do for calibration; to predict depth, give --rig."
                warnings.warn(message, TrackdepthWarning, stacklevel=2)
            break
    yield from frames
