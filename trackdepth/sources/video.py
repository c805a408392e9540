"""Video files, upright and with their true capture times."""

import math
import warnings
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer

from trackdepth.errors import TrackdepthError, TrackdepthWarning
from trackdepth.frames import ColorFrame
from trackdepth.geometry.camera import MAX_SIDE_PX
from trackdepth.sources.images import check_image_size
from trackdepth.sources.read_ahead import read_ahead
from trackdepth.sources.source import Source
from trackdepth.sources.timing import check_fps

# FFmpeg goes by content, and would follow a playlist named .mp4 on to the network.
_CONTAINER_OPTIONS = {"protocol_whitelist": "file", "format_whitelist": "mov,matroska,avi,mpegts"}
_DECODER_OPTIONS = {"max_pixels": str(MAX_SIDE_PX**2)}
_ANDROID_CAPTURE_RATE_TAG = "com.android.capture.fps"
_LEAST_SLOW_MOTION = 1.5
_NOMINAL_RATE_TOLERANCE = 0.1
_QUARTER_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


def open_container(path: Path) -> InputContainer:
    """A local file, with FFmpeg kept off the network and from decoding absurd sizes."""
    try:
        options = _CONTAINER_OPTIONS | _DECODER_OPTIONS
        return av.open(str(path.absolute()), options=options, metadata_errors="replace")
    except av.FFmpegError as error:
        raise TrackdepthError(
            f"Cannot open {path} ({error.strerror}). It is not a video, or it was cut before its index or its tracks."
        ) from error


def track_size(track: av.VideoStream, path: Path) -> tuple[int, int]:
    if not track.width:  # FFmpeg forgets a size that it will not decode.
        raise TrackdepthError(f"{path} claims no size, or more than {MAX_SIDE_PX} pixels a side. Copy it again.")
    check_image_size(size := (track.width, track.height), str(path))
    return size


class VideoSource(Source):
    """Colour only. `fps` is the rate at which slow motion was shot; Android phones state it in the file."""

    has_depth = False
    depth_count = 0

    def __init__(self, path: str | Path, *, fps: float | None = None) -> None:
        self.path = Path(path)
        with open_container(self.path) as container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
                raise TrackdepthError(f"{path} has no video track that can be decoded. Convert it to H.264.")
            track_size(stream, self.path)
            self.color_count = stream.frames or None
            self._stream_index = stream.index
            stored_fps = _stored_fps(stream)
            if fps is None:
                fps = _slow_motion_fps(container.metadata | stream.metadata, stored_fps)
        if fps is not None:
            check_fps(fps)
        self._time_scale = stored_fps / fps if fps and stored_fps else 1.0

    def __iter__(self) -> Iterator[ColorFrame]:
        return read_ahead(self._convert, self._decode())

    def _decode(self) -> Iterator[av.VideoFrame]:
        last_s, is_damaged, out_of_order = -math.inf, False, 0
        with open_container(self.path) as container:
            stream = container.streams[self._stream_index]
            assert isinstance(stream, av.VideoStream)
            stream.thread_type = "AUTO"  # The next frames are decoded while the caller works.
            try:
                for packet in container.demux(stream):
                    is_damaged |= packet.is_corrupt  # The decoder's threads pass over errors in the last frames.
                    for frame in packet.decode():
                        if frame.time is not None and frame.time > last_s:
                            last_s = frame.time
                            yield frame
                        else:
                            out_of_order += 1
            except av.FFmpegError:
                is_damaged = True
        if last_s == -math.inf:
            raise TrackdepthError(f"{self.path} holds no frame that can be decoded. Copy or export it again.")
        if is_damaged:
            message = f"{self.path} is cut or damaged. Its frames up to {last_s:.2f} s were read."
            warnings.warn(message, TrackdepthWarning, stacklevel=2)
        if out_of_order:
            message = f"{self.path} was read without its frames whose times do not rise: {out_of_order} in all."
            warnings.warn(message, TrackdepthWarning, stacklevel=2)

    def _convert(self, frame: av.VideoFrame) -> ColorFrame:
        rgb: np.ndarray = np.ascontiguousarray(frame.to_ndarray(format="rgb24"))
        if turns := round(frame.rotation / 90) % 4:
            rgb = cv2.rotate(rgb, _QUARTER_TURNS[turns])
        return ColorFrame(rgb, frame.time * self._time_scale)


def _stored_fps(stream: av.VideoStream) -> float:
    """The nominal rate, which dropped frames do not lower; a truly variable rate has only its average."""
    nominal, average = float(stream.guessed_rate or 0), float(stream.average_rate or 0)
    return nominal if math.isclose(nominal, average, rel_tol=_NOMINAL_RATE_TOLERANCE) else average or nominal


def _slow_motion_fps(tags: dict[str, str], stored_fps: float) -> float | None:
    stated = {name.lower(): value for name, value in tags.items()}.get(_ANDROID_CAPTURE_RATE_TAG, "")
    is_slowed = stated.replace(".", "", 1).isdecimal() and float(stated) > stored_fps * _LEAST_SLOW_MOTION
    return float(stated) if is_slowed else None
