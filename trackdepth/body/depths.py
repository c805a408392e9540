"""How far away one person's joints are.

Measured depth is late but exact, so it is read where the joints were when it was captured. From there each joint goes
on at its own speed, and the bones, whose foreshortening the newest picture shows, correct that.
"""

import numpy as np

from trackdepth.body import kalman, surfaces
from trackdepth.body.anatomy import Anatomy
from trackdepth.body.bones import Belief, BoneLengths, fit_depths
from trackdepth.body.kalman import POSITION, POSITION_VARIANCE, VELOCITY
from trackdepth.body.sighting import Sighting
from trackdepth.kernels import kernel

MIN_DEPTH_M = 0.05
_READING_NOISE_M, _READING_NOISE_PER_INSET = 0.004, 0.1
_UNSEEN_NOISE_M = 0.08
_STEP_NOISE_M, _STEP_NOISE_SHARE = 0.03, 0.3  # of the detector's own z, along a bone
_FINGER_STEP_NOISE_M = 0.008
_FINGER_MEMORY_S = 0.08  # for how long a measurement says more of a hand's shape than the detector does
_UNREST_M_PER_S, _UNREST_PER_SPEED = 1.5, 2.0
_STOPPING_S = 0.3
_WRIST_STOPPING_S = 0.1
_JOLT_S = 0.08
_LADDER_MARGIN = 1.5  # times the skeleton's reach
_LONGEST_LESSON_S = 0.1


class Depths:
    def __init__(self, anatomy: Anatomy, first: Sighting, *, constrain_bones: bool) -> None:
        self._anatomy = anatomy
        self.bones = BoneLengths(anatomy, first.shape_m, constrain=constrain_bones)
        self.read_at_s = -np.inf
        self.is_measured = np.zeros(len(anatomy.names), bool)
        self._rows: np.ndarray | None = None
        self._step_errors_m = np.zeros(len(anatomy.names))
        step_noise_m = _STEP_NOISE_M + _STEP_NOISE_SHARE * self.bones.belief.values
        self._step_weights = np.where(anatomy.is_finger, _FINGER_STEP_NOISE_M, step_noise_m) ** -2.0
        self._reach_m = _LADDER_MARGIN * np.linalg.norm(first.shape_m - first.shape_m.mean(axis=0), axis=1).max() + 0.1

    def read(
        self,
        depth: np.ndarray,
        timestamp: float,
        pixels: np.ndarray,
        focal_px: float,
        rays: np.ndarray,
        own_z: np.ndarray,
        latest: Sighting,
    ) -> None:
        """Take in a depth image, given where the joints were in it and the detector's own z for them."""
        anatomy, lengths, confidences = self._anatomy, self.bones.belief, latest.confidences
        rows = self._coasted(timestamp, own_z, latest.distance_m)
        expected = Belief(rows[:, POSITION].copy(), ~anatomy.is_finger / (rows[:, POSITION_VARIANCE] + 0.03**2))
        steps = Belief(anatomy.bones(own_z), self._step_weights)
        middle_m = latest.distance_m
        ladder = np.linspace(max(middle_m - self._reach_m, MIN_DEPTH_M), middle_m + self._reach_m, surfaces.RUNGS)
        shares, sums, holes = surfaces.sample_surfaces(depth, pixels, focal_px / middle_m, anatomy.insets_m, ladder)
        costs = surfaces.depth_costs(shares, holes, anatomy.insets_m, confidences, expected, ladder)
        rungs = surfaces.best_rungs(costs, anatomy.parents, rays, steps, lengths, ladder)
        readings, support = surfaces.read_rungs(shares, sums, holes, anatomy.insets_m, confidences, rungs, ladder)

        self.is_measured = support > 0
        weights = support / (_READING_NOISE_M + _READING_NOISE_PER_INSET * anatomy.insets_m) ** 2
        weights[~self.is_measured] = 1.0
        z = fit_depths(anatomy.parents, rays, readings, Belief(readings, weights), steps, lengths)
        self._step_errors_m = (anatomy.bones(z) - steps.values) * anatomy.is_finger
        self.bones.learn(rays * z[:, None], self.is_measured, min(timestamp - self.read_at_s, _LONGEST_LESSON_S))
        variances = 1 / (weights + _UNSEEN_NOISE_M**-2)
        if self._rows is None:
            rows = kalman.start(z[:, None], variances)
        else:
            _observe(rows, z, variances)
        self._rows, self.read_at_s = rows, timestamp

    def at(
        self, timestamp: float, rays: np.ndarray, own_z: np.ndarray, distance_m: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each joint's depth and its rate of change, given the joints' rays and the detector's own z at that time."""
        anatomy, rows = self._anatomy, self._coasted(timestamp, own_z, distance_m)
        expected = Belief(rows[:, POSITION].copy(), ~anatomy.is_finger / rows[:, POSITION_VARIANCE])
        recalled = np.exp(-abs(timestamp - self.read_at_s) / _FINGER_MEMORY_S)
        steps = Belief(anatomy.bones(own_z) + recalled * self._step_errors_m, self._step_weights)
        carriers = np.where(anatomy.is_finger, anatomy.anchors, np.arange(len(rays)))
        start = expected.values[carriers] + own_z - own_z[carriers]
        z = fit_depths(anatomy.parents, rays, start, expected, steps, self.bones.belief)
        return np.maximum(z, MIN_DEPTH_M), rows[carriers, VELOCITY]

    def _coasted(self, timestamp: float, own_z: np.ndarray, distance_m: float) -> np.ndarray:
        if self._rows is None:
            return kalman.start((own_z - np.median(own_z) + distance_m)[:, None], 1.0)
        return _coast(self._rows, max(timestamp - self.read_at_s, 0.0), self._anatomy.agilities)


@kernel
def _coast(rows: np.ndarray, seconds: float, agilities: np.ndarray) -> np.ndarray:
    rows = rows.copy()
    for joint, agility in enumerate(agilities):
        unrest = agility * (_UNREST_M_PER_S + _UNREST_PER_SPEED * abs(rows[joint, VELOCITY]))
        kalman.coast(rows[joint], seconds, unrest, _STOPPING_S + agility * (_WRIST_STOPPING_S - _STOPPING_S))
    return rows


@kernel
def _observe(rows: np.ndarray, depths: np.ndarray, variances: np.ndarray) -> None:
    for joint in range(len(rows)):
        error = depths[joint] - rows[joint, POSITION]
        kalman.allow_for_jolt(rows[joint], error**2, variances[joint], _JOLT_S)
        kalman.observe(rows[joint], POSITION, (error, 0.0, 0.0), variances[joint])
