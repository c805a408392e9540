"""Writing frames to a folder that replays as they arrived."""

import os
from collections import Counter, deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Literal, NamedTuple, Self, get_args

import cv2
import numpy as np

from trackdepth.errors import TrackdepthError
from trackdepth.frames import ColorFrame, DepthMeasurement
from trackdepth.geometry.camera import check_image_fits
from trackdepth.geometry.rig import Rig
from trackdepth.inputs import checked_color, checked_depth, checked_time
from trackdepth.sources.camera_file import check_depth_units, write_camera_file
from trackdepth.sources.images import DecodedColorFrame, meters_to_units
from trackdepth.sources.png import encode_png
from trackdepth.sources.read_ahead import CODING_THREADS
from trackdepth.sources.source import MILLIMETERS_PER_METER, Frame

ColorFormat = Literal["png", "jpg"]

_MAX_PENDING_FRAMES = 24
_JPEG_OPTIONS = [cv2.IMWRITE_JPEG_QUALITY, 95]


class _Image(NamedTuple):
    stream: str
    filename: str
    content: np.ndarray | bytes

    def encoded(self) -> bytes:
        if isinstance(self.content, bytes):
            return self.content
        if self.filename.endswith(".png"):
            return encode_png(self.content)
        return cv2.imencode(".jpg", cv2.cvtColor(self.content, cv2.COLOR_RGB2BGR), _JPEG_OPTIONS)[1].tobytes()


class Recorder:
    """Writes a TUM-style folder, which must be new or empty. Encoding runs on worker threads.

    An image is listed only once it is whole, so the folder opens even after a kill or a full disk.
    Depth is rounded to 1 / `depth_units_per_meter`. Colour that came from a JPEG or PNG is copied as it is; other
    colour is stored exactly as "png", or smaller and sooner as "jpg".
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        rig: Rig | None = None,
        *,
        depth_units_per_meter: float = MILLIMETERS_PER_METER,
        color_format: ColorFormat = "png",
    ) -> None:
        check_depth_units(depth_units_per_meter)
        if color_format not in get_args(ColorFormat):
            raise TrackdepthError(f"The colour format is {color_format!r}. Choose 'png' or 'jpg'.")
        self.folder = Path(folder)
        self._rig = rig
        self._units_per_meter = depth_units_per_meter
        self._color_suffix = f".{color_format}"
        self._counts: Counter[str] = Counter()
        self._pending: deque[Future[None]] = deque()
        self._is_closed = False
        self._create_folder()
        self._pool = ThreadPoolExecutor(CODING_THREADS, thread_name_prefix="trackdepth-record")

    @property
    def color_count(self) -> int:
        return self._counts["rgb"]

    @property
    def depth_count(self) -> int:
        return self._counts["depth"]

    def write(self, frame: Frame) -> None:
        """Queue a frame, waiting only if the disk is behind. The caller may then reuse the frame's arrays."""
        if self._is_closed:
            raise TrackdepthError(f"The recorder for {self.folder} is closed. Start another, in a new folder.")
        if not isinstance(frame, Frame):
            raise TrackdepthError(f"Got a {type(frame).__name__} to record. Give a ColorFrame or a DepthMeasurement.")
        timestamp = checked_time(frame.timestamp)
        while self._pending and (self._pending[0].done() or len(self._pending) >= _MAX_PENDING_FRAMES):
            self._pending[0].result()
            self._pending.popleft()
        images = [self._color_image(frame)] if isinstance(frame, ColorFrame) else self._depth_images(frame)
        previous = self._pending[-1] if self._pending else None
        self._pending.append(self._pool.submit(self._store, images, timestamp, previous))
        self._counts[images[-1].stream] += 1

    def close(self) -> None:
        """Finish writing, and raise if anything could not be written."""
        self._is_closed = True
        self._pool.shutdown()
        if self._pending:
            last = self._pending[-1]
            self._pending.clear()
            last.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _create_folder(self) -> None:
        try:
            if self.folder.exists() and (not self.folder.is_dir() or any(self.folder.iterdir())):
                raise TrackdepthError(f"{self.folder} already exists. Choose another name, or move it away.")
            self.folder.mkdir(parents=True, exist_ok=True)
            write_camera_file(self.folder / "camera.json", self._rig, self._units_per_meter)
            for stream in ("rgb", "depth"):
                self._append(f"{stream}.txt", "# timestamp filename")
        except OSError as error:
            raise TrackdepthError(f"Cannot record to {self.folder}: {error.strerror}.") from error

    def _color_image(self, frame: ColorFrame) -> _Image:
        rgb = checked_color(frame.rgb)
        if self._rig:
            check_image_fits(rgb, self._rig.color, "colour")
        stem = f"rgb/{self.color_count:06d}"
        if isinstance(frame, DecodedColorFrame) and frame.is_unchanged:
            return _Image("rgb", stem + frame.suffix, frame.encoded)
        return _Image("rgb", stem + self._color_suffix, rgb)

    def _depth_images(self, frame: DepthMeasurement) -> list[_Image]:
        depth = checked_depth(frame.depth)
        if self._rig and not self._rig.is_aligned:
            check_image_fits(depth, self._rig.depth, "depth")
        name = f"{self.depth_count:06d}.png"
        images = [_Image("depth", f"depth/{name}", meters_to_units(depth, self._units_per_meter))]
        if frame.ir is not None:
            ir = np.array(frame.ir, order="C")
            if ir.dtype not in (np.uint8, np.uint16) or ir.shape != depth.shape:
                raise TrackdepthError(f"Got IR of shape {ir.shape} and type {ir.dtype}. Give uint16 of depth's shape.")
            images.insert(0, _Image("ir", f"ir/{name}", ir))
        return images

    def _store(self, images: list[_Image], timestamp: float, previous: Future[None] | None) -> None:
        try:
            for image in images:
                (self.folder / image.stream).mkdir(exist_ok=True)
                (self.folder / image.filename).write_bytes(image.encoded())
            if previous is not None:
                previous.result()  # Keeps the lists in order, and ends them at the first failure.
            # The line in rgb.txt or depth.txt comes last: it is what makes the frame part of the recording.
            self._append("arrival.txt", images[-1].filename)
            for image in images:
                self._append(
                    f"{image.stream}.txt", f"{np.format_float_positional(timestamp, min_digits=6)} {image.filename}"
                )
        except OSError as error:
            raise TrackdepthError(
                f"Cannot write to {self.folder}: {error.strerror}. The frames written before this still open."
            ) from error

    def _append(self, name: str, line: str) -> None:
        with (self.folder / name).open("a", encoding="utf-8", newline="\n") as file:
            file.write(line + "\n")
