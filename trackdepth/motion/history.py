"""The motion of a colour stream: measured once per frame, and kept for a short while."""

from collections import deque

import numpy as np

from trackdepth.halves import Halves
from trackdepth.motion.flow import estimate_flow
from trackdepth.motion.snapshot import Motion, Step
from trackdepth.motion.view import Grid, View

HISTORY_S = 1.0
MAX_STEPS = 512
_MIN_STEPS = 8  # slow cameras keep this many, however old


class MotionHistory:
    def __init__(self, grid: Grid, color_size: tuple[int, int], halves: Halves) -> None:
        self._grid, self._color_size, self._halves = grid, color_size, halves
        self._steps: deque[Step] = deque(maxlen=MAX_STEPS)
        self._last: tuple[View, float] | None = None

    def add(self, rgb: np.ndarray, timestamp: float) -> tuple[View, Motion]:
        """Take the next frame. Its time must be later than the last one's."""
        view = View.of_image(rgb, self._grid)
        if self._last is not None:
            last_view, last_time = self._last
            expected = self._steps[-1].backward if self._steps else np.zeros((*self._grid.shape, 2), np.float32)
            self._steps.append(Step(last_time, timestamp, estimate_flow(view, last_view, expected, self._halves)))
        while len(self._steps) > _MIN_STEPS and self._steps[0].end < timestamp - HISTORY_S:
            self._steps.popleft()
        self._last = view, timestamp
        return view, Motion(self._grid, self._color_size, timestamp, tuple(self._steps))
