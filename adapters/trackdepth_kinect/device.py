"""A live Azure Kinect, or an Orbbec Femto through its K4A wrapper."""

from collections.abc import Iterator
from contextlib import suppress
from types import ModuleType

from trackdepth import TrackdepthError
from trackdepth.checks import Check
from trackdepth.sources.camera_source import POLL_S, CameraSource
from trackdepth.sources.source import Frame
from trackdepth_kinect.calibration import calibration_to_rig
from trackdepth_kinect.images import millimeters_to_frame, mjpg_to_frame
from trackdepth_kinect.modes import (
    COLOR_MODES,
    DEFAULT_COLOR_RESOLUTION,
    DEFAULT_DEPTH_MODE,
    DEPTH_MODES,
    Mode,
    mode_named,
)


class KinectCamera(CameraSource):
    """`choice` is "INDEX[:DEPTH_MODE[:COLOR_RESOLUTION]]", as in "0:WFOV_2X2BINNED:1080P"."""

    def __init__(self, choice: str = "0", *, depth_only: bool = False) -> None:
        index, depth_mode, color_mode = _parse_choice(choice)
        self._color_mode = None if depth_only else color_mode
        super().__init__(f"kinect:{index}")
        self.color_count = None if self._color_mode else 0
        self._pyk4a = pyk4a = _import_pyk4a()
        if index >= (count := pyk4a.connected_device_count()):
            raise TrackdepthError(f"There is no {self.name}: {count} connected. Plug in its power and a USB 3 cable.")
        fps = min(depth_mode.max_fps, (self._color_mode or depth_mode).max_fps)
        config = pyk4a.Config(
            color_resolution=pyk4a.ColorResolution[f"RES_{self._color_mode.name}" if self._color_mode else "OFF"],
            color_format=pyk4a.ImageFormat.COLOR_MJPG,
            depth_mode=pyk4a.DepthMode[depth_mode.name],
            camera_fps=pyk4a.FPS[f"FPS_{fps}"],
            synchronized_images_only=False,
        )
        # pyk4a's "thread safe" means holding the GIL while it waits, which would freeze every other thread.
        self._device = pyk4a.PyK4A(config, device_id=index, thread_safe=False)
        try:
            self._device.start()
            self.rig = calibration_to_rig(
                self._device.calibration_raw.encode(), depth_mode, self._color_mode, self.name
            )
        except pyk4a.K4AException as error:
            self.close()
            raise TrackdepthError(
                f"Cannot start {self.name}. Close other programs that use it, and check that k4aviewer can start it."
            ) from error
        except TrackdepthError:
            self.close()
            raise

    def _poll(self) -> list[Frame]:
        try:
            capture = self._device.get_capture(timeout=round(POLL_S * 1000))
        except self._pyk4a.K4ATimeoutException:
            return []
        except self._pyk4a.K4AException as error:
            raise TrackdepthError(
                f"{self.name} failed or was unplugged. Check its cables and open it again."
            ) from error
        frames: list[Frame | None] = []
        if capture.depth is not None:
            frames.append(millimeters_to_frame(capture.depth, capture.depth_timestamp_usec / 1e6, capture.ir))
        if self._color_mode and capture.color is not None:
            timestamp = capture.color_timestamp_usec / 1e6
            frames.append(mjpg_to_frame(capture.color.tobytes(), timestamp, self._color_mode.size))
        return [frame for frame in frames if frame]

    def _release(self) -> None:
        with suppress(self._pyk4a.K4AException):  # An unplugged device cannot be told to stop.
            if self._device.is_running:
                self._device.stop()
            elif self._device.opened:
                self._device.close()


def checks() -> Iterator[Check]:
    """For `trackdepth doctor`."""
    try:
        pyk4a = _import_pyk4a()
    except TrackdepthError as error:
        yield Check("extra", "kinect", False, str(error))
        return
    yield Check("extra", "kinect", True, "pyk4a and libk4a")
    count = pyk4a.connected_device_count()
    yield from (Check("camera", f"kinect:{index}", True, "Azure Kinect or Femto") for index in range(count))
    if not count:
        yield Check("camera", "kinect", False, "None is connected. It needs its power supply and a USB 3 port.")


def _parse_choice(choice: str) -> tuple[int, Mode, Mode]:
    index, depth_name, color_name, *extra = (*choice.split(":"), "", "")
    if any(extra) or (index and not index.isdecimal()):
        raise TrackdepthError(f"Cannot read 'kinect:{choice}'. Write kinect:0, or kinect:0:WFOV_2X2BINNED:1080P.")
    depth_mode = mode_named(depth_name or DEFAULT_DEPTH_MODE, DEPTH_MODES)
    return int(index or 0), depth_mode, mode_named(color_name or DEFAULT_COLOR_RESOLUTION, COLOR_MODES)


def _import_pyk4a() -> ModuleType:
    try:
        import pyk4a
    except ImportError as error:
        raise TrackdepthError(
            f"A live Kinect needs pyk4a ({error}). Install the Azure Kinect Sensor SDK, or Orbbec's K4A wrapper for "
            'a Femto, and then: pip install "trackdepth[kinect]". Its .mkv recordings need neither.'
        ) from error
    return pyk4a
