"""From the Kinect's factory calibration to a Rig."""

import json
import os
from pathlib import Path
from reprlib import repr as brief
from typing import Any, NamedTuple

import numpy as np

from trackdepth import Camera, Rig, TrackdepthError
from trackdepth_kinect.modes import (
    COLOR_MODES,
    DEFAULT_COLOR_RESOLUTION,
    DEFAULT_DEPTH_MODE,
    DEPTH_MODES,
    Mode,
    mode_named,
    mode_of_size,
)

_MAX_CALIBRATION_BYTES = 2**18
_DEPTH_LOCATION = "CALIBRATION_CameraLocationD0"
_COLOR_LOCATION = "CALIBRATION_CameraLocationPV0"
_LENS_MODEL = "CALIBRATION_LensDistortionModelBrownConrady"
_SAME_CAMERA_TOLERANCE = 1e-4  # allows a rig file with rounded numbers
_HOW_TO_GET_A_RIG = (
    "Use a Kinect as the depth source, with its own rig or one that `trackdepth calibrate` made from it; "
    "read_calibration(path) gives the rig of a .mkv or a calibration.json."
)


class FactoryCalibration(NamedTuple):
    raw: bytes
    depth_mode: Mode
    color_mode: Mode | None  # None where the colour comes from another camera


def read_calibration(
    path: str | os.PathLike[str], depth_mode: str = DEFAULT_DEPTH_MODE, color_resolution: str = DEFAULT_COLOR_RESOLUTION
) -> Rig:
    """The rig for these modes, from a Kinect's calibration JSON or from any .mkv that it recorded."""
    depth, color = mode_named(depth_mode, DEPTH_MODES), mode_named(color_resolution, COLOR_MODES)
    path = Path(path)
    if path.suffix.lower() == ".mkv":
        from trackdepth_kinect.recording import attached_calibration  # FFmpeg is slow to load.

        raw = attached_calibration(path)
    else:
        try:
            with path.open("rb") as file:
                raw = file.read(_MAX_CALIBRATION_BYTES + 1)
        except OSError as error:
            raise TrackdepthError(f"Cannot read the calibration {path}: {error.strerror}.") from error
    return calibration_to_rig(raw, depth, color, str(path))


def calibration_to_rig(raw: bytes, depth_mode: Mode, color_mode: Mode | None, origin: str) -> Rig:
    """With the colour camera off, the rig is the depth camera alone."""
    try:
        if len(raw) > _MAX_CALIBRATION_BYTES:
            raise ValueError(f"it is over {_MAX_CALIBRATION_BYTES // 1024} kB")
        text = raw.decode("utf-8-sig").partition("\0")[0]
        cameras = {camera["Location"]: camera for camera in json.loads(text)["CalibrationInformation"]["Cameras"]}
        depth = _camera(cameras[_DEPTH_LOCATION]["Intrinsics"], depth_mode)
        if color_mode is None:
            return Rig(depth, depth, raw_calibration=text)
        color = _camera(cameras[_COLOR_LOCATION]["Intrinsics"], color_mode)
        return Rig(color, depth, _transform(cameras[_COLOR_LOCATION]["Rt"]), text)
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError, TrackdepthError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise TrackdepthError(
            f"{origin} does not hold a Kinect's calibration ({cause}). Give its calibration.json, or one of its .mkv."
        ) from error


def checked_rig(rig: Rig | None) -> Rig:
    """Refuses a rig whose depth camera has none of the Kinect's sizes."""
    if not isinstance(rig, Rig):
        raise TrackdepthError(f"Got {brief(rig)} where a Kinect's rig is needed. {_HOW_TO_GET_A_RIG}")
    if all(mode.size != rig.depth.size for mode in DEPTH_MODES):
        raise TrackdepthError(
            f"The rig is not a Kinect's: no depth mode is {rig.depth.width}x{rig.depth.height}. {_HOW_TO_GET_A_RIG}"
        )
    return rig


def factory_calibration(rig: Rig) -> FactoryCalibration:
    """Microsoft's software knows a camera by its factory calibration alone, so the rig must agree with that."""
    depth_mode = mode_of_size(checked_rig(rig).depth.size, DEPTH_MODES)
    if rig.raw_calibration is None:
        raise TrackdepthError(f"The rig is not a Kinect's: it has no factory calibration. {_HOW_TO_GET_A_RIG}")
    raw = rig.raw_calibration.encode()
    color_mode = next((mode for mode in COLOR_MODES if mode.size == rig.color.size), None)
    factory = calibration_to_rig(raw, depth_mode, color_mode, "The rig")
    if not _is_same_camera(rig.depth, factory.depth):
        raise TrackdepthError(f"The rig's depth camera is not that of its factory calibration. {_HOW_TO_GET_A_RIG}")
    return FactoryCalibration(raw, depth_mode, color_mode if _is_same_camera(rig.color, factory.color) else None)


def _is_same_camera(one: Camera, other: Camera) -> bool:
    ours, theirs = ([*camera.size, *camera.matrix.ravel(), *camera.coefficients] for camera in (one, other))
    return np.allclose(ours, theirs, rtol=_SAME_CAMERA_TOLERANCE, atol=_SAME_CAMERA_TOLERANCE)


def _camera(intrinsics: dict[str, Any], mode: Mode) -> Camera:
    if intrinsics["ModelType"] != _LENS_MODEL:
        raise ValueError(f"its lens model is {intrinsics['ModelType']}, not Brown-Conrady")
    cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = map(float, intrinsics["ModelParameters"][:14])
    width, height = mode.uncropped_size
    left, top = mode.crop_origin
    # The factory's numbers are fractions of the sensor from its corner; ours are pixels from the first one's centre.
    return Camera(
        *mode.size,
        fx=fx * width,
        fy=fy * height,
        cx=cx * width - left - 0.5,
        cy=cy * height - top - 0.5,
        distortion=(k1, k2, p1, p2, k3, k4, k5, k6),
    )


def _transform(pose: dict[str, Any]) -> np.ndarray:
    transform = np.eye(4)
    transform[:3, :3] = np.reshape(pose["Rotation"], (3, 3))
    transform[:3, 3] = np.reshape(pose["Translation"], 3)
    return transform
