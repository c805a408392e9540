"""One k4abt tracker, with captures and results as NumPy arrays. Every handle is made and released here."""

import ctypes
import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np

from trackdepth import Rig, TrackdepthError
from trackdepth_kinect import sdk
from trackdepth_kinect.calibration import FactoryCalibration, factory_calibration
from trackdepth_kinect.modes import COLOR_MODES, DEPTH_MODES
from trackdepth_kinect.synthesis import KinectCapture

# Each is in the order of the SDK's enumeration.
Processing = Literal["gpu", "cpu", "cuda", "tensorrt", "directml"]
Mounting = Literal["upright", "clockwise", "counterclockwise", "upside-down"]

_DEFAULT_MODEL = "dnn_model_2_0_op11.onnx"
_THE_ONE_TRACKER = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class SdkOptions:
    """How Microsoft's tracker runs. `folder` holds its libraries, and `model` is one of its .onnx files."""

    folder: str | os.PathLike[str] | None = None
    model: str | os.PathLike[str] | None = None
    processing: Processing = "gpu"
    gpu_id: int = 0
    mounting: Mounting = "upright"


class Result(NamedTuple):
    time_us: int
    people: dict[int, np.ndarray]  # By id: 32 records with the fields of sdk.Joint, in the depth camera's axes.


class Session:
    def __init__(self, rig: Rig, options: SdkOptions) -> None:
        factory = factory_calibration(rig)
        configuration = _configuration(options)
        self._k4a, self._k4abt, folder = sdk.load_sdk(options.folder)
        # The SDK looks for its model beside the program, which is Python.
        if not options.model and folder and (folder / _DEFAULT_MODEL).is_file():
            configuration.model_path = os.fsencode(folder / _DEFAULT_MODEL)
        calibration, self._tracker = self._calibration(factory), ctypes.c_void_p()
        if not _THE_ONE_TRACKER.acquire(blocking=False):
            raise TrackdepthError(
                "Microsoft's SDK allows one body tracker in a process, and one is open. Close it first, or run the "
                "second in another process."
            )
        self._destroy, self._in_use = weakref.finalize(self, _destroy, self._k4abt, self._tracker), threading.Lock()
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            if self._k4abt.k4abt_tracker_create(calibration, configuration, self._tracker) != sdk.SUCCEEDED:
                self._tracker.value = None
                raise TrackdepthError(
                    f"Microsoft's body tracker did not start with {options.processing} processing. Check that its own "
                    "viewer, k4abt_simple_3d_viewer, runs; on Windows put the SDK's tools folder on PATH; or try cpu."
                )
            on_failure.pop_all()
        self._k4abt.k4abt_tracker_set_temporal_smoothing(self._tracker, 0.0)  # It smooths by frames, and we by time.

    def enqueue(self, capture: KinectCapture, time_us: int) -> bool:
        """False, at once, if the tracker's queue is full."""
        k4a, handle = self._k4a, ctypes.c_void_p()
        _check(k4a.k4a_capture_create(handle), "make a capture")
        try:
            for pixels, kind, attach in (
                (capture.depth_mm, sdk.DEPTH16, k4a.k4a_capture_set_depth_image),
                (capture.ir, sdk.IR16, k4a.k4a_capture_set_ir_image),
            ):
                pixels, image = np.ascontiguousarray(pixels, np.uint16), ctypes.c_void_p()
                height, width = pixels.shape
                _check(k4a.k4a_image_create(kind, width, height, width * pixels.itemsize, image), "make an image")
                attach(handle, image)
                k4a.k4a_image_release(image)  # The capture keeps it alive.
                ctypes.memmove(k4a.k4a_image_get_buffer(image), pixels.ctypes.data, pixels.nbytes)
                k4a.k4a_image_set_device_timestamp_usec(image, time_us)
            with self._open_tracker() as tracker:
                return _check(self._k4abt.k4abt_tracker_enqueue_capture(tracker, handle, 0), "take a capture")
        finally:
            k4a.k4a_capture_release(handle)

    def pop(self, wait_s: float) -> Result | None:
        k4abt, frame = self._k4abt, ctypes.c_void_p()
        with self._open_tracker() as tracker:
            if not _check(k4abt.k4abt_tracker_pop_result(tracker, frame, round(wait_s * 1000)), "give a result"):
                return None
        try:
            people = {}
            for index in range(k4abt.k4abt_frame_get_num_bodies(frame)):
                _check(k4abt.k4abt_frame_get_body_skeleton(frame, index, joints := sdk.Joints()), "give a skeleton")
                people[k4abt.k4abt_frame_get_body_id(frame, index)] = np.array(joints)
            return Result(k4abt.k4abt_frame_get_device_timestamp_usec(frame), people)
        finally:
            k4abt.k4abt_frame_release(frame)

    def close(self) -> None:
        with self._in_use:  # Live may have another thread inside the SDK.
            self._destroy()

    @contextmanager
    def _open_tracker(self) -> Iterator[ctypes.c_void_p]:
        with self._in_use:
            if not self._destroy.alive:
                raise TrackdepthError("This Kinect body tracker is closed. Make another.")
            yield self._tracker

    def _calibration(self, factory: FactoryCalibration) -> ctypes.Array[ctypes.c_float]:
        # In the SDK's enumerations, 0 is a camera that is off.
        depth_mode = DEPTH_MODES.index(factory.depth_mode) + 1
        color_mode = COLOR_MODES.index(factory.color_mode) + 1 if factory.color_mode else 0
        calibration, size_with_nul = sdk.Calibration(), len(factory.raw) + 1
        if self._k4a.k4a_calibration_get_from_raw(factory.raw, size_with_nul, depth_mode, color_mode, calibration):
            raise TrackdepthError("libk4a refuses the rig's factory calibration. Read it again from the Kinect's .mkv.")
        return calibration


def _configuration(options: SdkOptions) -> sdk.Configuration:
    for name, choices in (("processing", get_args(Processing)), ("mounting", get_args(Mounting))):
        if getattr(options, name) not in choices:
            raise TrackdepthError(f"Got {name}={getattr(options, name)!r}. Choose from {', '.join(choices)}.")
    if not isinstance(options.gpu_id, int) or options.gpu_id < 0:
        raise TrackdepthError(f"Got gpu_id={options.gpu_id!r}. Give a whole number, from 0.")
    if options.model and not Path(options.model).is_file():
        raise TrackdepthError(f"There is no model {options.model}. Give one of the SDK's, such as {_DEFAULT_MODEL}.")
    return sdk.Configuration(
        get_args(Mounting).index(options.mounting),
        get_args(Processing).index(options.processing),
        options.gpu_id,
        os.fsencode(Path(options.model).absolute()) if options.model else None,
    )


def _check(status: int, action: str) -> bool:
    """False for a wait that timed out."""
    if status not in (sdk.SUCCEEDED, sdk.TIMED_OUT):
        raise TrackdepthError(
            f"Microsoft's SDK failed to {action}. See its own messages above, and open a new tracker."
        )
    return status == sdk.SUCCEEDED


def _destroy(k4abt: ctypes.CDLL, tracker: ctypes.c_void_p) -> None:
    if tracker:
        k4abt.k4abt_tracker_shutdown(tracker)
        k4abt.k4abt_tracker_destroy(tracker)
    _THE_ONE_TRACKER.release()
