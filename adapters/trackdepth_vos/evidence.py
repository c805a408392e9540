"""What the refiner is shown of one object in a new frame. Training and propagation both gather it here.

Three guesses say where each pixel came from: the flow, the object moving as a whole, and the background moving as
a whole. Each is followed back to the last frame and to the anchor, and comes with how well its colours fit.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np

from trackdepth.motion.flow import estimate_flow
from trackdepth.motion.view import CELL, View
from trackdepth_vos.pictures import ONE_THREAD, Picture
from trackdepth_vos.planes import color_table, departure, fill_color, fill_mismatch
from trackdepth_vos.rigid import fit_motion
from trackdepth_vos.windows import Layer, Window, transformed

PLANES = 14
ANCHOR_MASK_PLANE = 4
HALF = 127  # of a soft mask's 255
_SURELY_OUTSIDE = 8


@dataclass(frozen=True, eq=False)
class Anchor:
    """A frame whose mask is trusted, usually the keyframe, and the ways back to it from the newest frame."""

    color: Layer
    mask: Layer
    table: np.ndarray  # see `color_table`
    flow: Layer | None  # frame pixels, for the cells of the newest window; None in the anchor's own frame
    object_motion: np.ndarray
    background_motion: np.ndarray

    @classmethod
    def at(cls, picture: Picture, mask: Layer, table: np.ndarray | None = None) -> Anchor:
        color = picture.level_for(mask.window)
        table = color_table(color.crop(mask.window), mask.image) if table is None else table
        return cls(color, mask, table, None, np.eye(3), np.eye(3))


@dataclass(frozen=True, eq=False)
class Evidence:
    window: Window
    planes: np.ndarray  # PLANES x H x W uint8
    sources: tuple[np.ndarray, np.ndarray]  # where each cell was in the last frame: by flow, and as background
    anchor: Anchor  # brought up to this frame


def gather(mask: Layer, anchor: Anchor, last: Picture, picture: Picture, was: Window, window: Window) -> Evidence:
    """`mask` is the object in `last`, in or near the window `was`, which has moved on to `window` in `picture`."""
    now, before, points = picture.level_for(window).crop(window), last.level_for(window), window.cells.points
    view = View.of_small(now)
    hint = cv2.add(picture.flow.crop(window.cells), (window.left - was.left, window.top - was.top, 0, 0))
    flow = estimate_flow(view, View.of_small(before.crop(was)), hint / np.float32(window.scale), ONE_THREAD)
    sources = cv2.scaleAdd(flow, window.scale, was.cells.points)

    inside = mask.at(sources)
    whole = fit_motion(points, sources, inside > HALF, window.scale)
    background = fit_motion(points, sources, inside < _SURELY_OUTSIDE, window.scale)
    origins = sources
    if anchor.flow is not None:
        origins = _corrected(sources + anchor.flow.at(sources), view, anchor.color, window)
    anchor = replace(
        anchor,
        flow=Layer(origins - points, window.cells),
        object_motion=anchor.object_motion @ whole,
        background_motion=anchor.background_motion @ background,
    )

    planes = np.empty((PLANES, window.height, window.width), np.uint8)
    fill_color(now, anchor.table, planes[:4])
    motions = anchor.object_motion, anchor.background_motion
    planes[4:7] = anchor.mask.between(origins), *(anchor.mask.crop(window, motion) for motion in motions)
    guesses = [anchor.color.between(origins), *(anchor.color.crop(window, motion) for motion in motions)]
    for plane, guess in zip(
        planes[7:12], [*guesses, before.between(sources), before.crop(window, background)], strict=True
    ):
        fill_mismatch(now, guess, plane)
    for plane, motion in zip(planes[12:], (whole, background), strict=True):
        cv2.resize(departure(points, sources, motion, window.scale), None, plane, CELL, CELL)
    return Evidence(window, planes, (sources, transformed(points, background)), anchor)


def _corrected(origins: np.ndarray, view: View, color: Layer, window: Window) -> np.ndarray:
    """Chained flow drifts. Measure what is left between the frame and the anchor as that flow shows it."""
    rest = estimate_flow(view, View.of_small(color.between(origins)), np.zeros_like(origins), ONE_THREAD)
    points = window.cells.points
    nearer = cv2.scaleAdd(rest, window.scale, points)
    return nearer + Layer(origins - points, window.cells).at(nearer)
