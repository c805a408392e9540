"""All that the model derives from one depth frame, once, for the colour frames that follow it."""

from __future__ import annotations

import cv2
import numpy as np

from trackdepth.engine.fast.blocks import DEPTH, MAPS, SEEN, STEADY
from trackdepth.engine.fast.memory import start_memory, update_memory
from trackdepth.engine.fast.table import CHANNELS, measure_changes, summarize, track_speeds
from trackdepth.engine.holes import blind_regions, fill_holes
from trackdepth.engine.predictor import Keyframe
from trackdepth.halves import Halves
from trackdepth.kernels import float32
from trackdepth.motion.ego import EgoMotion
from trackdepth.motion.fields import warp
from trackdepth.motion.flow import CELLS_PER_PATCH, refine_flow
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
        self.maps = np.empty((MAPS, rows * cell, columns * cell), np.float32)
        self.maps[DEPTH] = pad_to(fill_holes(key.depth), *self.maps.shape[1:])
        self.cell_depth = self.maps[DEPTH, cell // 2 :: cell, cell // 2 :: cell].copy()
        self.table = np.zeros((rows, columns, CHANNELS), np.float32)
        if last is None or last.timestamp < motion.earliest or key.timestamp - last.timestamp < _MIN_INTERVAL_S:
            start_memory(self.maps)
            summarize(self.maps, self.table, 0, rows)
        else:
            self._follow(last, motion, ego_motion, halves)
        self.maps[SEEN] = ~blind_regions(self.maps[DEPTH], self.maps[STEADY])

    def _follow(self, last: Anchor, motion: Motion, ego_motion: EgoMotion, halves: Halves) -> None:
        """Carry the memory on from the depth frame before, and measure speeds against it."""
        rows, interval = len(self.table), float32(self.timestamp - last.timestamp)
        rough = motion.flow_between(last.timestamp, self.timestamp, CELLS_PER_PATCH)
        flow = refine_flow(self.view, last.view, rough, halves)
        still, gain, offset = ego_motion.fit(flow, last.cell_depth)
        halves.run(
            update_memory, rows, self.maps, self.behind_picture, last.maps, last.behind_picture, still, gain, offset
        )
        summarize(self.maps, self.table, 0, rows)
        changes = measure_changes(self.maps, self.picture, last.maps, last.picture, flow, gain, offset, interval)
        halves.run(track_speeds, rows, self.table, last.table, changes, flow, interval)


def packed(view: View) -> np.ndarray:
    """One uint32 a pixel, with an alpha of 0."""
    return cv2.cvtColor(view.rgb, cv2.COLOR_RGB2RGBA).view(np.uint32)[..., 0] & _NO_ALPHA


def _color_at_capture(key: Keyframe, motion: Motion) -> np.ndarray:
    if abs(key.timestamp - key.picture_timestamp) < _SAME_INSTANT_S:
        return key.picture
    return warp(key.picture, motion.flow_between(key.picture_timestamp, key.timestamp), (1.0, 1.0), smooth=True)
