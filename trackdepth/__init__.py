"""A depth frame for every colour frame."""

from trackdepth.body.avatar import Avatar, AvatarPose
from trackdepth.body.body import Body, JointState
from trackdepth.body.floor import Floor, find_floor
from trackdepth.body.lifting import lift_points
from trackdepth.body.tracker import Tracker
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
    "Avatar",
    "AvatarPose",
    "Body",
    "Camera",
    "ClockAligner",
    "ClockOffset",
    "ColorFrame",
    "DepthEngine",
    "DepthFrame",
    "DepthMeasurement",
    "Floor",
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
    "Tracker",
    "find_clock_offset",
    "find_floor",
    "lift_points",
    "open_source",
    "super_resolve",
]
