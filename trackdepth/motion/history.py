"""The motion of a colour stream: measured once per frame, and kept for a short while."""

from collections import deque

import numpy as np

from trackdepth.halves import Halves
from trackdepth.motion.fields import resample
from trackdepth.motion.flow import estimate_flow
from trackdepth.motion.snapshot import Motion, Step
from trackdepth.motion.view import Grid, View

HISTORY_S = 1.0
MAX_STEPS = 512
_MIN_STEPS = 8  # slow cameras keep this many, however old


class MotionHistory:
    """Keeps the last `seconds` of motion, in at most `most_steps` steps."""

    def __init__(
        self,
        grid: Grid,
        color_size: tuple[int, int],
        halves: Halves,
        *,
        seconds: float = HISTORY_S,
        most_steps: int = MAX_STEPS,
    ) -> None:
        self._grid, self._color_size, self._halves, self._seconds = grid, color_size, halves, seconds
        self._steps: deque[Step] = deque(maxlen=most_steps)
        self._last: tuple[View, Motion] | None = None

    def add(self, rgb: np.ndarray, timestamp: float, known: Motion | None = None) -> tuple[View, Motion]:
        """Take the next frame. Its time must be later than the last one's.

        `known` is another history's motion for this frame. It saves measuring, if it reaches back to the last frame.
        """
        view = View.of_image(rgb, self._grid)
        if self._last is not None:
            self._steps.append(Step(self._last[1].timestamp, timestamp, self._flow(view, *self._last, known)))
        while len(self._steps) > _MIN_STEPS and self._steps[0].end < timestamp - self._seconds:
            self._steps.popleft()
        self._last = view, Motion(self._grid, self._color_size, timestamp, tuple(self._steps))
        return self._last

    def _flow(self, view: View, last_view: View, last: Motion, known: Motion | None) -> np.ndarray:
        if known is not None and known.earliest <= last.timestamp:
            flow = known.flow_between(last.timestamp, known.timestamp)
            return resample(flow, self._grid.shape, *np.divide(last.cell_size, known.cell_size))
        expected = last.steps[-1].backward if last.steps else np.zeros((*self._grid.shape, 2), np.float32)
        return estimate_flow(view, last_view, expected, self._halves)
