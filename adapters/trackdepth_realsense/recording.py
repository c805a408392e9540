"""RealSense .bag and .db3 recordings, with every frame that they hold."""

import atexit
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from trackdepth import Source, TrackdepthError
from trackdepth.sources.source import Frame
from trackdepth.sources.timing import interleave
from trackdepth_realsense.images import FrameAssembler, Image, copy_image
from trackdepth_realsense.index import warn_of_missing_frames
from trackdepth_realsense.sdk import rs
from trackdepth_realsense.streams import Stream, ir_stream_for, streams_of, streams_to_rig, units_per_meter
from trackdepth_realsense.trial import check_sdk_survives

_QUEUED_FRAMES = 4
_POLL_MS = 20
_LONGEST_START_S = 2.0


class RealSenseRecording(Source):
    """Timestamps are the camera's own. The first colour and depth streams are read, and the left infrared one."""

    def __init__(self, path: Path, *, depth_delay: float = 0.0, depth_only: bool = False) -> None:
        self.path = path
        self._depth_delay = depth_delay
        if path.suffix.lower() == ".db3" and not path.suffix.islower():
            raise TrackdepthError(f"The RealSense SDK knows {path} only by a lower-case .db3. Rename it.")
        check_sdk_survives(path)
        with self._loaded() as playback:
            depths, colors = streams_of(playback, rs.stream.depth), streams_of(playback, rs.stream.color)
            if not depths:
                raise TrackdepthError(f"{path} has no depth stream. Record with the stereo module switched on.")
            self.rig = streams_to_rig(colors[0] if colors else None, depths[0])
            self.depth_units_per_meter = units_per_meter(depths[0])
            self.color_count = None if colors and not depth_only else 0

    def __iter__(self) -> Iterator[Frame]:
        # One playback for each, so that either can be read ahead without buffering the other. Sensors that
        # share a playback also lose the frames that are played before the last of them has started.
        with closing(self._play(rs.stream.color)) as colors, closing(self._play(rs.stream.depth)) as depths:
            yield from interleave(() if self.color_count == 0 else colors, depths, self._depth_delay)

    def _play(self, kind: rs.stream) -> Generator[Frame, None, None]:
        with self._loaded() as playback:
            streams = streams_of(playback, kind)[:1]
            if not streams:
                return
            if kind == rs.stream.depth and (ir := ir_stream_for(playback, streams[0])):
                streams.append(ir)
            assembler = FrameAssembler(self.depth_units_per_meter, has_ir=len(streams) > 1)
            played = 0
            with closing(_Player(playback, streams)) as images:
                for image in images:
                    played += image.kind == kind
                    yield from assembler.add(image)
            yield from assembler.flush()
        warn_of_missing_frames(self.path, streams[0], played)

    @contextmanager
    def _loaded(self) -> Iterator[rs.playback]:
        try:
            yield rs.context().load_device(str(self.path))
        except RuntimeError as error:
            raise TrackdepthError(
                f"Cannot read {self.path} ({error}). It is cut short, damaged, or not a RealSense recording."
            ) from error


class _Player:
    """Plays streams of one sensor. Outside real time a full queue holds the SDK back, so nothing is dropped."""

    def __init__(self, playback: rs.playback, streams: list[Stream]) -> None:
        self._playback, self._sensor = playback, streams[0].sensor
        self._frames = rs.frame_queue(_QUEUED_FRAMES)
        self._stopping, self._stopped = threading.Event(), threading.Event()
        playback.set_real_time(False)
        self._sensor.open([stream.profile for stream in streams])
        self._sensor.start(queue=self._frames)
        self._drainer = threading.Thread(target=self._drain, name="trackdepth-realsense", daemon=True)
        self._drainer.start()
        atexit.register(self.close)  # Python cannot exit while the SDK is held back.

    def __iter__(self) -> Iterator[Image]:
        # The status is "stopped" before the SDK's thread has begun, too.
        has_begun, begun_by_s = False, time.monotonic() + _LONGEST_START_S
        while True:
            was_stopped = self._playback.current_status() == rs.playback_status.stopped
            has_arrived, frame = self._frames.try_wait_for_frame(_POLL_MS)
            if has_arrived:
                yield copy_image(frame)
            elif was_stopped and has_begun:
                return
            has_begun |= has_arrived or not was_stopped or time.monotonic() > begun_by_s

    def close(self) -> None:
        if self._stopping.is_set():
            return
        atexit.unregister(self.close)
        self._stopping.set()
        try:
            self._sensor.stop()
            self._sensor.close()
        finally:
            self._stopped.set()
            self._drainer.join()

    def _drain(self) -> None:
        """The sensor stops only once it has been rid of the frames that it holds."""
        self._stopping.wait()
        while not self._stopped.is_set():
            self._frames.try_wait_for_frame(_POLL_MS)
