"""A frame as propagation keeps it: at several sizes, with its motion since the frame before."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from trackdepth.halves import Halves
from trackdepth.motion.flow import estimate_flow
from trackdepth.motion.snapshot import Motion
from trackdepth.motion.view import CELL, Grid, View, halve
from trackdepth_vos.windows import Layer, Window

ONE_THREAD = Halves(1)  # these flows are too small to share

_MAX_VIEW_PIXELS = 160 * 120
_LEVEL_SLACK = 1.2  # a level a little coarser than a window aliases less than one much finer
_CUT_SHARE = 0.36  # of the difference between unrelated pixels, left after following the flow
_CUT_MIN_LEVELS = 6.0  # a smaller difference is noise
_CUT_COLOR_LEVELS = 48.0  # a larger change in the mean colour is no flicker


@dataclass(frozen=True, eq=False)
class Picture:
    timestamp: float
    size: tuple[int, int]
    levels: tuple[Layer, ...]  # RGB, finest first
    flow: Layer  # frame pixels from each place to where it was in the picture before
    follows_cut: bool = False

    def level_for(self, window: Window) -> Layer:
        fitting = (level for level in reversed(self.levels) if level.window.scale <= window.scale * _LEVEL_SLACK)
        return next(fitting, self.levels[0])

    def reduced(self, most_pixels: int) -> Picture:
        """Without the levels that are larger."""
        small = tuple(level for level in self.levels if level.window.width * level.window.height <= most_pixels)
        return replace(self, levels=small or self.levels[-1:])

    def following(self, skipped: Picture) -> Picture:
        """With flow that leads past the picture before, to the one before that."""
        flow = self.flow.image + skipped.flow.at(self.flow.window.points + self.flow.image)
        return replace(self, flow=Layer(flow, self.flow.window), follows_cut=self.follows_cut or skipped.follows_cut)


class _CoarseGrid(Grid):
    """The whole frame's flow only has to place the windows, so it is measured on a smaller view than the engine's."""

    @cached_property
    def shrink(self) -> int:
        factor = 2
        while self.width * self.height > _MAX_VIEW_PIXELS * factor**2:
            factor *= 2
        return factor


class PictureMaker:
    """Turns the frames of one stream into pictures."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size, self._grid = size, _CoarseGrid(*size)
        self._cells = Window(0, 0, self._grid.cell, *self._grid.shape[::-1])
        self._flow = np.zeros((*self._grid.shape, 2), np.float32)  # in view pixels
        self._last: tuple[View, Layer, float] | None = None

    def make(self, rgb: np.ndarray, timestamp: float, motion: Motion | None = None) -> Picture:
        """`rgb` is kept. `motion` saves measuring the flow, if it reaches back to the last frame."""
        levels = [Layer(rgb, Window(0, 0, 1, *self.size))]
        while levels[-1].window.scale < self._grid.shrink:
            image = halve(levels[-1].image)
            levels.append(Layer(image, Window(0, 0, 2 * levels[-1].window.scale, *image.shape[1::-1])))
        view = View.of_image(levels[-1].image, self._grid)
        coarse, is_cut = Layer(halve(view.rgb), self._cells), False
        if self._last is not None:
            last_view, last_coarse, last_time = self._last
            if motion is not None and motion.earliest <= last_time < motion.timestamp:
                self._flow = self._regridded(motion, last_time)
            else:
                self._flow = estimate_flow(view, last_view, self._flow, ONE_THREAD)
            is_cut = _is_cut(coarse.image, last_coarse.at(self._cells.points + self._flow * self._grid.shrink))
        self._last = view, coarse, timestamp
        return Picture(timestamp, self.size, tuple(levels), Layer(self._flow * self._grid.shrink, self._cells), is_cut)

    def _regridded(self, motion: Motion, since: float) -> np.ndarray:
        """The engine lays its cells over its depth, which may be smaller than the colour."""
        cell = motion.grid.cell * self.size[0] / motion.grid.width
        flow = Layer(motion.flow_between(since, motion.timestamp), Window(0, 0, cell, *motion.grid.shape[::-1]))
        return flow.crop(self._cells) * np.float32(cell / CELL / self._grid.shrink)


def _is_cut(now: np.ndarray, carried: np.ndarray) -> bool:
    """Whether the last frame, moved along the flow, explains this one little better than chance."""
    change = np.subtract(cv2.mean(now), cv2.mean(carried))
    carried = cv2.add(carried, tuple(change))  # a change of exposure is no cut
    left, by_chance = (cv2.norm(now, other, cv2.NORM_L1) / now.size for other in (carried, cv2.flip(carried, -1)))
    return left > max(_CUT_SHARE * by_chance, _CUT_MIN_LEVELS) or (
        np.abs(change).max() > _CUT_COLOR_LEVELS and left > _CUT_SHARE * by_chance * 0.7
    )
