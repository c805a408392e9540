"""Writing an H.264 video that ordinary players open."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import cv2
import numpy as np

from trackdepth.errors import TrackdepthError
from trackdepth.sources.timing import check_fps

VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv")
_BT601 = 6
# As sharp as "veryfast" at crf 20 and about as small, in a quarter of the time.
_ENCODER_OPTIONS = {"preset": "ultrafast", "crf": "23", "x264-params": "cabac=1:deblock=1"}


class VideoWriter:
    """RGB frames in, one every 1 / `fps` seconds. An odd width or height gains a repeated last column or row."""

    def __init__(self, path: str | os.PathLike[str], fps: float, *, overwrite: bool = False) -> None:
        check_fps(fps)
        self.path = Path(path)
        if self.path.suffix.lower() not in VIDEO_SUFFIXES:
            raise TrackdepthError(f"Cannot write a video named {self.path}. End it in {', '.join(VIDEO_SUFFIXES)}.")
        if self.path.exists() and not overwrite:
            raise TrackdepthError(f"{self.path} already exists. Choose another name, or ask to overwrite it.")
        self._shape: tuple[int, ...] | None = None
        self._is_closed = False
        with self._reporting():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # FFmpeg would read a relative name such as "rtmp:x.mp4" as an address.
            self._container = av.open(str(self.path.absolute()), "w")
            rate = Fraction(fps).limit_denominator(1001)
            self._stream = self._container.add_stream("h264", rate=rate, options=_ENCODER_OPTIONS)
        self._stream.thread_type = "FRAME"  # `write` then returns before its frame is encoded.

    def write(self, rgb: np.ndarray) -> None:
        if self._is_closed:
            raise TrackdepthError(f"The video {self.path} is closed. Start another.")
        if rgb.dtype != np.uint8 or rgb.shape[2:] != (3,) or rgb.shape != (self._shape or rgb.shape):
            raise TrackdepthError(
                f"Got a {rgb.dtype} video frame of shape {rgb.shape}. Give uint8 HxWx3, all one size."
            )
        even = np.pad(rgb, ((0, rgb.shape[0] % 2), (0, rgb.shape[1] % 2), (0, 0)), mode="edge")
        if self._shape is None:
            self._shape = rgb.shape
            self._stream.height, self._stream.width = even.shape[:2]
            self._stream.pix_fmt = "yuv420p"
            self._stream.codec_context.colorspace = _BT601  # Unless told, players take large pictures for BT.709.
        yuv: np.ndarray = cv2.cvtColor(even, cv2.COLOR_RGB2YUV_I420)
        with self._reporting():
            self._container.mux(self._stream.encode(av.VideoFrame.from_ndarray(yuv, format="yuv420p")))

    def close(self) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        with self._reporting(), self._container:
            if self._shape is not None:
                self._container.mux(self._stream.encode(None))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (OSError, av.FFmpegError) as error:
            raise TrackdepthError(f"Cannot write the video {self.path}: {error.strerror}.") from error
