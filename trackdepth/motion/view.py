"""The small copy of a colour frame on which motion is measured."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

MAX_VIEW_PIXELS = 320 * 240
CELL = 2  # view pixels along the side of a cell, which has one flow vector
MARGIN = 8  # repeated pixels round each pyramid level, so that a patch may hang over the border
_VIEW_MULTIPLE = 8  # patches and the network's two halvings tile the view exactly
_MIN_LEVEL_SIDE = 12


@dataclass(frozen=True)
class Grid:
    """How the cells lie over an image: from its top left corner, and a little past its right and bottom edges."""

    width: int
    height: int
    most_view_pixels: int = MAX_VIEW_PIXELS

    @cached_property
    def shrink(self) -> int:
        """Image pixels along the side of a view pixel."""
        factor = 2
        while self.width * self.height > self.most_view_pixels * factor**2:
            factor *= 2
        return factor

    @cached_property
    def cell(self) -> int:
        """Image pixels along the side of a cell."""
        return CELL * self.shrink

    @cached_property
    def shape(self) -> tuple[int, int]:
        """Rows and columns of cells."""
        block, cells = _VIEW_MULTIPLE * self.shrink, _VIEW_MULTIPLE // CELL
        return -(-self.height // block) * cells, -(-self.width // block) * cells


@dataclass(frozen=True, eq=False)
class View:
    rgb: np.ndarray  # uint8, CELL times the grid's shape
    levels: tuple[np.ndarray, ...]  # float32 grey, finest first, each inside a MARGIN

    @cached_property
    def brightness(self) -> float:
        return cv2.mean(self.levels[-1])[0]

    @classmethod
    def of_image(cls, rgb: np.ndarray, grid: Grid) -> "View":
        small = shrink_image(rgb, (-(-grid.width // grid.shrink), -(-grid.height // grid.shrink)))
        rows, columns = grid.shape
        return cls.of_small(pad_to(small, rows * CELL, columns * CELL))

    @classmethod
    def of_small(cls, rgb: np.ndarray) -> "View":
        levels = [cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)]
        while min(levels[-1].shape) >= 2 * _MIN_LEVEL_SIDE:
            levels.append(halve(levels[-1]))
        margins = MARGIN, MARGIN, MARGIN, MARGIN
        return cls(rgb, tuple(cv2.copyMakeBorder(level, *margins, cv2.BORDER_REPLICATE) for level in levels))


def pad_to(image: np.ndarray, height: int, width: int, out: np.ndarray | None = None) -> np.ndarray:
    """Repeat the last row and column up to the given size, into `out` if that is given."""
    bottom, right = height - image.shape[0], width - image.shape[1]
    if out is None and bottom == right == 0:
        return image
    return cv2.copyMakeBorder(image, 0, bottom, 0, right, cv2.BORDER_REPLICATE, dst=out)


def halve(image: np.ndarray) -> np.ndarray:
    height, width = (-(-side // 2) for side in image.shape[:2])
    return cv2.resize(pad_to(image, 2 * height, 2 * width), (width, height), interpolation=cv2.INTER_AREA)


def shrink_image(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Resize to (width, height) without aliasing. OpenCV's area filter is only quick at exactly one half."""
    while image.shape[1] >= max(2 * size[0] - 1, 2) and image.shape[0] >= max(2 * size[1] - 1, 2):
        image = halve(image)
    return image if image.shape[1::-1] == size else cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def has_shape_of(size: tuple[int, int], other: tuple[int, int]) -> bool:
    """Whether two (width, height) sizes have one aspect ratio, to within a pixel of the smaller."""
    (width, height), (large_width, large_height) = sorted((size, other))
    return abs(width * large_height - height * large_width) < max(large_width, large_height)
