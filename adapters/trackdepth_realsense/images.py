"""The SDK's frames as ours. Depth and infrared arrive apart, and are joined here."""

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from trackdepth import ColorFrame, DepthMeasurement
from trackdepth.sources.images import units_to_meters
from trackdepth.sources.source import Frame
from trackdepth_realsense.sdk import rs

# In order of preference, each with its channels and OpenCV's conversion.
_COLOR_LAYOUTS = {
    rs.format.rgb8: (3, None),
    rs.format.bgr8: (3, cv2.COLOR_BGR2RGB),
    rs.format.rgba8: (4, cv2.COLOR_RGBA2RGB),
    rs.format.bgra8: (4, cv2.COLOR_BGRA2RGB),
    rs.format.yuyv: (2, cv2.COLOR_YUV2RGB_YUYV),
    rs.format.uyvy: (2, cv2.COLOR_YUV2RGB_UYVY),
}
COLOR_FORMATS = tuple(_COLOR_LAYOUTS)
IR_FORMATS = (rs.format.y8, rs.format.y16)

_SAME_CAPTURE_S = 0.001
_MAX_UNJOINED_FRAMES = 8


class Image(NamedTuple):
    kind: rs.stream
    timestamp: float
    pixels: np.ndarray


def copy_image(frame: rs.frame) -> Image:
    """A copy, since the SDK lends out only a few buffers and drops frames once they are gone."""
    kind = frame.profile.stream_type()
    pixels = np.array(frame.get_data())
    if kind == rs.stream.color:
        channels, conversion = _COLOR_LAYOUTS[frame.profile.format()]
        pixels = pixels.view(np.uint8).reshape(len(pixels), -1, channels)
        if conversion is not None:
            pixels = cv2.cvtColor(pixels, conversion)
    return Image(kind, frame.get_timestamp() / 1000, pixels)


class FrameAssembler:
    """Colour passes straight through. Depth waits for the infrared image of the same capture, but not for long."""

    def __init__(self, units_per_meter: float, has_ir: bool) -> None:
        self._units_per_meter = units_per_meter
        self._max_waiting = _MAX_UNJOINED_FRAMES if has_ir else 0
        self._depths: deque[Image] = deque()
        self._irs: deque[Image] = deque(maxlen=_MAX_UNJOINED_FRAMES)

    def add(self, image: Image) -> list[Frame]:
        if image.kind == rs.stream.color:
            return [ColorFrame(image.pixels, image.timestamp)]
        (self._depths if image.kind == rs.stream.depth else self._irs).append(image)
        frames = []
        while self._depths and (len(self._depths) > self._max_waiting or self._has_ir_caught_up()):
            frames.append(self._join_oldest())
        return frames

    def flush(self) -> list[Frame]:
        return [self._join_oldest() for _ in range(len(self._depths))]

    def _has_ir_caught_up(self) -> bool:
        return bool(self._irs) and self._irs[-1].timestamp > self._depths[0].timestamp - _SAME_CAPTURE_S

    def _join_oldest(self) -> Frame:
        depth = self._depths.popleft()
        ir = next((ir.pixels for ir in self._irs if abs(ir.timestamp - depth.timestamp) < _SAME_CAPTURE_S), None)
        return DepthMeasurement(units_to_meters(depth.pixels, self._units_per_meter), depth.timestamp, ir)
