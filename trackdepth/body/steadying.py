"""The last filter: it hides the small jumps that each new detection and depth image make, and lets large ones by."""

import numpy as np

from trackdepth.body.anatomy import Anatomy
from trackdepth.kernels import kernel

_SETTLING_S = 0.12  # how long a small jump of a still joint takes to show
_LARGE_JUMP_M = 0.016  # one of this size shows twice as quickly, and a larger one almost at once
_STILL_M_PER_S, _STILL_PER_AGILITY = 0.05, 0.35  # a speed well below this is mostly noise
_FORGOTTEN_S = 1.0


class Steadier:
    """Works by time, so it behaves alike at any frame rate. It moves with the joints' velocities, so it adds no lag."""

    def __init__(self, anatomy: Anatomy) -> None:
        self._still_m_per_s = _STILL_M_PER_S + _STILL_PER_AGILITY * anatomy.agilities[anatomy.carriers]
        self._positions = np.zeros((len(anatomy.names), 3))
        self._timestamp = -np.inf

    def step(self, timestamp: float, targets: np.ndarray, velocities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Nx3 positions and velocities, steadied."""
        seconds, self._timestamp = timestamp - self._timestamp, timestamp
        if seconds > _FORGOTTEN_S:
            self._positions, seconds = targets, 0.0
        self._positions, velocities = _steady(self._positions, seconds, targets, velocities, self._still_m_per_s)
        return self._positions, velocities


@kernel
def _steady(
    positions: np.ndarray, seconds: float, targets: np.ndarray, velocities: np.ndarray, still_m_per_s: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    positions, velocities = positions.copy(), velocities.copy()
    for joint in range(len(positions)):
        x, y, z = velocities[joint, 0], velocities[joint, 1], velocities[joint, 2]
        moving = ((x * x + y * y + z * z) / still_m_per_s[joint] ** 2) ** 2
        for axis in range(3):
            velocities[joint, axis] *= moving / (1 + moving)
            jump = targets[joint, axis] - positions[joint, axis] - seconds * velocities[joint, axis]
            haste = 1 + (jump / _LARGE_JUMP_M) ** 4 + moving
            positions[joint, axis] = targets[joint, axis] - jump * np.exp(-seconds * haste / _SETTLING_S)
    return positions, velocities
