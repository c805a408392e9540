"""Smooth motion as pure functions of time. Each takes an array of instants and answers for all of them."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

X_AXIS, Y_AXIS, Z_AXIS = np.eye(3)
PEAK_TO_MEAN_SPEED = 1.875  # of ease()


def ease(fraction: np.ndarray) -> np.ndarray:
    """The minimum-jerk profile from 0 to 1, which is how people move a limb."""
    x = np.clip(fraction, 0, 1)
    return x**3 * (10 - 15 * x + 6 * x**2)


def rotvec_to_matrix(rotvecs: np.ndarray) -> np.ndarray:
    """(..., 3) -> (..., 3, 3)"""
    return Rotation.from_rotvec(rotvecs.reshape(-1, 3)).as_matrix().reshape(*rotvecs.shape, 3)


def yaw_pitch_roll_to_matrix(angles: np.ndarray) -> np.ndarray:
    """(..., 3) radians about y, then the new x, then the new z -> (..., 3, 3)"""
    return Rotation.from_euler("YXZ", angles.reshape(-1, 3)).as_matrix().reshape(*angles.shape, 3)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def axes_along(z: np.ndarray, roughly_x: np.ndarray) -> np.ndarray:
    """(..., 3, 3) rotations whose third column lies along `z`, and whose first is as near `roughly_x` as it can be."""
    z = unit(z)
    y = unit(np.cross(z, roughly_x))
    return np.stack([np.cross(y, z), y, z], axis=-1)


class Keyframes:
    """Eases from each key to the next, and from the last back to the first, for ever."""

    def __init__(self, keys: np.ndarray, seconds_to_next: np.ndarray) -> None:
        self._keys = np.concatenate([keys, keys[:1]])
        self._times = np.concatenate([[0.0], np.cumsum(seconds_to_next)])
        self.period = float(self._times[-1])

    @classmethod
    def evenly(cls, keys: np.ndarray, period: float) -> "Keyframes":
        return cls(keys, np.full(len(keys), period / len(keys)))

    def __call__(self, times: np.ndarray) -> np.ndarray:
        place = np.interp(times % self.period, self._times, np.arange(len(self._times)))
        index = np.minimum(place.astype(int), len(self._times) - 2)
        start, end = self._keys[index], self._keys[index + 1]
        return start + (end - start) * ease(place - index).reshape(index.shape + (1,) * (self._keys.ndim - 1))


@dataclass(frozen=True, eq=False)
class Wobble:
    """A wandering 3-vector about zero: a sum of sines. Each field is sines x 3."""

    amplitudes: np.ndarray
    radians_per_s: np.ndarray
    phases: np.ndarray

    @classmethod
    def random(cls, rng: np.random.Generator, peak_speed: float, reach: float) -> "Wobble":
        """Moves at up to about `peak_speed` units a second, and strays up to about `reach` units."""
        shape = (3, 3)
        radians_per_s = max(1.0, peak_speed / reach) * rng.uniform(0.6, 1.4, shape) * [[0.7], [1.7], [4.5]]
        speeds = rng.uniform(0.2, 1, shape) * [[1.0], [0.6], [0.25]]
        speeds *= peak_speed / np.linalg.norm(speeds.sum(axis=0))
        return cls(speeds / radians_per_s, radians_per_s, rng.uniform(0, 2 * np.pi, shape))

    def __call__(self, times: np.ndarray) -> np.ndarray:
        return (self.amplitudes * np.sin(times[:, None, None] * self.radians_per_s + self.phases)).sum(axis=1)


STILL = Wobble(*np.zeros((3, 1, 3)))
