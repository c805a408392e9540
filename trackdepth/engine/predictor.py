"""What the engine asks of a model."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from trackdepth.geometry.camera import Camera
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
    timestamp: float
    picture: np.ndarray  # what `Predictor.picture` made of that colour frame
    picture_timestamp: float


class Predictor(Protocol):
    """Holds the state of one stream, from `start` on."""

    def start(self, camera: Camera) -> None:
        """Forget any earlier stream. `camera` describes the output; without a rig its field of view is a guess."""

    def picture(self, now: Moment) -> np.ndarray:
        """What to keep of this colour frame, in case depth turns out to have been captured with it."""

    def measure(self, key: Keyframe, motion: Motion) -> None:
        """Take newer depth. `motion` reaches the newest colour frame."""

    def predict(self, picture: np.ndarray, now: Moment) -> tuple[np.ndarray, np.ndarray]:
        """Fresh float32 depth and confidence for this colour frame. The engine lowers confidence with age."""
