"""A person's bone lengths, and the depths that agree best with them and with everything else that is known."""

from typing import NamedTuple

import numpy as np

from trackdepth.body.anatomy import Anatomy
from trackdepth.kernels import kernel

_LENGTH_NOISE_M, _LENGTH_NOISE_SHARE = 0.004, 0.06  # landmarks slide along the limbs as they turn
_GUESS_ERROR_M, _GUESS_ERROR_SHARE = 0.01, 0.18  # of the detector's own lengths
_MEMORY_S = 10.0
_LEARNING_S = 0.05  # a bone measured for this long has half a guess's variance
_LARGEST_LESSON = 0.25  # of the length
_ROUNDS = 3


class Belief(NamedTuple):
    """A value for each joint, in metres, and one over its variance. A weight of 0 says nothing."""

    values: np.ndarray
    weights: np.ndarray


class BoneLengths:
    """Begin as the detector's guess, and are learned whenever both ends of a bone are measured."""

    def __init__(self, anatomy: Anatomy, shape_m: np.ndarray, *, constrain: bool) -> None:
        self._anatomy, self._constrain = anatomy, constrain
        self._lengths_m = np.linalg.norm(anatomy.bones(shape_m), axis=1)
        self._measured_s = np.zeros(len(shape_m))
        self.belief = self._believe()

    def learn(self, positions: np.ndarray, is_measured: np.ndarray, seconds: float) -> None:
        lesson_s = seconds * self._anatomy.at_both_ends(is_measured)
        self._measured_s = np.minimum(self._measured_s + lesson_s, _MEMORY_S)
        limit_m = _LARGEST_LESSON * self._lengths_m + _LENGTH_NOISE_M
        errors_m = np.clip(np.linalg.norm(self._anatomy.bones(positions), axis=1) - self._lengths_m, -limit_m, limit_m)
        self._lengths_m = self._lengths_m + errors_m * lesson_s / (self._measured_s + _LEARNING_S)
        self.belief = self._believe()

    def _believe(self) -> Belief:
        noise = (_LENGTH_NOISE_M + _LENGTH_NOISE_SHARE * self._lengths_m) ** 2
        guess_errors_m = _GUESS_ERROR_M + _GUESS_ERROR_SHARE * self._lengths_m
        ignorance = guess_errors_m**2 * _LEARNING_S / (self._measured_s + _LEARNING_S)
        return Belief(self._lengths_m, self._constrain / (noise + ignorance))


@kernel
def fit_depths(
    parents: np.ndarray, rays: np.ndarray, start: np.ndarray, depths: Belief, steps: Belief, lengths: Belief
) -> np.ndarray:
    """The depth of each joint along its ray (x, y, 1) that best fits three beliefs, by Gauss-Newton from `start`.

    They are of the depth itself, of the step in depth from the parent, and of the distance from the parent. Each bone
    ties only two joints, so a round is one pass up the tree and one down.
    """
    z, count = start.copy(), len(start)
    stiffness, pull = np.zeros(count), np.zeros(count)
    for _ in range(_ROUNDS):
        weights, forces = depths.weights + 1e-6, depths.weights * (depths.values - z)
        for joint in range(count - 1, 0, -1):
            parent = parents[joint]
            x = rays[joint, 0] * z[joint] - rays[parent, 0] * z[parent]
            y = rays[joint, 1] * z[joint] - rays[parent, 1] * z[parent]
            step = z[joint] - z[parent]
            length = np.sqrt(x * x + y * y + step * step) + 1e-9
            slope, excess = (x * rays[joint, 0] + y * rays[joint, 1] + step) / length, length - lengths.values[joint]
            stiffness[joint] = steps.weights[joint] + lengths.weights[joint] * (slope**2 + abs(excess) / length)
            pull[joint] = steps.weights[joint] * (steps.values[joint] - step) - lengths.weights[joint] * slope * excess
            passed_on = stiffness[joint] / (weights[joint] + stiffness[joint])
            weights[parent] += passed_on * weights[joint]
            forces[parent] += passed_on * (forces[joint] + pull[joint]) - pull[joint]
        moves = forces / weights
        for joint in range(1, count):
            held = stiffness[joint] * moves[parents[joint]]
            moves[joint] = (forces[joint] + pull[joint] + held) / (weights[joint] + stiffness[joint])
        z += moves
    return z
