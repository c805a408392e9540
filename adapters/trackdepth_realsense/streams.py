"""A RealSense device's streams, live or recorded: which there are, and the rig that they make."""

from typing import NamedTuple

import numpy as np

from trackdepth import Camera, Rig, TrackdepthError
from trackdepth_realsense.images import COLOR_FORMATS, IR_FORMATS
from trackdepth_realsense.sdk import rs

# The SDK projects with all of these as OpenCV does, but for a tangential term far below a pixel.
_LENS_MODELS = (
    rs.distortion.none,
    rs.distortion.brown_conrady,
    rs.distortion.modified_brown_conrady,
    rs.distortion.inverse_brown_conrady,
)
_FORMATS = {rs.stream.color: COLOR_FORMATS, rs.stream.depth: (rs.format.z16,), rs.stream.infrared: IR_FORMATS}
_RIGHT_IMAGER = 2  # Depth is in the left one's geometry.


class Stream(NamedTuple):
    sensor_index: int
    sensor: rs.sensor
    profile: rs.video_stream_profile

    @property
    def size(self) -> tuple[int, int]:
        return self.profile.width(), self.profile.height()

    @property
    def fps(self) -> int:
        return self.profile.fps()


def streams_of(device: rs.device, kind: rs.stream) -> list[Stream]:
    """Every readable mode of this kind."""
    return [
        Stream(index, sensor, profile.as_video_stream_profile())
        for index, sensor in enumerate(device.query_sensors())
        for profile in sensor.get_stream_profiles()
        if profile.stream_type() == kind
        and profile.format() in _FORMATS[kind]
        and profile.stream_index() != _RIGHT_IMAGER
    ]


def ir_stream_for(device: rs.device, depth: Stream) -> Stream | None:
    """The infrared stream that matches this depth stream pixel for pixel, if there is one."""
    matching = (ir for ir in streams_of(device, rs.stream.infrared) if (ir.size, ir.fps) == (depth.size, depth.fps))
    return min(matching, key=lambda ir: IR_FORMATS.index(ir.profile.format()), default=None)


def streams_to_rig(color: Stream | None, depth: Stream) -> Rig:
    if color is None:
        return Rig.aligned(_camera(depth))
    extrinsics = depth.profile.get_extrinsics_to(color.profile)
    depth_to_color = np.eye(4)
    depth_to_color[:3, :3] = np.reshape(extrinsics.rotation, (3, 3), order="F")
    depth_to_color[:3, 3] = extrinsics.translation
    return Rig(_camera(color), _camera(depth), depth_to_color)


def units_per_meter(depth: Stream) -> float:
    meters_per_unit = depth.sensor.get_option(rs.option.depth_units)
    if not meters_per_unit > 0:
        raise TrackdepthError(f"The RealSense states a depth unit of {meters_per_unit} m. Set its Depth Units option.")
    return float(f"{1 / meters_per_unit:.6g}")  # The SDK holds 0.001 as a float32.


def _camera(stream: Stream) -> Camera:
    lens = stream.profile.get_intrinsics()
    if lens.model not in _LENS_MODELS:
        raise TrackdepthError(f"The RealSense's lens model is {lens.model.name}. Only Brown-Conrady lenses are read.")
    distortion = () if lens.model == rs.distortion.none else tuple(lens.coeffs)
    return Camera(lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy, distortion)
