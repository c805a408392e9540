"""All that the model derives from one depth frame, once, for the colour frames that follow it."""

from __future__ import annotations

import cv2
import numpy as np

from trackdepth.engine.fast.blocks import DEPTH, MAPS, STEADY
from trackdepth.engine.fast.jumps import Jump, find_jump
from trackdepth.engine.fast.memory import start_memory, update_memory
from trackdepth.engine.fast.reach import long_flow
from trackdepth.engine.fast.table import CHANGE, CHANNELS, WEIGHT, measure_changes, no_changes, summarize, track_speeds
from trackdepth.engine.holes import far_limit, fill_holes_in_place, near_wide_holes
from trackdepth.engine.predictor import Keyframe
from trackdepth.halves import Halves
from trackdepth.kernels import float32
from trackdepth.motion.ego import EgoMotion
from trackdepth.motion.fields import warp
from trackdepth.motion.snapshot import Motion
from trackdepth.motion.view import View, pad_to

_MIN_INTERVAL_S = 0.002  # depth frames closer than this say nothing about speed
_SAME_INSTANT_S = 0.0005
_NO_ALPHA = np.array([255, 255, 255, 0], np.uint8).view(np.uint32)


class Anchor:
    def __init__(
        self, key: Keyframe, last: Anchor | None, motion: Motion, ego_motion: EgoMotion, halves: Halves
    ) -> None:
        (rows, columns), cell = motion.grid.shape, motion.grid.cell
        self.timestamp = key.timestamp
        self.view = View.of_small(_color_at_capture(key, motion))
        self.picture = packed(self.view)
        self.behind_picture = self.picture.copy()
        # Two sets of maps take turns, since the system is slow to hand out this much fresh memory.
        self.maps: np.ndarray = last._spare_maps if last else np.empty((MAPS, rows * cell, columns * cell), np.float32)
        self._spare_maps: np.ndarray = last.maps if last else np.empty_like(self.maps)
        pad_to(key.depth if key.filled is None else key.filled, rows * cell, columns * cell, out=self.maps[DEPTH])
        self.farthest = far_limit(key.depth)
        if key.filled is None:
            fill_holes_in_place(self.maps[DEPTH], self.farthest)
        middles = self.maps[:, cell // 2 :: cell, cell // 2 :: cell]
        self.cell_depth = middles[DEPTH].copy()
        self.table = np.zeros((rows, columns, CHANNELS), np.float32)
        self.jump = Jump()
        if last is None or last.timestamp < motion.earliest or key.timestamp - last.timestamp < _MIN_INTERVAL_S:
            start_memory(self.maps)
            summarize(self.maps, self.table, 0, rows)
        else:
            self._follow(last, motion, ego_motion, halves)
        self.is_blind = near_wide_holes(np.maximum(self.cell_depth, middles[STEADY])).ravel()

    def _follow(self, last: Anchor, motion: Motion, ego_motion: EgoMotion, halves: Halves) -> None:
        """Carry the memory on from the depth frame before, and measure speeds against it."""
        rows, interval = len(self.table), float32(self.timestamp - last.timestamp)
        flow, _ = long_flow(self.view, last.view, motion, last.timestamp, self.timestamp, halves)
        still, gain, offset = ego = ego_motion.fit(flow, last.cell_depth)
        changes, maps = no_changes(*gain.shape), self.maps

        def follow_rows(*span: int) -> None:
            update_memory(maps, self.behind_picture, last.maps, last.behind_picture, still, gain, offset, *span)
            summarize(maps, self.table, *span)
            measure_changes(changes, maps, self.picture, last.maps, last.picture, flow, gain, offset, interval, *span)

        halves.run(follow_rows, rows)
        if ego is ego_motion.still:
            self.jump = find_jump(changes[CHANGE], changes[WEIGHT], last.jump)
            changes[CHANGE] -= self.jump.sudden_m
        halves.run(track_speeds, rows, self.table, last.table, changes, flow, interval)


def packed(view: View) -> np.ndarray:
    """One uint32 a pixel, with an alpha of 0."""
    return cv2.cvtColor(view.rgb, cv2.COLOR_RGB2RGBA).view(np.uint32)[..., 0] & _NO_ALPHA


def _color_at_capture(key: Keyframe, motion: Motion) -> np.ndarray:
    if abs(key.timestamp - key.picture_timestamp) < _SAME_INSTANT_S:
        return key.picture
    return warp(key.picture, motion.flow_between(key.picture_timestamp, key.timestamp), (1.0, 1.0), smooth=True)
