"""Cutting point-sampled depth into cells for the real-time network, and painting its answers back.

A cell is the square between four neighbouring samples, and holds scale x scale output pixels. It is named by the row
and column of its top left sample in the padded depth.
"""

import cv2
import numpy as np
from numpy import float32

from trackdepth.kernels import inlined, kernel
from trackdepth.superres.layout import PATCH_SIDE

PADDING_PX = PATCH_SIDE // 2
PATCH_LIMIT = 2.0  # of a patch's values, where its cell's own samples span -1 to 1
OWN_SAMPLE_HEAD_START = float32(0.25)  # in the same unit, at x2; a pixel changes surface only on good evidence


def pad(depth: np.ndarray) -> np.ndarray:
    return cv2.copyMakeBorder(depth, *[PADDING_PX] * 4, cv2.BORDER_REPLICATE)  # type: ignore[call-overload]


@kernel
def find_cells(padded: np.ndarray, min_step_share: float, min_step: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Nx2 edges, and Mx2 other cells that touch a hole.

    An edge's readings differ by more than `min_step`, plus `min_step_share` of the nearest.
    """
    height, width = padded.shape
    first, ratio, step = PADDING_PX - 1, float32(1 + min_step_share), float32(min_step)
    edges, rims = np.empty((padded.size, 2), np.int32), np.empty((padded.size, 2), np.int32)
    edge_count = rim_count = 0
    is_uneven = np.empty(width - 1, np.bool_)
    for y in range(first, height - PADDING_PX):
        above, below = padded[y], padded[y + 1]
        for x in range(width - 1):  # this loop vectorises, and rules out most cells
            a, b, c, d = above[x], above[x + 1], below[x], below[x + 1]
            near, far = min(min(a, b), min(c, d)), max(max(a, b), max(c, d))
            is_uneven[x] = far > (ratio * near + step if near > 0 else near)
        for x in range(first, width - PADDING_PX):
            if is_uneven[x]:
                near, far = _extremes(padded, y, x)
                if far > ratio * near + step:
                    edges[edge_count, 0], edges[edge_count, 1] = y, x
                    edge_count += 1
                else:
                    rims[rim_count, 0], rims[rim_count, 1] = y, x
                    rim_count += 1
    return edges[:edge_count], rims[:rim_count]


@kernel
def cell_ranges(padded: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middle of each cell's readings, and half their span: the 0 and the 1 of the network's values."""
    middles, half_spans = np.empty(len(cells), float32), np.empty(len(cells), float32)
    for index in range(len(cells)):
        near, far = _extremes(padded, cells[index, 0], cells[index, 1])
        half_spans[index] = (far - near) * float32(0.5)
        middles[index] = near + half_spans[index]
    return middles, half_spans


@kernel
def gather_patches(padded: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """PATCH_SIDE² x N: the samples round each edge cell, free of unit and offset. A hole is 0, between the surfaces."""
    patches = np.empty((PATCH_SIDE**2, len(edges)), float32)
    middles, half_spans = cell_ranges(padded, edges)
    for index in range(len(edges)):
        top, left = edges[index, 0] - PADDING_PX + 1, edges[index, 1] - PADDING_PX + 1
        middle, gain = middles[index], float32(1) / half_spans[index]
        for row in range(PATCH_SIDE):
            for column in range(PATCH_SIDE):
                sample = padded[np.uintp(top + row), np.uintp(left + column)]
                value = min(max((sample - middle) * gain, float32(-PATCH_LIMIT)), float32(PATCH_LIMIT))
                patches[row * PATCH_SIDE + column, index] = value if sample > 0 else float32(0)
    return patches


@kernel
def paint_edges(out: np.ndarray, padded: np.ndarray, edges: np.ndarray, answers: np.ndarray) -> None:
    """Move each of the network's answers (scale x N x scale) onto the surface of the reading that is closest to it."""
    scale = len(answers)
    middles, half_spans = cell_ranges(padded, edges)
    readings, slacks = np.empty(4, float32), np.empty(4, float32)
    for index in range(len(edges)):
        y, x = edges[index, 0], edges[index, 1]
        for corner in range(4):
            readings[corner] = padded[y + corner // 2, x + corner % 2]
            slacks[corner] = _slack(padded, y + corner // 2, x + corner % 2)
        head_start = OWN_SAMPLE_HEAD_START * half_spans[index] * float32(2 / scale)
        top, left = _first_pixel(y, scale), _first_pixel(x, scale)
        for row in range(max(-top, 0), min(out.shape[0] - top, scale)):
            for column in range(max(-left, 0), min(out.shape[1] - left, scale)):
                best = 2 * (2 * row >= scale) + (2 * column >= scale)
                value = float32(0)
                if readings[best] > 0:
                    answer = middles[index] + half_spans[index] * answers[row, index, column]
                    least = abs(answer - readings[best]) - head_start
                    for corner in range(4):
                        if readings[corner] > 0 and abs(answer - readings[corner]) < least:
                            best, least = corner, abs(answer - readings[corner])
                    value = min(max(answer, readings[best] - slacks[best]), readings[best] + slacks[best])
                out[top + row, left + column] = value


@kernel
def paint_rims(out: np.ndarray, padded: np.ndarray, rims: np.ndarray, scale: int) -> None:
    """Interpolate between readings only. A pixel whose own sample is a hole stays one."""
    for index in range(len(rims)):
        y, x = rims[index, 0], rims[index, 1]
        a, b, c, d = padded[y, x], padded[y, x + 1], padded[y + 1, x], padded[y + 1, x + 1]
        top, left = _first_pixel(y, scale), _first_pixel(x, scale)
        for row in range(max(-top, 0), min(out.shape[0] - top, scale)):
            for column in range(max(-left, 0), min(out.shape[1] - left, scale)):
                value = padded[y + (2 * row >= scale), x + (2 * column >= scale)]
                if value > 0:
                    u, v = (column + 0.5) / scale, (row + 0.5) / scale
                    weight = _bilinear(a > 0, b > 0, c > 0, d > 0, u, v)
                    value = _bilinear(a, b, c, d, u, v) / weight
                out[top + row, left + column] = value


@inlined
def _first_pixel(cell: int, scale: int) -> int:
    return (cell - PADDING_PX) * scale + scale // 2


@inlined
def _bilinear(a: float, b: float, c: float, d: float, u: float, v: float) -> float:
    return (a * (1 - u) + b * u) * (1 - v) + (c * (1 - u) + d * u) * v


@inlined
def _extremes(padded: np.ndarray, y: int, x: int) -> tuple[float, float]:
    """The least and the greatest of a cell's readings."""
    a, b, c, d = padded[y, x], padded[y, x + 1], padded[y + 1, x], padded[y + 1, x + 1]
    far = max(max(a, b), max(c, d))
    return min(min(a if a > 0 else far, b if b > 0 else far), min(c if c > 0 else far, d if d > 0 else far)), far


@inlined
def _slack(padded: np.ndarray, y: int, x: int) -> float32:
    """How far a sample's own surface can rise or fall within half a pixel of it."""
    across = _steady_slope(padded[y, x - 1], padded[y, x], padded[y, x + 1])
    down = _steady_slope(padded[y - 1, x], padded[y, x], padded[y + 1, x])
    return (across + down) * float32(0.5)


@inlined
def _steady_slope(before: float32, here: float32, after: float32) -> float32:
    """The lesser of two steps that go the same way, so that a step between flat surfaces counts for nothing."""
    first, second = here - before, after - here
    slope = max(max(min(first, second), -max(first, second)), float32(0))
    return slope if min(before, after) > 0 else float32(0)
