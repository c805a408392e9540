"""Arithmetic on flow fields: chaining, reversing, resampling, and sampling images through them."""

import cv2
import numpy as np

from trackdepth.kernels import float32, inlined, kernel
from trackdepth.motion.view import CELL

_PER_CELL = float32(1 / CELL)
_FARTHEST_CELLS = 1e9


@inlined
def flow_at(flow: np.ndarray, x: float, y: float) -> tuple[float, float]:
    """The field between its cells, at a position counted in cells."""
    x = min(max(x, float32(0)), float32(flow.shape[1] - 1.001))
    y = min(max(y, float32(0)), float32(flow.shape[0] - 1.001))
    column, row = np.uint32(x), np.uint32(y)
    beside, below = column + np.uint32(1), row + np.uint32(1)
    right, down = x - float32(column), y - float32(row)
    d = right * down
    b, c = right - d, down - d
    a = float32(1) - right - c
    u = a * flow[row, column, 0] + b * flow[row, beside, 0] + c * flow[below, column, 0] + d * flow[below, beside, 0]
    v = a * flow[row, column, 1] + b * flow[row, beside, 1] + c * flow[below, column, 1] + d * flow[below, beside, 1]
    return u, v


@kernel
def chain(newer: np.ndarray, older: np.ndarray) -> np.ndarray:
    """Follow the short flow `newer`, and from where it ends follow `older`, which may be long."""
    chained = np.empty_like(newer)
    for row in range(newer.shape[0]):
        for column in range(newer.shape[1]):
            u, v = newer[row, column, 0], newer[row, column, 1]
            du, dv = flow_at(older, float32(column) + u * _PER_CELL, float32(row) + v * _PER_CELL)
            chained[row, column, 0], chained[row, column, 1] = u + du, v + dv
    return chained


@kernel
def extend(flow: np.ndarray, step: np.ndarray, share: float) -> None:
    """Lengthen `flow`, which may have fewer vectors than cells, by `share` of the step in the cell where it ends."""
    rows, columns = step.shape[:2]
    stride, places = float32(columns // flow.shape[1]), np.empty(flow.shape[1], np.uint32)
    vectors = step.reshape(-1, 2)
    for row in range(flow.shape[0]):
        # On its own, this loop compiles to SIMD.
        for column in range(flow.shape[1]):
            x = (float32(column) + float32(0.5)) * stride + flow[row, column, 0] * _PER_CELL
            y = (float32(row) + float32(0.5)) * stride + flow[row, column, 1] * _PER_CELL
            x, y = min(max(x, float32(0)), float32(columns - 1)), min(max(y, float32(0)), float32(rows - 1))
            places[column] = np.int32(y) * np.int32(columns) + np.int32(x)
        for column in range(flow.shape[1]):
            u, v = vectors[places[column], 0], vectors[places[column], 1]
            flow[row, column, 0], flow[row, column, 1] = (
                flow[row, column, 0] + float32(share) * u,
                flow[row, column, 1] + float32(share) * v,
            )


@kernel
def follow(flow: np.ndarray, points: np.ndarray, share: float) -> np.ndarray:
    """Move Nx2 points, counted in cells, along `share` of the field. NaN stays NaN."""
    moved = points.copy()
    for index in range(len(points)):
        x, y = points[index, 0], points[index, 1]
        if abs(x) + abs(y) < _FARTHEST_CELLS:  # fast-math folds isfinite away
            u, v = flow_at(flow, float32(x), float32(y))
            moved[index, 0], moved[index, 1] = x + share * u * _PER_CELL, y + share * v * _PER_CELL
    return moved


@kernel
def reverse(flow: np.ndarray) -> np.ndarray:
    """The field that leads the other way.

    Where several cells lead to one, the fastest wins: the others are background that it has just uncovered.
    A cell that none leads to has been covered, and keeps moving as its place does.
    """
    rows, columns = flow.shape[:2]
    reverse, fastest = -flow, np.full((rows, columns), float32(-1))
    for row in range(rows):
        for column in range(columns):
            u, v = flow[row, column, 0], flow[row, column, 1]
            y, x = round(row + v * _PER_CELL), round(column + u * _PER_CELL)
            if 0 <= y < rows and 0 <= x < columns and u * u + v * v > fastest[y, x]:
                reverse[y, x, 0], reverse[y, x, 1], fastest[y, x] = -u, -v, u * u + v * v
    return reverse


@kernel
def resample(flow: np.ndarray, shape: tuple[int, int], cell_width: float, cell_height: float) -> np.ndarray:
    """The field on another grid from the same corner, each of whose cells is so many of its own wide and high."""
    resampled = np.empty((*shape, 2), float32)
    for row in range(shape[0]):
        for column in range(shape[1]):
            u, v = flow_at(flow, float32((column + 0.5) * cell_width - 0.5), float32((row + 0.5) * cell_height - 0.5))
            resampled[row, column, 0], resampled[row, column, 1] = u / cell_width, v / cell_height
    return resampled


def warp(image: np.ndarray, flow: np.ndarray, view_px: tuple[float, float], *, smooth: bool) -> np.ndarray:
    """Sample `image` where the flow leads. A view pixel covers `view_px` (x, y) of the image's pixels."""
    height, width = image.shape[:2]
    sx, sy = CELL * view_px[0], CELL * view_px[1]
    sources = _source_pixels(flow, height, width, sx, sy)
    if smooth:
        return cv2.remap(image, sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).reshape(image.shape)
    nearest = (sources + 0.5).astype(np.intp)
    return image.reshape(height * width, *image.shape[2:]).take(nearest[..., 1] * width + nearest[..., 0], axis=0)


@kernel
def _source_pixels(flow: np.ndarray, height: int, width: int, cell_width: float, cell_height: float) -> np.ndarray:
    sources = np.empty((height, width, 2), float32)
    for y in range(height):
        for x in range(width):
            u, v = flow_at(flow, float32((x + 0.5) / cell_width - 0.5), float32((y + 0.5) / cell_height - 0.5))
            sources[y, x, 0] = min(max(x + u * cell_width / CELL, 0), width - 1)
            sources[y, x, 1] = min(max(y + v * cell_height / CELL, 0), height - 1)
    return sources
