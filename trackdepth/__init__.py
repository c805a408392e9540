"""A depth frame for every colour frame."""

from trackdepth.body.body import Body, JointState
from trackdepth.engine.engine import DepthEngine
from trackdepth.engine.handover import LiveStats
from trackdepth.engine.live import Live
from trackdepth.errors import TrackdepthError, TrackdepthWarning
from trackdepth.frames import ColorFrame, DepthFrame, DepthMeasurement
from trackdepth.geometry.camera import Camera
from trackdepth.geometry.clocks import ClockAligner, ClockOffset, find_clock_offset
from trackdepth.geometry.registration import Registration
from trackdepth.geometry.rig import Rig
from trackdepth.motion.snapshot import Motion
from trackdepth.sources.opening import open_source
from trackdepth.sources.recorder import Recorder
from trackdepth.sources.source import FrameSource, Source
from trackdepth.superres import super_resolve

__all__ = [
    "Body",
    "Camera",
    "ClockAligner",
    "ClockOffset",
    "ColorFrame",
    "DepthEngine",
    "DepthFrame",
    "DepthMeasurement",
    "FrameSource",
    "JointState",
    "Live",
    "LiveStats",
    "Motion",
    "Recorder",
    "Registration",
    "Rig",
    "Source",
    "TrackdepthError",
    "TrackdepthWarning",
    "find_clock_offset",
    "open_source",
    "super_resolve",
]
