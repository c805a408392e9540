"""The small upright rectangle round an object in which all work on it is done."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from trackdepth.kernels import float32, kernel
from trackdepth.motion.view import CELL, halve

Box = tuple[float, float, float, float]  # left, top, right and bottom edges, in frame pixels

SIDE_MULTIPLE = 16  # the networks halve a window four times
MIN_SIDE = 48
MIN_SCALE = 0.5
MARGIN_SHARE = 0.07  # of the side of a square with the box's area
MARGIN_PX = 8


@dataclass(frozen=True)
class Window:
    """A grid of `width` x `height` pixels laid over a frame, each `scale` frame pixels wide."""

    left: float
    top: float
    scale: float
    width: int
    height: int

    @classmethod
    def around(cls, box: Box, pixels: float, size: tuple[int, int] | None = None) -> Window:
        """About so many pixels over a box and a margin. `size` fixes the sides, and leaves the scale as it is."""
        left, top, right, bottom = box
        margin = MARGIN_PX + MARGIN_SHARE * math.sqrt((right - left) * (bottom - top))
        sides = right - left + 2 * margin, bottom - top + 2 * margin
        scale = max(math.sqrt(sides[0] * sides[1] / pixels), MIN_SCALE)
        width, height = size or (max(round(side / scale / SIDE_MULTIPLE) * SIDE_MULTIPLE, MIN_SIDE) for side in sides)
        return cls((left + right - width * scale) / 2, (top + bottom - height * scale) / 2, scale, width, height)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @cached_property
    def to_frame(self) -> np.ndarray:
        """The 3x3 matrix from this window's pixel centres to the frame's."""
        return scaling(self.scale, self.left, self.top)

    @cached_property
    def from_frame(self) -> np.ndarray:
        return scaling(1 / self.scale, -self.left / self.scale, -self.top / self.scale)

    @cached_property
    def cells(self) -> Window:
        """The same rectangle with one pixel for each flow vector."""
        return Window(self.left, self.top, self.scale * CELL, self.width // CELL, self.height // CELL)

    @cached_property
    def points(self) -> np.ndarray:
        """HxWx2: where in the frame each pixel's centre is."""
        return _grid_points(self.height, self.width, self.to_frame)

    def moved(self, x: float, y: float) -> Window:
        return Window(self.left + x, self.top + y, self.scale, self.width, self.height)


@dataclass(frozen=True, eq=False)
class Layer:
    """An image and where it lies in its frame. Beyond it is its repeated border, or 0 if it `is_mask`."""

    image: np.ndarray
    window: Window
    is_mask: bool = False

    @classmethod
    def of_mask(cls, inside: np.ndarray, window: Window) -> Layer:
        """A frame-sized boolean mask in a window, as the share of each pixel that it covers, from 0 to 255."""
        height, width = inside.shape
        left, top = (
            min(max(int(edge) - 2, 0), side - 1) for edge, side in ((window.left, width), (window.top, height))
        )
        right, bottom = (int(window.scale * side) + 6 for side in window.size)
        image, scale = inside[top : top + bottom, left : left + right].view(np.uint8) * np.uint8(255), 1
        while 2 * scale <= window.scale:
            image, scale = halve(image), 2 * scale
        return cls(cls(image, Window(left, top, scale, *image.shape[1::-1])).crop(window), window, is_mask=True)

    def crop(self, window: Window, motion: np.ndarray | None = None) -> np.ndarray:
        """The image in another window. `motion` is a 3x3 matrix from that window's frame to this one."""
        matrix = self.window.from_frame @ (window.to_frame if motion is None else motion @ window.to_frame)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self.image, matrix[:2], window.size, flags=flags, borderMode=self._border)

    def at(self, points: np.ndarray) -> np.ndarray:
        """The image at HxWx2 points of its frame."""
        return cv2.remap(
            self.image, transformed(points, self.window.from_frame), None, cv2.INTER_LINEAR, None, self._border
        )

    def between(self, cell_points: np.ndarray) -> np.ndarray:
        """The image at each pixel of a window, given the points for its cells."""
        sources = cv2.resize(transformed(cell_points, self.window.from_frame), None, fx=CELL, fy=CELL)
        return cv2.remap(self.image, sources, None, cv2.INTER_LINEAR, None, self._border)

    def box(self, level: int, frame_size: tuple[int, int]) -> Box | None:
        """The box round the values above `level` that lie inside the frame, if there are any."""
        window = self.window
        x, y = (max(round(-edge / window.scale), 0) for edge in (window.left, window.top))
        x_end, y_end = (
            max(round((side - edge) / window.scale), 0)
            for side, edge in zip(frame_size, (window.left, window.top), strict=True)
        )
        column, row, width, height = cv2.boundingRect((self.image[y:y_end, x:x_end] > level).view(np.uint8))
        if not width:
            return None
        left, top = window.left + (x + column) * window.scale, window.top + (y + row) * window.scale
        return left, top, left + width * window.scale, top + height * window.scale

    @property
    def _border(self) -> int:
        return cv2.BORDER_CONSTANT if self.is_mask else cv2.BORDER_REPLICATE


def box_of(inside: np.ndarray) -> Box:
    """The box round a frame-sized boolean mask."""
    left, top, width, height = cv2.boundingRect(inside.view(np.uint8))
    return left, top, left + width, top + height


def scaling(scale: float, left: float = 0, top: float = 0) -> np.ndarray:
    """The matrix for pixel centres that scales about the corner of the first pixel, and then moves."""
    half = (scale - 1) / 2
    return np.array([[scale, 0, left + half], [0, scale, top + half], [0, 0, 1]])


def transformed(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return cv2.transform(points, matrix[:2])


@kernel
def _grid_points(height: int, width: int, to_frame: np.ndarray) -> np.ndarray:
    points, scale = np.empty((height, width, 2), float32), to_frame[0, 0]
    for y in range(height):
        for x in range(width):
            points[y, x, 0], points[y, x, 1] = x * scale + to_frame[0, 2], y * scale + to_frame[1, 2]
    return points
