"""The recent motion of a colour stream, frozen at one frame."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from trackdepth.errors import TrackdepthError
from trackdepth.inputs import checked_points, checked_time
from trackdepth.motion.fields import extend, follow, reverse, warp
from trackdepth.motion.view import Grid, has_shape_of

_SMOOTH_TYPES = (np.uint8, np.uint16, np.float32, np.float64)
_CELLS_PER_PIXEL_TO_THIN = 1.4  # for an image this much coarser than the flow, every other vector is enough


@dataclass(frozen=True, eq=False)
class Step:
    """The motion between two neighbouring colour frames."""

    start: float
    end: float
    backward: np.ndarray

    @cached_property
    def forward(self) -> np.ndarray:
        return reverse(self.backward)

    def share(self, start: float, end: float) -> float:
        """How much of this step lies between two times."""
        return (min(end, self.end) - max(start, self.start)) / (self.end - self.start)


@dataclass(frozen=True, eq=False)
class Motion:
    """Carries what was measured at a recent time to `timestamp`. Immutable, so safe on any thread.

    Anything older than `earliest` is carried from there.
    """

    grid: Grid
    color_size: tuple[int, int]
    timestamp: float
    steps: tuple[Step, ...]  # oldest first

    @property
    def earliest(self) -> float:
        return self.steps[0].start if self.steps else self.timestamp

    @property
    def cell_size(self) -> tuple[float, float]:
        """The width and height, in colour pixels, that one flow vector covers."""
        (width, height), grid = self.color_size, self.grid
        return width / grid.width * grid.cell, height / grid.height * grid.cell

    def carry_points(self, xy: ArrayLike, since: float) -> np.ndarray:
        """Where the things at Nx2 colour pixels `xy` at time `since` are now."""
        points = checked_points(xy)
        cell = np.array(self.cell_size)
        cells = (points.reshape(-1, 2) + 0.5) / cell - 0.5
        for step, share in self._shares(checked_time(since), self.timestamp):
            cells = follow(step.forward, cells, share)
        return ((cells + 0.5) * cell - 0.5).reshape(points.shape)

    def carry_image(self, image: ArrayLike, since: float, *, smooth: bool = False) -> np.ndarray:
        """An HxW or HxWxC image from time `since`, of any size with the colour's shape, as it would be now.

        Values are copied, so ids and depths stay whole. `smooth` interpolates instead, for pictures and soft masks.
        """
        image = np.ascontiguousarray(image)
        if image.ndim not in (2, 3) or not image.size or not has_shape_of(image.shape[1::-1], self.color_size):
            width, height = self.color_size
            raise TrackdepthError(
                f"Got an image of shape {image.shape}; give one shaped like the {width}x{height} colour."
            )
        if smooth and image.dtype not in _SMOOTH_TYPES:
            raise TrackdepthError(f"Got a {image.dtype} image to interpolate; give uint8, uint16, float32 or float64.")
        (height, width), grid = image.shape[:2], self.grid
        stride = 2 if grid.width / grid.cell >= _CELLS_PER_PIXEL_TO_THIN * width else 1
        flow = self.flow_between(checked_time(since), self.timestamp, stride) / stride
        view_px = stride * grid.shrink * width / grid.width, stride * grid.shrink * height / grid.height
        return warp(image, flow, view_px, smooth=smooth)

    def until(self, timestamp: float) -> Motion:
        """The same motion, for carrying things only as far as an earlier time."""
        return replace(self, timestamp=timestamp)

    def flow_between(self, start: float, end: float, stride: int = 1) -> np.ndarray:
        """The field that leads from the picture at time `end` to that at `start`: a vector every `stride` cells."""
        rows, columns = self.grid.shape
        flow = np.zeros((rows // stride, columns // stride, 2), np.float32)
        for step, share in reversed(self._shares(start, end)):
            extend(flow, step.backward, share)
        return flow

    def _shares(self, start: float, end: float) -> list[tuple[Step, float]]:
        """The steps from `start` to `end`, oldest first, each with how much of it to take."""
        if not self.steps or start == end or max(start, end) <= self.earliest:
            return []
        first, last = (self._index_at(time) for time in (start, end))
        if start > end or first == last:
            # Depth may be captured just after the newest colour frame: the last step then goes on, for one more step.
            step = self.steps[last]
            return [(step, min(max((end - max(start, step.start)) / (step.end - step.start), -1.0), 2.0))]
        shares = [(step, step.share(start, end)) for step in self.steps[first : last + 1]]
        return [(step, share) for step, share in shares if share > 0]

    def _index_at(self, time: float) -> int:
        return min(bisect_right(self.steps, time, key=lambda step: step.end), len(self.steps) - 1)
