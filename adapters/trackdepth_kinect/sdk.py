"""Finding Microsoft's Body Tracking SDK, and the part of its C interface that is used (k4abt 1.1, k4a 1.4)."""

import ctypes
import os
import sys
from ctypes import POINTER, c_char_p, c_float, c_int, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any, NamedTuple

from trackdepth import TrackdepthError

SDK_VARIABLE = "TRACKDEPTH_K4ABT"
JOINT_COUNT = 32
SUCCEEDED, FAILED, TIMED_OUT = range(3)
DEPTH16, IR16 = 4, 5
Calibration = c_float * 258  # k4a_calibration_t, 1032 bytes, which only the libraries read


class Configuration(ctypes.Structure):
    _fields_ = (("orientation", c_int), ("processing_mode", c_int), ("gpu_id", c_int32), ("model_path", c_char_p))


class Joint(ctypes.Structure):
    _fields_ = (("position_mm", c_float * 3), ("orientation_wxyz", c_float * 4), ("confidence", c_int))


Joints = Joint * JOINT_COUNT

# Each function's result, and then its arguments.
_K4A: dict[str, tuple[Any, ...]] = {
    "k4a_calibration_get_from_raw": (c_int, c_char_p, c_size_t, c_int, c_int, POINTER(Calibration)),
    "k4a_capture_create": (c_int, POINTER(c_void_p)),
    "k4a_capture_set_depth_image": (None, c_void_p, c_void_p),
    "k4a_capture_set_ir_image": (None, c_void_p, c_void_p),
    "k4a_capture_release": (None, c_void_p),
    "k4a_image_create": (c_int, c_int, c_int, c_int, c_int, POINTER(c_void_p)),
    "k4a_image_get_buffer": (c_void_p, c_void_p),
    "k4a_image_set_device_timestamp_usec": (None, c_void_p, c_uint64),
    "k4a_image_release": (None, c_void_p),
}
_K4ABT: dict[str, tuple[Any, ...]] = {
    "k4abt_tracker_create": (c_int, POINTER(Calibration), Configuration, POINTER(c_void_p)),
    "k4abt_tracker_set_temporal_smoothing": (None, c_void_p, c_float),
    "k4abt_tracker_enqueue_capture": (c_int, c_void_p, c_void_p, c_int32),
    "k4abt_tracker_pop_result": (c_int, c_void_p, POINTER(c_void_p), c_int32),
    "k4abt_tracker_shutdown": (None, c_void_p),
    "k4abt_tracker_destroy": (None, c_void_p),
    "k4abt_frame_get_num_bodies": (c_uint32, c_void_p),
    "k4abt_frame_get_body_skeleton": (c_int, c_void_p, c_uint32, POINTER(Joints)),
    "k4abt_frame_get_body_id": (c_uint32, c_void_p, c_uint32),
    "k4abt_frame_get_device_timestamp_usec": (c_uint64, c_void_p),
    "k4abt_frame_release": (None, c_void_p),
}


class Sdk(NamedTuple):
    k4a: ctypes.CDLL
    k4abt: ctypes.CDLL
    folder: Path | None


def load_sdk(folder: str | os.PathLike[str] | None = None) -> Sdk:
    """From `folder`, or that in TRACKDEPTH_K4ABT, or where Microsoft's installer puts it."""
    chosen = folder or os.environ.get(SDK_VARIABLE)
    if not chosen and sys.platform == "win32":
        chosen = Path(os.environ.get("PROGRAMFILES", "C:/Program Files"), "Azure Kinect Body Tracking SDK", "tools")
    place = Path(chosen).expanduser().absolute() if chosen else None
    # libk4a goes first, so that the tracker binds to the same copy that makes its captures.
    k4a = _load(("k4a.dll", "libk4a.so.1.4", "libk4a.so"), place, _K4A)
    return Sdk(k4a, _load(("k4abt.dll", "libk4abt.so.1.1", "libk4abt.so"), place, _K4ABT), place)


def _load(names: tuple[str, ...], folder: Path | None, functions: dict[str, tuple[Any, ...]]) -> ctypes.CDLL:
    names = tuple(name for name in names if name.endswith(".dll") == (sys.platform == "win32"))
    in_folder = [str(folder / name) for name in names if folder and (folder / name).is_file()]
    causes = []
    for candidate in in_folder or names:
        try:
            library = ctypes.CDLL(candidate)
            for name, (result, *arguments) in functions.items():
                function = getattr(library, name)
                function.restype, function.argtypes = result, arguments
            return library
        except (OSError, AttributeError) as error:
            causes.append(error)
    raise TrackdepthError(
        f"Cannot load {names[0]}{f' from {folder}' if folder else ''} ({causes[0]}). Install Microsoft's Azure Kinect "
        f"Body Tracking SDK 1.1 (k4abt), or set {SDK_VARIABLE} to the folder that holds its libraries. Without it, use "
        "the MediaPipe tracker, or `trackdepth kinect export`."
    )
