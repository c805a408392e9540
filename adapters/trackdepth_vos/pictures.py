"""A frame as propagation keeps it, and the hop from one such to a later one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from trackdepth.motion.snapshot import Motion
from trackdepth_vos.windows import Layer, Window

_LEVEL_SLACK = 1.2  # a level a little coarser than a window aliases less than one much finer


@dataclass(frozen=True, eq=False)
class Picture:
    timestamp: float
    size: tuple[int, int]
    levels: tuple[Layer, ...]  # RGB, finest first, each half the size of the one before
    scene: int  # how many cuts came before it

    def level_for(self, window: Window) -> Layer:
        fitting = (level for level in reversed(self.levels) if level.window.scale <= window.scale * _LEVEL_SLACK)
        return next(fitting, self.levels[0])

    def reduced(self, most_pixels: int) -> Picture:
        """Without the levels that are larger."""
        small = tuple(level for level in self.levels if level.window.width * level.window.height <= most_pixels)
        return replace(self, levels=small or self.levels[-1:])


@dataclass(frozen=True, eq=False)
class Hop:
    """Two pictures, and the stream's motion as far as the later one."""

    last: Picture
    picture: Picture
    motion: Motion

    @property
    def crosses_cut(self) -> bool:
        return self.last.scene != self.picture.scene

    @cached_property
    def flow(self) -> Layer:
        """Frame pixels from each place in `picture` to where it was in `last`."""
        grid, flow = self.motion.grid, self.motion.flow_between(self.last.timestamp, self.picture.timestamp)
        return Layer(flow * np.float32(grid.shrink), Window(0, 0, grid.cell, *grid.shape[::-1]))
