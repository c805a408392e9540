"""Discs that wander before a wall: two cameras' frames, cheap enough to make for minutes on end."""

import heapq
import itertools

import cv2
import numpy as np

import trackdepth as td

RIG = td.Rig.aligned(td.Camera(160, 90, 120, 120, 79.5, 44.5))
_FRACTION_BITS = 4


class Discs:
    """The depth clock reads `time * (1 + drift) + offset_s`. `pace` bends time, to make the motion stop or repeat."""

    def __init__(self, offset_s=0.0, drift=0.0, *, seed=0, pace=lambda time: time):
        rng = np.random.default_rng(seed)
        self.offset_s, self.drift, self._pace = offset_s, drift, pace
        self._rates, self._phases = rng.uniform(1, 7, (3, 2, 3)), rng.uniform(0, 2 * np.pi, (3, 2, 3))
        self._walls = (rng.integers(60, 110, (90, 160, 1)) + rng.normal(0, 3, (17, 90, 160, 3))).astype(np.uint8)
        self._depth_walls = rng.normal(3, 0.018, (17, 90, 160)).astype(np.float32)

    def depth_time(self, time):
        return time * (1 + self.drift) + self.offset_s

    def colors(self, duration_s, fps=120, start_s=0.0):
        for index, time in enumerate(np.arange(start_s, duration_s, 1 / fps).tolist()):
            rgb = self._draw(self._walls[index % 17], time, (200, 180, 160))
            yield td.ColorFrame(cv2.convertScaleAbs(rgb, alpha=1 + 0.03 * np.sin(200 * np.pi * time)), time)

    def depths(self, duration_s, fps=30, start_s=0.0013):
        for index, time in enumerate(np.arange(start_s, duration_s, 1 / fps).tolist()):
            yield td.DepthMeasurement(self._draw(self._depth_walls[index % 17], time, 1.0), self.depth_time(time))

    def frames(self, duration_s, color_fps=120, depth_fps=30):
        """Both streams in order of capture."""
        colors = zip(itertools.count(0, 1 / color_fps), self.colors(duration_s, color_fps), strict=False)
        depths = zip(itertools.count(0, 1 / depth_fps), self.depths(duration_s, depth_fps), strict=False)
        return (frame for _, frame in heapq.merge(colors, depths, key=lambda timed: timed[0]))

    def _draw(self, wall, time, value):
        image = wall.copy()
        centres = (80, 45) + (24, 13) * np.sin(self._rates * self._pace(time) + self._phases).sum(axis=-1)
        for centre in (centres * 2**_FRACTION_BITS).astype(int).tolist():
            cv2.circle(image, centre, 9 << _FRACTION_BITS, value, cv2.FILLED, shift=_FRACTION_BITS)
        return image
