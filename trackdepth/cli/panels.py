"""Pictures of colour and depth side by side, and the window that shows them."""

import os
import sys
from typing import Annotated

import cv2
import numpy as np
import typer

from trackdepth.engine.intake import resize_depth
from trackdepth.errors import TrackdepthError
from trackdepth.frames import DepthFrame
from trackdepth.motion.view import shrink_image

ShowOption = Annotated[bool, typer.Option("--show", help="Also play it in a window; Q stops.")]

_WIDEST_PANEL_PX = 640  # so that three fit on a screen
_FARTHEST_SHADE = 20  # darker ones would pass for holes
_RANGE_PERCENTILES = (0.5, 99)
_NEAR_ROOM = 0.8  # things come nearer than they start
_CAPTION_HEIGHT = 0.09  # of a panel
_QUIT_KEYS = (ord("q"), 27)


class SideBySide:
    """Draws colour, the sensor's last depth and the predicted depth. The first frame fixes the range of colours."""

    def __init__(self) -> None:
        self._range: tuple[float, float] | None = None
        self._colors = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[:, None], cv2.COLORMAP_TURBO)[..., ::-1].copy()
        self._colors[0] = 0

    def draw(self, frame: DepthFrame, outline: np.ndarray | None = None) -> np.ndarray:
        """`outline` is a mask whose border is drawn over both depths."""
        height, width = frame.depth.shape
        size = (
            (width, height) if width <= _WIDEST_PANEL_PX else (_WIDEST_PANEL_PX, -(-height * _WIDEST_PANEL_PX // width))
        )
        depths = [self._paint(resize_depth(depth, size)) for depth in (frame.measured_depth, frame.depth)]
        if outline is not None:
            inside = resize_depth(outline.astype(np.uint8), size)
            borders, _ = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
            for picture in depths:
                cv2.drawContours(picture, borders, -1, (255, 255, 255))
        captions = ("colour", f"sensor depth, {max(frame.depth_age, 0) * 1000:.0f} ms old", "trackdepth")
        panels = (shrink_image(frame.color, size), *depths)
        return np.hstack([captioned(*pair) for pair in zip(panels, captions, strict=True)])

    def _paint(self, depth: np.ndarray) -> np.ndarray:
        """Near is red, far is blue, and no reading is black."""
        valid = depth > 0
        if self._range is None and valid.any():
            near, far = np.percentile(depth[valid], _RANGE_PERCENTILES)
            self._range = float(near) * _NEAR_ROOM, float(far)
        near, far = self._range or (0.0, 1.0)
        shades = (far - depth) * ((255 - _FARTHEST_SHADE) / (far - near)) + _FARTHEST_SHADE
        return cv2.applyColorMap(shades.clip(_FARTHEST_SHADE, 255).astype(np.uint8) * valid, self._colors)


def captioned(panel: np.ndarray, text: str) -> np.ndarray:
    height = max(round(panel.shape[0] * _CAPTION_HEIGHT), 16)
    bar = np.full((height, panel.shape[1], 3), 24, np.uint8)
    cv2.putText(
        bar, text, (height // 3, height * 3 // 4), cv2.FONT_HERSHEY_SIMPLEX, height / 44, (235,) * 3, 1, cv2.LINE_AA
    )
    return np.vstack([bar, panel])


class Window:
    def __init__(self, title: str) -> None:
        # With no display, OpenCV's window code ends the process instead of raising.
        if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            raise TrackdepthError("There is no display for a window. Leave out --show, and open the video instead.")
        self._title = title

    def show(self, rgb: np.ndarray) -> bool:
        """False once the user has pressed Q or Esc."""
        cv2.imshow(self._title, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
        return cv2.waitKey(1) not in _QUIT_KEYS
