"""A USB colour camera at its highest rate: the fast half of a two-camera rig."""

import queue
import threading
import time
import warnings
from contextlib import suppress

import cv2

from trackdepth.errors import TrackdepthError, TrackdepthWarning
from trackdepth.frames import ColorFrame
from trackdepth.sources.camera_source import POLL_S, CameraSource, parse_camera_choice
from trackdepth.sources.source import Frame

_DEFAULT_SIZE = (640, 360)
_DEFAULT_FPS = 240.0
_MAX_INDEX = 99  # OpenCV reads the hundreds as a choice of driver.
_SEARCHED_INDICES = 8
_QUEUED_FRAMES = 32
_RATE_TOLERANCE = 0.9


class WebcamSource(CameraSource):
    """Colour only, timed in `time.perf_counter()` seconds. The driver takes the mode nearest to the one asked for.

    It reads on its own thread, since OpenCV's read has no timeout and a late read would get a late timestamp.
    """

    has_depth = False
    depth_count = 0

    def __init__(self, choice: str = "0") -> None:
        device, size, fps = parse_camera_choice("webcam", choice)
        super().__init__(f"webcam:{device}")
        if int(device) > _MAX_INDEX or not (capture := cv2.VideoCapture(int(device))).isOpened():
            raise TrackdepthError(
                f"Cannot open {self.name}. Plug it in, close other programs that use it, and allow camera access. "
                "`trackdepth doctor` lists the cameras."
            )
        # USB 2 carries high rates only as MJPG.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, (size or _DEFAULT_SIZE)[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, (size or _DEFAULT_SIZE)[1])
        capture.set(cv2.CAP_PROP_FPS, fps or _DEFAULT_FPS)
        self.size = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        self.fps = capture.get(cv2.CAP_PROP_FPS)
        if size not in (None, self.size) or self.fps < (fps or 0) * _RATE_TOLERANCE:
            warnings.warn(f"{self.name} lacks that mode, and runs at {self.mode}.", TrackdepthWarning, stacklevel=2)
        self._frames: queue.Queue[ColorFrame | None] = queue.Queue()
        self._reader = threading.Thread(target=self._read, args=(capture,), name="trackdepth-webcam", daemon=True)
        self._reader.start()

    @property
    def mode(self) -> str:
        return f"{self.size[0]}x{self.size[1]}@{self.fps:g}"

    def _poll(self) -> list[Frame]:
        try:
            frame = self._frames.get(timeout=POLL_S)
        except queue.Empty:
            return []
        if frame is None and not self._is_closed:
            raise TrackdepthError(f"{self.name} stopped sending frames. Check its cable and open it again.")
        return [frame] if frame else []

    def _release(self) -> None:
        self._reader.join(POLL_S)  # If it is stuck in the driver, it releases the camera when that returns.

    def _read(self, capture: cv2.VideoCapture) -> None:
        try:
            driver_origin_s = _driver_clock_origin(capture)
            while not self._is_closed and capture.grab():
                if driver_origin_s is None:
                    timestamp = time.perf_counter()
                else:
                    timestamp = driver_origin_s + _driver_time_s(capture)
                is_whole, bgr = capture.retrieve()
                if not is_whole:
                    continue
                if self._frames.qsize() >= _QUEUED_FRAMES:
                    with suppress(queue.Empty):
                        self._frames.get_nowait()
                self._frames.put(ColorFrame(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), timestamp))
        finally:
            capture.release()
            self._frames.put(None)


def find_webcams() -> dict[str, str]:
    """The name of each camera that opens, and the mode that it would run in."""
    found = {}
    for index in range(_SEARCHED_INDICES):
        with suppress(TrackdepthError), WebcamSource(str(index)) as webcam:
            found[webcam.name] = webcam.mode
    return found


def _driver_clock_origin(capture: cv2.VideoCapture) -> float | None:
    """Where the driver's clock starts on ours. Its stamps have no scheduling jitter, but not every driver has them."""
    first_s, second_s = (_driver_time_s(capture) if capture.grab() else 0.0 for _ in range(2))
    return time.perf_counter() - second_s if 0 < second_s - first_s < 1 else None


def _driver_time_s(capture: cv2.VideoCapture) -> float:
    return capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
