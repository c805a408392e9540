"""What a body adapter provides. It only detects; the Tracker does the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from trackdepth.body.joints import Skeleton
from trackdepth.frames import DepthFrame


@dataclass(frozen=True, eq=False)
class Landmarks:
    """One person found in a picture, with a row for each joint of the detector's skeleton. NaN is a joint not found."""

    pixels_xy: np.ndarray  # Nx2 colour pixels, which may lie outside the picture
    shape_m: np.ndarray  # Nx3: the detector's own guess at the pose, in the camera's axes, about any origin
    confidences: np.ndarray  # N, from 0 to 1: how likely each joint is to be in view
    names: tuple[str, ...] | None = None  # what to call these joints, if not as the skeleton does: a left hand's


@dataclass(frozen=True, eq=False)
class MetricJoints:
    """One person already placed in space, with a row for each joint of the detector's skeleton."""

    positions: np.ndarray  # Nx3 metres in the colour camera's axes; NaN is a joint not found
    confidences: np.ndarray  # N, from 0 to 1; above 0.5 is observed, and up to that is guessed
    id: int | None = None  # the detector's own, which then is the Body's
    orientations_xyzw: np.ndarray | None = None  # Nx4, from each joint's axes to the colour camera's


@dataclass(frozen=True, eq=False)
class Detection:
    """Everybody in the frame that was captured at `timestamp`."""

    timestamp: float
    people: Sequence[Landmarks | MetricJoints]


class Detector(Protocol):
    """Used by one thread at a time, though not always the one that made it."""

    skeleton: Skeleton

    def detect(self, frame: DepthFrame) -> Iterable[Detection]:
        """Take a frame, and give the detections that are now finished, oldest first.

        A detector with a queue may give none, or those of earlier frames.
        """

    def close(self) -> None: ...
