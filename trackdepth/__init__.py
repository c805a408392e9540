"""A depth frame for every colour frame."""

from trackdepth.errors import TrackdepthError
from trackdepth.frames import ColorFrame, DepthMeasurement
from trackdepth.geometry.camera import Camera
from trackdepth.geometry.rig import Rig
from trackdepth.sources.opening import open_source
from trackdepth.sources.recorder import Recorder
from trackdepth.sources.source import FrameSource, Source

__all__ = [
    "Camera",
    "ColorFrame",
    "DepthMeasurement",
    "FrameSource",
    "Recorder",
    "Rig",
    "Source",
    "TrackdepthError",
    "open_source",
]
