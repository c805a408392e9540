"""The flow from one picture back to an older one, over the colour frames between them."""

import cv2
import numpy as np

from trackdepth.halves import Halves
from trackdepth.motion.flow import CELLS_PER_PATCH, refine_flow
from trackdepth.motion.snapshot import Motion
from trackdepth.motion.view import View

# A longer chain drifts, so it is checked against the two pictures. A shorter one is better than that check.
MOST_UNCHECKED_STEPS = 8


def long_flow(new: View, old: View, motion: Motion, start: float, end: float, halves: Halves) -> tuple[np.ndarray, int]:
    """The flow from `new` at time `end` to `old` at `start`, and how many of its steps are unchecked."""
    steps = sum(start < step.end and step.start < end for step in motion.steps)
    if steps == 1:  # it has the noise that a chain averages away
        return cv2.blur(motion.flow_between(start, end), (3, 3)), steps
    if steps <= MOST_UNCHECKED_STEPS:
        return motion.flow_between(start, end), steps
    return refine_flow(new, old, motion.flow_between(start, end, CELLS_PER_PATCH), halves), 0
