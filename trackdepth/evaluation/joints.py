"""Scoring joints against the synthetic truth."""

from collections.abc import Mapping, Sequence

import numpy as np

from trackdepth.body.body import Body


def joint_errors(body: Body, truth: Mapping[str, np.ndarray], names: Sequence[str]) -> np.ndarray:
    """Metres, for each of `names`."""
    return np.linalg.norm([body.position(name) - truth[name] for name in names], axis=1)
