"""A printed checkerboard, and finding its corners in a colour or IR image."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from trackdepth.errors import TrackdepthError

_CORNERS_A_SIDE = range(3, 51)
_SQUARE_LIMITS_M = (0.002, 0.5)
_SEARCH_SIDE_PX = 1024  # larger images are searched at this size, and refined at their own
_SMALLEST_SIDE_PX = 16  # no board fits, and OpenCV would raise
# The first is several times quicker, and finds nearly every board. The others cope with more blur and glare.
_SEARCHES = (
    (cv2.findChessboardCorners, cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_FAST_CHECK),
    (cv2.findChessboardCornersSB, 0),
    (cv2.findChessboardCornersSB, cv2.CALIB_CB_NORMALIZE_IMAGE),
)
_WHITE_PERCENTILE = 99.5  # brighter than this is a glint
_REFINING_SHARE = 0.4  # of a square's side: the window must hold no other corner
_MAX_REFINING_RADIUS_PX = 15
_REFINING_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 1e-3)


@dataclass(frozen=True)
class Checkerboard:
    """`columns` and `rows` count inner corners, where four squares meet: 10x7 squares have 9x6."""

    columns: int
    rows: int
    square_m: float

    def __post_init__(self) -> None:
        if self.columns not in _CORNERS_A_SIDE or self.rows not in _CORNERS_A_SIDE:
            raise TrackdepthError(
                f"Got a board of {self.columns}x{self.rows}; count its inner corners,"
                f" {_CORNERS_A_SIDE[0]} to {_CORNERS_A_SIDE[-1]} a side."
            )
        smallest, largest = _SQUARE_LIMITS_M
        if not smallest <= self.square_m <= largest:
            raise TrackdepthError(
                f"Got squares of {self.square_m * 1000:g} mm, and they must be {smallest * 1000:g} to"
                f" {largest * 1000:g} mm. Check the unit: --square-mm is in millimetres, square_m in metres."
            )

    @property
    def points(self) -> np.ndarray:
        """Nx3 float32 metres: the inner corners on the board, row by row."""
        y, x = np.indices((self.rows, self.columns)).reshape(2, -1) * self.square_m
        return np.stack([x, y, np.zeros_like(x)], axis=1).astype(np.float32)

    @property
    def turns(self) -> list[np.ndarray]:
        """The orders in which a camera may list the corners, since a turned board can look the same."""
        grid = np.arange(self.rows * self.columns).reshape(self.rows, self.columns)
        return [np.rot90(grid, quarters).ravel() for quarters in range(0, 4, 1 if self.rows == self.columns else 2)]

    def find(self, image: np.ndarray) -> np.ndarray | None:
        """Nx2 float32 pixels in one of the `turns`, or None unless the whole board shows. Takes RGB or any IR."""
        grey = _levelled_grey(image)
        shrink = min(1.0, _SEARCH_SIDE_PX / max(grey.shape))
        if shrink * min(grey.shape) < _SMALLEST_SIDE_PX:
            return None
        small = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA).clip(0, 255).astype(np.uint8)
        for search, flags in _SEARCHES:
            found, corners = search(small, (self.columns, self.rows), flags=flags)
            if found:
                return _refined(grey, (corners.reshape(self.rows, self.columns, 2) + 0.5) / shrink - 0.5)
        return None


@dataclass(frozen=True, eq=False)
class BoardView:
    """One pose of the board, as both cameras saw it."""

    name: str
    ir_corners: np.ndarray
    color_corners: np.ndarray
    ir_size: tuple[int, int]
    color_size: tuple[int, int]
    measured_depth: np.ndarray | None = None  # the depth camera's reading at each IR corner, 0 for none


def _levelled_grey(image: np.ndarray) -> np.ndarray:
    """float32 with white near 255. Active IR spans a far wider range than 8 bits, so it gets a gamma."""
    grey = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image).astype(np.float32)
    if image.dtype != np.uint8:
        grey = np.sqrt(np.nan_to_num(grey).clip(0))
    return grey * np.float32(255 / (np.percentile(grey[::2, ::2], _WHITE_PERCENTILE) or 1))


def _refined(grey: np.ndarray, grid: np.ndarray) -> np.ndarray:
    along, down = grid[0, -1] - grid[0, 0], grid[-1, 0] - grid[0, 0]
    if along[0] * down[1] < along[1] * down[0]:  # listed as if seen from behind
        grid = grid[:, ::-1]
    side_px = min(np.linalg.norm(np.diff(grid, axis=axis), axis=-1).min() for axis in (0, 1))
    radius = int(np.clip(_REFINING_SHARE * side_px, 2, _MAX_REFINING_RADIUS_PX))
    corners = np.ascontiguousarray(grid.reshape(-1, 1, 2), np.float32)
    # On a perfectly sharp edge the refinement is drawn toward pixel centres.
    smooth = cv2.GaussianBlur(grey, (0, 0), 1.0)
    return cv2.cornerSubPix(smooth, corners, (radius, radius), (-1, -1), _REFINING_STOP).reshape(-1, 2)
