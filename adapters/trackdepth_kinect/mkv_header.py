"""The sections of a Kinect .mkv other than its captures."""

import struct
from collections.abc import Mapping
from importlib.metadata import version
from typing import NamedTuple

from trackdepth_kinect.calibration import FactoryCalibration
from trackdepth_kinect.ebml import element, element_id

EBML_HEADER = element("EBML", DocType="matroska", DocTypeVersion=2, DocTypeReadVersion=2)

# libk4arecord refuses any rate but 5, 15 and 30 fps. It goes by each block's own time all the same.
_DECLARED_PERIOD_NS = 1_000_000_000 // 30
_NANOSECONDS_PER_TICK = 1000
_VIDEO_TRACK = 1
_BITMAP_INFO = struct.Struct("<IIIHH4sI16x")
_WRITER = f"trackdepth {version('trackdepth')}"


class Track(NamedTuple):
    name: str
    size: tuple[int, int]
    fourcc: bytes
    bits_per_pixel: int


def info(duration_us: int) -> bytes:
    return element(
        "Info", TimestampScale=_NANOSECONDS_PER_TICK, Duration=float(duration_us), MuxingApp=_WRITER, WritingApp=_WRITER
    )


def description(calibration: FactoryCalibration, start_us: int) -> dict[str, bytes]:
    """The tracks, which are depth, IR and any colour, with the calibration and the tags."""
    depth_mode, color_mode = calibration.depth_mode, calibration.color_mode
    tracks = [Track(name, depth_mode.size, b"b16g", 16) for name in ("DEPTH", "IR")]
    tags = {"K4A_DEPTH_MODE": depth_mode.name, "K4A_IR_MODE": "ACTIVE", "K4A_START_OFFSET_NS": str(start_us * 1000)}
    if color_mode:
        tracks.append(Track("COLOR", color_mode.size, b"MJPG", 24))
        tags["K4A_COLOR_MODE"] = f"MJPG_{color_mode.name}"
    attached = element(
        "AttachedFile",
        FileName="calibration.json",
        FileMediaType="application/octet-stream",
        FileData=calibration.raw,
        FileUID=1,
    )
    return {
        "Tracks": element("Tracks", *(_track_entry(number, track) for number, track in enumerate(tracks, start=1))),
        "Attachments": element("Attachments", attached),
        "Tags": element("Tags", *(_tag(name, text) for name, text in tags.items())),
    }


def seek_head(positions: Mapping[str, int]) -> bytes:
    seeks = (element("Seek", SeekID=element_id(name), SeekPosition=position) for name, position in positions.items())
    return element("SeekHead", *seeks)


def cue_point(time_us: int, position: int) -> bytes:
    return element("CuePoint", element("CueTrackPositions", CueTrack=1, CueClusterPosition=position), CueTime=time_us)


def _track_entry(number: int, track: Track) -> bytes:
    (width, height), bits = track.size, track.bits_per_pixel
    return element(
        "TrackEntry",
        element("Video", PixelWidth=width, PixelHeight=height),
        TrackNumber=number,
        TrackUID=number,
        TrackType=_VIDEO_TRACK,
        Name=track.name,
        CodecID="V_MS/VFW/FOURCC",
        CodecPrivate=_BITMAP_INFO.pack(
            _BITMAP_INFO.size, width, height, 1, bits, track.fourcc, width * height * bits // 8
        ),
        DefaultDuration=_DECLARED_PERIOD_NS,
    )


def _tag(name: str, text: str) -> bytes:
    return element("Tag", element("Targets"), element("SimpleTag", TagName=name, TagString=text))
