"""All that the model derives from one depth frame, once, for the colour frames that follow it."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from trackdepth.engine.fast.memory import Memory
from trackdepth.engine.fast.velocity import measure_velocities, resting_velocities
from trackdepth.engine.holes import blind_regions, fill_holes
from trackdepth.engine.predictor import Keyframe
from trackdepth.motion.ego import EgoMotion
from trackdepth.motion.fields import warp
from trackdepth.motion.flow import refine_flow
from trackdepth.motion.snapshot import Motion
from trackdepth.motion.view import View, pad_to

_MIN_INTERVAL_S = 0.002  # depth frames closer than this say nothing about velocity
_SAME_INSTANT_S = 0.0005


@dataclass(frozen=True, eq=False)
class Anchor:
    timestamp: float
    depth: np.ndarray  # filled, and padded to whole cells
    cell_depth: np.ndarray
    seen: np.ndarray  # float32: 0 in the wide regions that the sensor has not seen of late, and 1 elsewhere
    view: View  # the colour at the depth's own instant
    picture: np.ndarray
    velocities: np.ndarray
    memory: Memory

    @classmethod
    def of(cls, key: Keyframe, last: Anchor | None, motion: Motion, ego_motion: EgoMotion) -> Anchor:
        (rows, columns), cell = motion.grid.shape, motion.grid.cell
        depth = pad_to(fill_holes(key.depth), rows * cell, columns * cell)
        view = View.of_small(_color_at_capture(key, motion))
        picture = packed(view)
        if last is None or last.timestamp < motion.earliest or key.timestamp - last.timestamp < _MIN_INTERVAL_S:
            velocities, memory = resting_velocities(depth, rows, columns), Memory.of_first(depth, picture)
        else:
            flow = refine_flow(view, last.view, motion.flow_between(last.timestamp, key.timestamp), ego_motion.still.flow)
            ego = ego_motion.fit(flow, last.cell_depth)
            interval = np.float32(key.timestamp - last.timestamp)
            velocities = measure_velocities(
                depth, picture, last.depth, last.picture, last.velocities, flow, ego.gain, ego.offset, interval
            )
            memory = last.memory.updated(depth, picture, ego)
        cell_depth = depth[cell // 2 :: cell, cell // 2 :: cell].copy()
        seen = (~blind_regions(cv2.max(depth, memory.steady))).astype(np.float32)
        return cls(key.timestamp, depth, cell_depth, seen, view, picture, velocities, memory)


def packed(view: View) -> np.ndarray:
    """One uint32 a pixel, with an alpha of 0."""
    rgba = cv2.cvtColor(view.rgb, cv2.COLOR_RGB2RGBA)
    return (rgba.view(np.uint32) & np.array([255, 255, 255, 0], np.uint8).view(np.uint32))[..., 0]


def _color_at_capture(key: Keyframe, motion: Motion) -> np.ndarray:
    if abs(key.timestamp - key.picture_timestamp) < _SAME_INSTANT_S:
        return key.picture
    return warp(key.picture, motion.flow_between(key.picture_timestamp, key.timestamp), (1.0, 1.0), smooth=True)
