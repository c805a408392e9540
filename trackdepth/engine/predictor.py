"""What the engine asks of a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from trackdepth.geometry.camera import Camera
from trackdepth.halves import Halves
from trackdepth.motion.snapshot import Motion
from trackdepth.motion.view import View


@dataclass(frozen=True, eq=False)
class Moment:
    """The newest colour frame."""

    rgb: np.ndarray  # at its own size; it goes on to the caller, so keep only copies
    view: View
    motion: Motion


@dataclass(frozen=True, eq=False)
class Keyframe:
    """A depth measurement at the output size, tied to the colour frame nearest to its capture."""

    depth: np.ndarray  # 0 in its holes; may be read-only
    filled: np.ndarray | None  # the same as `fill_holes` gives it, if that is at hand already
    timestamp: float
    picture: np.ndarray  # what `Predictor.picture` made of that colour frame
    picture_timestamp: float


class Predictor(Protocol):
    """Holds a model's state for one stream."""

    def picture(self, now: Moment) -> np.ndarray:
        """What to keep of this colour frame, in case depth turns out to have been captured with it."""

    def measure(self, key: Keyframe, motion: Motion) -> None:
        """Take newer depth. `motion` reaches the newest colour frame."""

    def predict(self, picture: np.ndarray, now: Moment, freshness: float) -> tuple[np.ndarray, np.ndarray]:
        """New float32 arrays of depth and confidence for this colour frame. Confidence is scaled by `freshness`."""


# A loaded model starts a predictor for each stream. The camera describes the output; with no rig it is a guess.
Model = Callable[[Camera, Halves], Predictor]
