"""What flows through trackdepth: colour frames and depth measurements in, depth frames out."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from trackdepth.errors import TrackdepthError
from trackdepth.geometry.camera import Camera, depth_to_points
from trackdepth.inputs import checked_color, checked_depth, checked_time
from trackdepth.motion.snapshot import Motion
from trackdepth.motion.view import Grid, has_shape_of


@dataclass(frozen=True, eq=False)
class ColorFrame:
    """An HxWx3 uint8 RGB image and its capture time in seconds."""

    rgb: np.ndarray
    timestamp: float


@dataclass(frozen=True, eq=False)
class DepthMeasurement:
    """HxW float32 metres in the depth camera's own geometry, 0 for no reading, and its capture time in seconds."""

    depth: np.ndarray
    timestamp: float
    ir: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class DepthFrame:
    """The depth at the instant of one colour frame, in the colour camera's geometry."""

    depth: np.ndarray  # float32 metres, 0 where nothing is known
    confidence: np.ndarray  # float32, 0 to 1: how likely each pixel of `depth` is to be right
    color: np.ndarray
    timestamp: float
    camera: Camera | None  # describes `depth`; None when the engine has no rig
    measurement: DepthMeasurement  # read-only, because several frames share it
    motion: Motion
    measured_depth: np.ndarray  # `measurement` registered onto the pixels of `depth`, holes and all; shared likewise

    @classmethod
    def from_rgbd(
        cls, rgb: ArrayLike, depth_m: ArrayLike, timestamp: float, camera: Camera | None = None
    ) -> DepthFrame:
        """A frame from depth that is already registered to its colour. It knows of no motion."""
        color, depth, timestamp = checked_color(rgb), checked_depth(depth_m), checked_time(timestamp)
        color_size, size = (color.shape[1], color.shape[0]), (depth.shape[1], depth.shape[0])
        if not has_shape_of(size, color_size) or (camera is not None and camera.size not in (color_size, size)):
            raise TrackdepthError(
                f"Got colour of size {color_size}, depth of size {size} and a camera of size"
                f" {camera and camera.size}; depth must be registered to the colour, and the camera describe either."
            )
        return cls(
            depth=depth.copy(),
            confidence=(depth > 0).astype(np.float32),
            color=color,
            timestamp=timestamp,
            camera=camera and camera.resized(*size),
            measurement=DepthMeasurement(depth, timestamp),
            motion=Motion(Grid(*size), color_size, timestamp, steps=()),
            measured_depth=depth,
        )

    @property
    def depth_age(self) -> float:
        """Seconds from the capture of the depth behind this frame to the capture of its colour."""
        return self.timestamp - self.measurement.timestamp

    def point_cloud(self) -> np.ndarray:
        """HxWx3 float32 metres in the colour camera's axes, NaN where there is no depth."""
        if self.camera is None:
            raise TrackdepthError("This frame has no intrinsics; give the engine a rig, such as Rig.aligned(camera).")
        return depth_to_points(self.depth, self.camera)
