"""What the refiner is shown of one object in a new frame. Training and propagation both gather it here.

Three guesses say where each pixel came from: the flow, the object moving as a whole, and the background moving as
a whole. Each is followed back to the last frame and to the anchor, and comes with how well its colours fit.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from trackdepth.halves import Halves
from trackdepth.motion.flow import estimate_flow
from trackdepth.motion.view import CELL, View
from trackdepth_vos.pictures import Hop, Picture
from trackdepth_vos.planes import color_table, departure, fill_color, fill_mismatch
from trackdepth_vos.rigid import fit_motion
from trackdepth_vos.windows import Layer, Window

PLANES = 16
ANCHOR_MASK_PLANE = 4
LAST_MASK_PLANE = 14  # by the flow, and in the next plane as background
HALF = 127  # of a soft mask's 255
_SURELY_OUTSIDE = 8
_ONE_THREAD = Halves(1)  # a window's flow is too small to share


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
    sources: np.ndarray  # where the flow says that each cell was in the last frame
    background: np.ndarray  # the 3x3 motion of the background, back to the last frame
    anchor: Anchor  # brought up to this frame


def gather(mask: Layer, anchor: Anchor, hop: Hop, was: Window, window: Window) -> Evidence:
    """`mask` is the object before the hop, in or near the window `was`, which has moved on to `window`."""
    now, before, points = hop.picture.level_for(window).crop(window), hop.last.level_for(window), window.cells.points
    shift = window.left - was.left, window.top - was.top, 0, 0
    hint = cv2.add(hop.flow.crop(window.cells), shift) / np.float32(window.scale)
    flow = estimate_flow(View.of_small(now), View.of_small(before.crop(was)), hint, _ONE_THREAD)
    sources = cv2.scaleAdd(flow, window.scale, was.cells.points)

    inside = mask.at(sources)
    whole = fit_motion(points, sources, inside > HALF, window.scale)
    background = fit_motion(points, sources, inside < _SURELY_OUTSIDE, window.scale)
    origins = sources if anchor.flow is None else sources + anchor.flow.at(sources)
    motions = anchor.object_motion @ whole, anchor.background_motion @ background
    anchor = Anchor(anchor.color, anchor.mask, anchor.table, Layer(origins - points, window.cells), *motions)

    planes = np.empty((PLANES, window.height, window.width), np.uint8)
    fill_color(now, anchor.table, planes[:4])
    planes[4:7] = anchor.mask.between(origins), *(anchor.mask.crop(window, motion) for motion in motions)
    guesses = [anchor.color.between(origins), *(anchor.color.crop(window, motion) for motion in motions)]
    for plane, guess in zip(
        planes[7:12], [*guesses, before.between(sources), before.crop(window, background)], strict=True
    ):
        fill_mismatch(now, guess, plane)
    for plane, motion in zip(planes[12:14], (whole, background), strict=True):
        cv2.resize(departure(points, sources, motion, window.scale), None, plane, CELL, CELL)
    planes[LAST_MASK_PLANE:] = mask.between(sources), mask.crop(window, background)
    return Evidence(window, planes, sources, background, anchor)
