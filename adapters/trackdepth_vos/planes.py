"""The refiner's input, pixel by pixel: colour, how well each guess at the motion fits, and an object's colours."""

from typing import Any

import cv2
import numpy as np

from trackdepth.kernels import float32, inlined, kernel

_int32: Any = np.int32

_BINS = 16  # of brightness, and of each of two colour differences
_SPREAD = np.array([0.15, 0.7, 0.15], np.float32)
_PRIOR_PIXELS = 0.5


@inlined
def _color_bin(red: int, green: int, blue: int) -> int:
    r, g, b = _int32(red), _int32(green), _int32(blue)
    warmth, blueness = min(max((r - g + 68) >> 3, 0), _BINS - 1), min(max((b - g + 68) >> 3, 0), _BINS - 1)
    return (((r + 2 * g + b) >> 6) * _BINS + warmth) * _BINS + blueness


@kernel
def _count_colors(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    counts, colors, shares = np.zeros((_BINS**3, 2), float32), rgb.reshape(-1, 3), mask.reshape(-1)
    for index in range(len(shares)):
        counts[_color_bin(colors[index, 0], colors[index, 1], colors[index, 2]), shares[index] >> 7] += float32(1)
    return counts


def color_table(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """For each bin of colour, the share of the window's pixels of that colour that are the object's, 0 to 255."""
    counts = cv2.sepFilter2D(_count_colors(rgb, mask).reshape(_BINS**2, _BINS, 2), -1, _SPREAD, _SPREAD)
    counts = cv2.filter2D(counts.reshape(_BINS, -1), -1, _SPREAD[:, None]).reshape(-1, 2) + _PRIOR_PIXELS
    return (255 * counts[:, 1] / (counts[:, 0] + counts[:, 1])).astype(np.uint8)


@kernel
def fill_color(rgb: np.ndarray, table: np.ndarray, planes: np.ndarray) -> None:
    """Four planes: red, green, blue, and the table's value for that colour."""
    colors, flat, count = rgb.reshape(-1), planes.reshape(-1), planes[0].size
    for index in range(count):
        red, green, blue = colors[3 * index], colors[3 * index + 1], colors[3 * index + 2]
        flat[index], flat[count + index], flat[2 * count + index] = red, green, blue
        flat[3 * count + index] = table[_color_bin(red, green, blue)]


@kernel
def fill_mismatch(rgb: np.ndarray, other: np.ndarray, plane: np.ndarray) -> None:
    """The root of the summed colour difference, so that a faint one still shows."""
    first, second, flat = rgb.reshape(-1), other.reshape(-1), plane.reshape(-1)
    for index in range(len(flat)):
        difference = float32(0)
        for channel in range(3):
            difference += abs(float32(first[3 * index + channel]) - float32(second[3 * index + channel]))
        flat[index] = np.int32(min(np.sqrt(difference) * float32(16), float32(255)))


@kernel
def departure(points: np.ndarray, sources: np.ndarray, motion: np.ndarray, pixel: float) -> np.ndarray:
    """How far each source is from where a 3x3 motion takes its point: 0 for none, 128 for two `pixel`s."""
    result = np.empty(points.shape[:2], np.uint8)
    for row in range(points.shape[0]):
        for column in range(points.shape[1]):
            x, y = points[row, column, 0], points[row, column, 1]
            u = motion[0, 0] * x + motion[0, 1] * y + motion[0, 2] - sources[row, column, 0]
            v = motion[1, 0] * x + motion[1, 1] * y + motion[1, 2] - sources[row, column, 1]
            distance = np.sqrt(u * u + v * v)
            result[row, column] = np.int32(255 * distance / (distance + 2 * pixel))
    return result
