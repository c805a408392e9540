"""Telling from its edges how a depth map was sampled."""

from typing import Literal

import numpy as np

from trackdepth.superres.holes import fill_from_nearest

Sampling = Literal["point", "averaged"]

_MIN_SHOULDER = 0.06  # of a step; an antialiased shrink leaves at least 0.11 of it in the next step along
_MIN_SOFT_SHARE = 0.65  # of the edges, each counted by its height squared
_MOST_PIXELS_READ = 1 << 20


def detect_sampling(depth: np.ndarray) -> Sampling:
    """A shrink that averages spreads every edge over several pixels, and a sensor's point samples jump across it.

    Blind to unit and offset.
    """
    filled = fill_from_nearest(depth)  # a sensor's edges often run through holes
    soft = total = 0.0
    for lines in (filled, filled.T):
        steps = np.diff(lines[:: -(-lines.size // _MOST_PIXELS_READ)].astype(np.float64))
        before, step, after = steps[:, :-2], steps[:, 1:-1], steps[:, 2:]
        energy = step**2 * (np.abs(step) >= np.maximum(np.abs(before), np.abs(after)))
        soft += energy[np.maximum(before * step, after * step) > _MIN_SHOULDER * energy].sum()
        total += energy.sum()
    return "averaged" if soft > _MIN_SOFT_SHARE * total else "point"
