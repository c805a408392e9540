"""Azure Kinect .mkv recordings, read with no SDK."""

import re
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import BinaryIO, NamedTuple

import av
from av.container import InputContainer
from av.stream import AttachmentStream

from trackdepth import ColorFrame, DepthMeasurement, Source, TrackdepthError, TrackdepthWarning
from trackdepth.sources.read_ahead import read_ahead
from trackdepth.sources.source import Frame
from trackdepth.sources.timing import interleave
from trackdepth.sources.video import open_container, track_size
from trackdepth_kinect.calibration import calibration_to_rig
from trackdepth_kinect.images import millimeters_to_frame, mjpg_to_frame
from trackdepth_kinect.modes import COLOR_MODES, DEPTH_MODES, mode_of_size

_ELEMENT_ID_BYTES = 4


class _Undecoded(NamedTuple):
    timestamp: float
    decode: Callable[[], Frame | None]


class KinectRecording(Source):
    """Timestamps are the device's clock. A file that was cut gives what it holds, and warns."""

    def __init__(self, path: Path, *, depth_delay: float = 0.0, depth_only: bool = False) -> None:
        self.path = path
        self._depth_delay = depth_delay
        with open_container(path) as container:
            tracks = _tracks(container)
            if "DEPTH" not in tracks:
                raise TrackdepthError(
                    f"{path} has no depth track. Record with a depth mode other than OFF or PASSIVE_IR, "
                    f"or open it for its colour alone as video:{path}."
                )
            sizes = {title: track_size(tracks[title], path) for title in tracks.keys() & {"COLOR", "DEPTH", "IR"}}
            start_ns = container.metadata.get("K4A_START_OFFSET_NS", "0")
        if not re.fullmatch(r"[0-9]{1,20}", start_ns) or sizes.get("IR", sizes["DEPTH"]) != sizes["DEPTH"]:
            raise TrackdepthError(f"{path} has a damaged header. Copy or record it again.")
        self._start_s = int(start_ns) / 1e9
        depth_mode = mode_of_size(sizes["DEPTH"], DEPTH_MODES)
        color_mode = mode_of_size(sizes["COLOR"], COLOR_MODES) if "COLOR" in sizes else None
        self.rig = calibration_to_rig(attached_calibration(path), depth_mode, color_mode, str(path))
        self.color_count = None if color_mode and not depth_only else 0
        self.is_truncated = _is_truncated(path)
        if self.is_truncated:
            message = f"{path} was cut short (truncated). Only the frames before the cut are read."
            warnings.warn(message, TrackdepthWarning, stacklevel=3)

    def __iter__(self) -> Iterator[Frame]:
        with closing(self._colors()) as colors, closing(self._depths()) as depths:
            images = interleave(() if self.color_count == 0 else colors, depths, self._depth_delay)
            yield from filter(None, read_ahead(lambda image: image.decode(), images))

    def _colors(self) -> Generator[_Undecoded, None, None]:
        for timestamp, _, packet in self._packets("COLOR"):
            track = packet.stream
            if track.codec_context.name == "mjpeg":
                yield _Undecoded(
                    timestamp, partial(mjpg_to_frame, bytes(packet), timestamp, (track.width, track.height))
                )
            elif picture := self._picture(packet):
                yield _Undecoded(timestamp, partial(_picture_to_color, picture, timestamp))

    def _depths(self) -> Generator[_Undecoded, None, None]:
        for timestamp, capture in groupby(self._packets("DEPTH", "IR"), key=lambda item: item[0]):
            pictures = {title: self._picture(packet) for _, title, packet in capture}
            if depth := pictures.get("DEPTH"):
                yield _Undecoded(timestamp, partial(_pictures_to_depth, depth, pictures.get("IR"), timestamp))

    def _packets(self, *titles: str) -> Iterator[tuple[float, str, av.Packet]]:
        with open_container(self.path) as container:
            tracks = {track.index: title for title, track in _tracks(container).items() if title in titles}
            try:
                for packet in container.demux(*tracks) if tracks else ():
                    if packet.size and packet.pts is not None:
                        timestamp = round(self._start_s + float(packet.pts * packet.time_base), 6)
                        yield timestamp, tracks[packet.stream.index], packet
            except av.FFmpegError as error:
                if not self.is_truncated:
                    raise TrackdepthError(f"{self.path} is damaged ({error.strerror}). Copy it again.") from error

    def _picture(self, packet: av.Packet) -> av.VideoFrame | None:
        try:
            return next(iter(packet.decode()), None)
        except av.FFmpegError:
            warnings.warn(f"Damaged images in {self.path} were skipped.", TrackdepthWarning, stacklevel=1)
            return None


def attached_calibration(path: Path) -> bytes:
    with open_container(path) as container:
        for stream in container.streams:
            if isinstance(stream, AttachmentStream) and stream.name == "calibration.json":
                return stream.data
    raise TrackdepthError(f"{path} has no calibration attached. Use the file as the Kinect's recorder wrote it.")


def _tracks(container: InputContainer) -> dict[str, av.VideoStream]:
    return {track.metadata.get("title", ""): track for track in container.streams.video if track.codec_context}


def _picture_to_color(picture: av.VideoFrame, timestamp: float) -> ColorFrame:
    return ColorFrame(picture.to_ndarray(format="rgb24"), timestamp)


def _pictures_to_depth(depth: av.VideoFrame, ir: av.VideoFrame | None, timestamp: float) -> DepthMeasurement:
    for picture in filter(None, (depth, ir)):
        if not picture.format.name.startswith("gray16"):
            raise TrackdepthError(f"Depth or IR is {picture.format.name}, not 16-bit. Use the file as it was recorded.")
    return millimeters_to_frame(depth.to_ndarray(), timestamp, ir.to_ndarray() if ir else None)


def _is_truncated(path: Path) -> bool:
    """A finished Matroska file is a header and a segment, each led by its size. FFmpeg passes over a mismatch."""
    file_size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(min(_element_end(file), file_size))
        return _element_end(file) != file_size


def _element_end(file: BinaryIO) -> int:
    lead = int.from_bytes(file.read(_ELEMENT_ID_BYTES + 1)[_ELEMENT_ID_BYTES:])
    more_bytes = 8 - lead.bit_length()  # The first set bit marks how long the number is.
    size = int.from_bytes(bytes([lead & 0x7F >> more_bytes]) + file.read(more_bytes))
    return file.tell() + size
