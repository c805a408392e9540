"""One tracked person, or one hand, at one instant."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

import numpy as np

from trackdepth.errors import TrackdepthError
from trackdepth.inputs import checked_time

MAX_PREDICTION_S = 0.1  # a stalled camera must not send joints flying


class JointState(StrEnum):
    MEASURED = "measured"  # seen, and with depth of its own
    INFERRED = "inferred"  # hidden, out of view or in a hole: placed by its neighbours
    LOST = "lost"  # the person has not been seen lately, and the joint stays where it was


@dataclass(frozen=True, eq=False)
class Body:
    """N named joints in the colour camera's axes: x right, y down, z away. Every value is finite."""

    id: int
    timestamp: float
    names: tuple[str, ...]
    positions: np.ndarray  # Nx3 metres
    velocities: np.ndarray  # Nx3 metres a second
    confidences: np.ndarray  # N, from 0 to 1
    states: np.ndarray  # N strings, each equal to a JointState
    orientations_xyzw: np.ndarray | None = None  # Nx4, from each joint's axes to the camera's, if the detector has them

    def __post_init__(self) -> None:
        count = len(self.names)
        shapes = {"positions": (count, 3), "velocities": (count, 3), "confidences": (count,), "states": (count,)}
        if self.orientations_xyzw is not None:
            shapes["orientations_xyzw"] = (count, 4)
        for field, shape in shapes.items():
            vars(self)[field] = array = np.array(getattr(self, field), str if field == "states" else float)
            if array.shape != shape:
                raise TrackdepthError(f"Got {field} of shape {array.shape} for {count} joints; give {shape}.")
        vars(self)["names"] = tuple(self.names)

    @property
    def is_lost(self) -> bool:
        return bool((self.states == JointState.LOST).all())

    def index(self, name: str) -> int:
        if (index := _indices(self.names).get(name)) is None:
            raise TrackdepthError(f"This body has no joint {name!r}; it has {', '.join(self.names)}.")
        return index

    def position(self, name: str) -> np.ndarray:
        return self.positions[self.index(name)].copy()

    def velocity(self, name: str) -> np.ndarray:
        return self.velocities[self.index(name)].copy()

    def confidence(self, name: str) -> float:
        return float(self.confidences[self.index(name)])

    def state(self, name: str) -> JointState:
        return JointState(self.states[self.index(name)])

    def at(self, timestamp: float) -> Body:
        """The body moved on to a display time, by at most MAX_PREDICTION_S of its motion."""
        timestamp = checked_time(timestamp)
        ahead_s = min(max(timestamp - self.timestamp, -MAX_PREDICTION_S), MAX_PREDICTION_S)
        return replace(self, timestamp=timestamp, positions=self.positions + ahead_s * self.velocities)


@lru_cache(maxsize=16)
def _indices(names: tuple[str, ...]) -> dict[str, int]:
    return {name: index for index, name in enumerate(names)}
