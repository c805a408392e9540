"""Writing a .mkv that Microsoft's own tools open, at any rate and with no SDK."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from trackdepth import ColorFrame, Rig, TrackdepthError
from trackdepth.geometry.camera import check_image_fits
from trackdepth.inputs import checked_color, checked_time
from trackdepth.sources.images import DecodedColorFrame
from trackdepth_kinect import mkv_header
from trackdepth_kinect.calibration import factory_calibration
from trackdepth_kinect.ebml import element, head, void
from trackdepth_kinect.synthesis import KinectCapture

_LATEST_START_US = 2**32 - 1  # libk4arecord keeps the start in 32 bits. The blocks' own times hold the rest.
_LATEST_TIME_S = 9e9  # and times in 63 bits of nanoseconds
_CUE_INTERVAL_US = 250_000
_JPEG_QUALITY = 90
_KEYFRAME = 0x80
_SEGMENT_AT = len(mkv_header.EBML_HEADER)
_CONTENT_AT = _SEGMENT_AT + len(head("Segment", 0))  # Positions in the file's indexes count from here.
_INDEX_ROOM = 512  # bytes, for the SeekHead


class _Written(NamedTuple):
    """What is wholly in the file. It is replaced in one step, so Ctrl+C cannot leave it half updated."""

    captures: int = 0
    size: int = 0
    last_us: int = -1


class KinectWriter:
    """A context manager. The file is playable after every `write`, however the program then ends.

    It has a colour track if `color` is left on and the rig's colour camera is the Kinect's own; see `has_color`.
    """

    def __init__(self, path: str | os.PathLike[str], rig: Rig, *, color: bool = True, overwrite: bool = False) -> None:
        calibration = factory_calibration(rig)
        self._calibration = calibration if color else calibration._replace(color_mode=None)
        self.path, self._rig = Path(path), rig
        self.has_color = self._calibration.color_mode is not None
        if self.path.suffix.lower() != ".mkv":
            raise TrackdepthError(f"Cannot write a Kinect recording named {self.path}. End it in .mkv.")
        if self.path.exists() and not overwrite:
            raise TrackdepthError(f"{self.path} already exists. Choose another name, or ask to overwrite it.")
        self._written, self._start_us = _Written(), 0
        self._positions: dict[str, int] = {}
        self._cues: list[tuple[int, int]] = []
        with self._reporting():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("wb" if overwrite else "xb", buffering=0)

    @property
    def capture_count(self) -> int:
        return self._written.captures

    def write(self, capture: KinectCapture, color: ColorFrame | None = None) -> None:
        """`color` is needed if `has_color`. A source's own frame that came from a JPEG is copied, not encoded again."""
        time_us, images = self._checked_time(capture.timestamp), self._encoded(capture, color)
        with self._reporting():
            count, size = self.capture_count, self._written.size or self._begin(time_us)
            ticks = time_us - self._start_us
            end = self._append_cluster(size, ticks, images)
            self._written = _Written(count + 1, end, time_us)
            self._seal(end)
        if not self._cues or ticks >= self._cues[-1][0] + _CUE_INTERVAL_US:
            self._cues.append((ticks, size - _CONTENT_AT))

    def close(self) -> None:
        """Add the index that makes seeking quick. A file with no captures is removed, since nothing can open it."""
        if self._file.closed:
            return
        with self._reporting():
            with self._file:
                self._file.truncate(size := self._written.size)
                if self._cues:
                    self._seal(size)
                    self._seal(
                        self._write_at(size, element("Cues", *(mkv_header.cue_point(*cue) for cue in self._cues)))
                    )
                    self._write_index(self._positions | {"Cues": size - _CONTENT_AT})
            if not self.capture_count:
                self.path.unlink()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _checked_time(self, timestamp: float) -> int:
        if self._file.closed:
            raise TrackdepthError(f"The recording {self.path} is closed. Start another.")
        if not 0 <= checked_time(timestamp) < _LATEST_TIME_S:
            raise TrackdepthError(
                f"Got the time {timestamp}. A Kinect recording holds 0 to {_LATEST_TIME_S:g} seconds."
            )
        if (time_us := round(float(timestamp) * 1e6)) <= self._written.last_us:
            raise TrackdepthError(
                f"Got the time {timestamp} after {self._written.last_us / 1e6}. Times must rise by a microsecond."
            )
        return time_us

    def _encoded(self, capture: KinectCapture, color: ColorFrame | None) -> list[bytes]:
        images = []
        for kind, image in (("depth", capture.depth_mm), ("IR", capture.ir)):
            check_image_fits(image, self._rig.depth, kind)
            if image.dtype != np.uint16:
                raise TrackdepthError(f"Got {image.dtype} {kind}. Give uint16, as synthesize_capture makes it.")
            images.append(image.astype(">u2").tobytes())
        if not self.has_color:
            return images
        # Above 60 fps, Microsoft's reader would pair a capture that lacked its colour with the next one's.
        if not isinstance(color, ColorFrame):
            raise TrackdepthError(
                "This recording has colour. Give every capture its ColorFrame, or open with color=False."
            )
        check_image_fits(color.rgb, self._rig.color, "colour")
        return [*images, _jpeg(color)]

    def _begin(self, time_us: int) -> int:
        self._start_us = min(time_us, _LATEST_START_US)
        end = _CONTENT_AT + _INDEX_ROOM
        sections = {"Info": mkv_header.info(0)} | mkv_header.description(self._calibration, self._start_us)
        self._write_at(0, mkv_header.EBML_HEADER)
        for name, section in sections.items():
            self._positions[name], end = end - _CONTENT_AT, self._write_at(end, section)
        self._write_index(self._positions)
        return end

    def _append_cluster(self, at: int, ticks: int, images: list[bytes]) -> int:
        """libk4arecord plays half a cluster as a capture with no IR, so it passes for padding until it is whole."""
        parts = [element("Timestamp", ticks.to_bytes(8))]
        for track, image in enumerate(images, start=1):
            lead = bytes([0x80 | track, 0, 0, _KEYFRAME])  # The zeros are its time within the cluster.
            parts += [head("SimpleBlock", len(lead) + len(image)) + lead, image]
        size = sum(map(len, parts))
        cluster_head = head("Cluster", size)
        self._write_at(at, head("Void", len(cluster_head) + size - len(head("Void", 0))))
        end = self._write_at(at + len(cluster_head), *parts)
        self._write_at(at, cluster_head)
        return end

    def _seal(self, size: int) -> None:
        self._write_at(_SEGMENT_AT, head("Segment", size - _CONTENT_AT))
        self._write_at(
            _CONTENT_AT + self._positions["Info"], mkv_header.info(self._written.last_us - self._start_us + 1)
        )

    def _write_index(self, positions: dict[str, int]) -> None:
        index = mkv_header.seek_head(positions)
        self._write_at(_CONTENT_AT, index + void(_INDEX_ROOM - len(index)))

    def _write_at(self, position: int, *parts: bytes) -> int:
        self._file.seek(position)
        for part in parts:
            left = memoryview(part)
            while left:  # A disk that is filling up takes less than it is given, and fails the next time.
                left = left[self._file.write(left) :]
        return self._file.tell()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            kept = f" It holds the first {self.capture_count} captures." if self.capture_count else ""
            raise TrackdepthError(f"Cannot write {self.path}: {error.strerror}.{kept}") from error


def _jpeg(color: ColorFrame) -> bytes:
    if isinstance(color, DecodedColorFrame) and color.suffix == ".jpg" and color.is_unchanged:
        return color.encoded
    encoded = io.BytesIO()
    Image.fromarray(checked_color(color.rgb)).save(encoded, "JPEG", quality=_JPEG_QUALITY, subsampling="4:2:2")
    return encoded.getvalue()
