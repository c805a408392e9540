"""What every live camera shares: bounded waits, stall reports, and a close that is safe from any thread."""

import re
import threading
import time
from abc import abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from trackdepth.errors import TrackdepthError
from trackdepth.geometry.camera import checked_size
from trackdepth.sources.source import STALL_TIMEOUT_S, Frame, Source
from trackdepth.sources.timing import check_fps

POLL_S = 0.1
_CAMERA_NAME = re.compile(r"(\d{1,20})?(?::(?:(\d{1,6})x(\d{1,6}))?(?:@(\d{1,6}(?:\.\d+)?))?)?", re.IGNORECASE)


class CameraChoice(NamedTuple):
    device: str
    size: tuple[int, int] | None
    fps: float | None


def parse_camera_choice(kind: str, text: str) -> CameraChoice:
    """What follows "webcam:" or "realsense:", as in "0", "0:640x360", "0:@120" or "0:640x360@240"."""
    match = _CAMERA_NAME.fullmatch(text)
    if match is None:
        raise TrackdepthError(f"Cannot read '{kind}:{text}'. Write {kind}:0, or with a mode, {kind}:0:640x360@60.")
    device, width, height, fps = match.groups()
    if fps:
        check_fps(float(fps))
    size = checked_size((int(width), int(height))) if width else None
    return CameraChoice(device or "0", size, float(fps) if fps else None)


class CameraSource(Source):
    """A running camera. A subclass says how to poll it and how to release it."""

    is_live = True
    stall_timeout_s = STALL_TIMEOUT_S

    def __init__(self, name: str) -> None:
        self.name = name
        self._device_lock = threading.Lock()
        self._is_closed = False
        self._is_released = False

    def __iter__(self) -> Iterator[Frame]:
        if self._is_closed:
            raise TrackdepthError(f"{self.name} is closed. Open it again.")
        deadline = time.monotonic() + self.stall_timeout_s
        while not self._is_closed:
            with self._device_lock:
                frames = [] if self._is_closed else self._poll()
            if frames:
                yield from frames
                deadline = time.monotonic() + self.stall_timeout_s
            elif time.monotonic() > deadline:
                raise TrackdepthError(
                    f"{self.name} has sent nothing for {self.stall_timeout_s:g} s. Check its cable and open it again."
                )

    def close(self) -> None:
        self._is_closed = True
        with self._device_lock:
            if not self._is_released:
                self._is_released = True
                self._release()

    @abstractmethod
    def _poll(self) -> list[Frame]:
        """Whatever arrives within POLL_S, as soon as it does."""

    @abstractmethod
    def _release(self) -> None: ...
