"""A depth frame for every colour frame."""

from trackdepth.errors import TrackdepthError
from trackdepth.frames import ColorFrame, DepthMeasurement
from trackdepth.geometry.camera import Camera
from trackdepth.geometry.rig import Rig

__all__ = [
    "Camera",
    "ColorFrame",
    "DepthMeasurement",
    "Rig",
    "TrackdepthError",
]
