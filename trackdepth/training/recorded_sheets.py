"""Sheets of truth for super-resolution, cut from real depth maps."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from trackdepth.errors import TrackdepthError
from trackdepth.frames import DepthMeasurement
from trackdepth.sources.opening import open_source
from trackdepth.superres.checks import checked_depth_map
from trackdepth.superres.files import DEPTH_MAP_SUFFIXES, read_depth_map
from trackdepth.superres.holes import fill_from_nearest
from trackdepth.training.depth_sheets import SHEET_SIDE_PX, roughen

SHEETS_PER_MAP = 30  # and more from a map that is larger than a sheet
MAX_FRAMES = 30  # of one recording
_FRAME_STRIDE = 10
_TOP_LEVEL = 230.0
_FULL_SIDE_PX = 1400  # smaller maps are also zoomed, up to about this size
_ZOOMED_SHARE = 0.65
_SURFACE_STEP_LEVELS = 1.5  # neighbours that are closer than this lie on one surface


def recorded_sheets(path: Path, rng: Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Pairs of a surface and objects, from a depth map's file or from a recording."""
    maps = [depth for depth in _read_levels(path) if depth.any()]
    if not maps:
        raise TrackdepthError(f"{path} holds no depth readings. Train on something else.")
    for depth in maps:
        filled = fill_from_nearest(depth)
        filled = np.where(depth > 0, depth, cv2.medianBlur(filled, 5))
        smooth = cv2.bilateralFilter(filled, 7, _SURFACE_STEP_LEVELS, 2)  # without the terraces of whole levels
        for _ in range(-(-SHEETS_PER_MAP * max(depth.size, SHEET_SIDE_PX**2) // SHEET_SIDE_PX**2 // len(maps))):
            nearer = _cut_sheet(rng, smooth, smooth)
            is_object = nearer > np.quantile(nearer[::8, ::8], rng.uniform(0.55, 0.9))
            yield _cut_sheet(rng, filled, smooth), nearer * is_object


def _read_levels(path: Path) -> list[np.ndarray]:
    """8-bit maps as they are, and all else stretched to their range. A recording's depth becomes disparity."""
    if path.suffix.lower() in DEPTH_MAP_SUFFIXES:
        stored = read_depth_map(path)
        return [checked_depth_map(stored) if stored.dtype == np.uint8 else _stretched(checked_depth_map(stored))]
    with open_source(path) as source:
        depths = (frame.depth for frame in source if isinstance(frame, DepthMeasurement))
        chosen = islice(depths, 0, MAX_FRAMES * _FRAME_STRIDE, _FRAME_STRIDE)
        return [_stretched(np.divide(1, depth, np.zeros_like(depth), where=depth > 0)) for depth in chosen]


def _stretched(depth: np.ndarray) -> np.ndarray:
    return (depth * (_TOP_LEVEL / np.quantile(depth[depth > 0], 0.999))).clip(max=255) if depth.any() else depth


def _cut_sheet(rng: Generator, depth: np.ndarray, smooth: np.ndarray) -> np.ndarray:
    """Part of `depth` pixel for pixel, or part of `smooth` zoomed."""
    most_zoom = _FULL_SIDE_PX / max(depth.shape)
    if most_zoom < 1.5 or rng.random() > _ZOOMED_SHARE:
        return _warped(rng, depth, 1.0, 0.0, cv2.INTER_NEAREST)
    zoom, degrees, place = rng.uniform(1.5, most_zoom), rng.normal(0, 8), rng.integers(1 << 32)
    stepped, blended = (
        _warped(np.random.default_rng(place), smooth, zoom, degrees, method)
        for method in (cv2.INTER_NEAREST, cv2.INTER_LINEAR)
    )
    stepped = cv2.medianBlur(cv2.medianBlur(stepped, 5), 5)  # rounds off the zoomed pixels of outlines
    return roughen(rng, np.where(np.abs(blended - stepped) < _SURFACE_STEP_LEVELS, blended, stepped))


def _warped(rng: Generator, depth: np.ndarray, zoom: float, degrees: float, method: int) -> np.ndarray:
    centre = np.rint(rng.uniform(0.2, 0.8, 2) * depth.shape[::-1])
    transform = cv2.getRotationMatrix2D(centre.tolist(), degrees, zoom)
    transform[:, 2] += SHEET_SIDE_PX // 2 - centre
    return cv2.warpAffine(depth, transform, (SHEET_SIDE_PX,) * 2, flags=method, borderMode=cv2.BORDER_REFLECT_101)
