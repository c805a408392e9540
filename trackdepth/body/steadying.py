"""The last filter: it hides the small jumps that each new detection and depth image make, and lets large ones by."""

import numpy as np

from trackdepth.body.anatomy import Anatomy
from trackdepth.kernels import kernel

_SETTLING_S = 0.06  # how long a small jump takes to show
_LARGE_JUMP_M = 0.01  # one of this size shows twice as quickly
_LARGE_DEPTH_JUMP_M = 0.02
_FORGOTTEN_S = 1.0
_STILL_M_PER_S = 0.1  # a speed well below this is mostly noise


class Steadier:
    """Works by time, so it behaves alike at any frame rate. It moves with the joints' velocities, so it adds no lag."""

    def __init__(self, anatomy: Anatomy) -> None:
        self._positions = np.zeros((len(anatomy.names), 3))
        self._timestamp = -np.inf

    def step(
        self, timestamp: float, rays: np.ndarray, z: np.ndarray, ray_speeds: np.ndarray, z_speeds: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Nx3 positions and velocities, from each joint's ray (x, y, 1), its depth along it, and their rates."""
        velocities = _steady(self._positions, timestamp - self._timestamp, rays, z, ray_speeds, z_speeds)
        self._timestamp = timestamp
        return self._positions.copy(), velocities


@kernel
def _steady(
    positions: np.ndarray, seconds: float, rays: np.ndarray, z: np.ndarray, ray_speeds: np.ndarray, z_speeds: np.ndarray
) -> np.ndarray:
    velocities = np.empty_like(positions)
    for joint in range(len(positions)):
        position, velocity = positions[joint], velocities[joint]
        for axis in range(3):
            velocity[axis] = rays[joint, axis] * z_speeds[joint] + (
                ray_speeds[joint, axis] * z[joint] if axis < 2 else 0
            )
        squared_speed = velocity[0] ** 2 + velocity[1] ** 2 + velocity[2] ** 2
        for axis in range(3):
            velocity[axis] *= squared_speed / (squared_speed + _STILL_M_PER_S**2)
            target = rays[joint, axis] * z[joint]
            if seconds < _FORGOTTEN_S:
                jump = target - position[axis] - seconds * velocity[axis]
                haste = 1 + (jump / (_LARGE_JUMP_M if axis < 2 else _LARGE_DEPTH_JUMP_M)) ** 2
                target -= jump * np.exp(-seconds * haste / _SETTLING_S)
            position[axis] = target
    return velocities
