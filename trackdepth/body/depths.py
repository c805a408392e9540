"""How far away one person's joints are.

Measured depth is late but exact, so it is read where the joints were when it was captured. From there each joint goes
on at its own speed, and the bones, whose foreshortening the newest picture shows, correct that.
"""

import numpy as np

from trackdepth.body import kalman
from trackdepth.body.anatomy import Anatomy
from trackdepth.body.arms import VIEWS_SHARE, Arms
from trackdepth.body.bones import Belief, BoneLengths, fit_depths
from trackdepth.body.kalman import POSITION, POSITION_VARIANCE, VELOCITY
from trackdepth.body.lifting import to_depth_pixels
from trackdepth.body.sighting import Sighting, to_rays
from trackdepth.body.surfaces import RUNGS, find_surfaces
from trackdepth.body.trail import Trail
from trackdepth.engine.holes import INVENTED_CONFIDENCE
from trackdepth.frames import DepthFrame
from trackdepth.geometry.camera import Camera
from trackdepth.kernels import kernel

MIN_DEPTH_M = 0.05
_READING_NOISE_M = 0.003
_READING_NOISE_PER_INSET = 0.03  # from one reading to the next
_INSET_ERROR_SHARE = 0.2  # lasting: people differ in build
_UNSEEN_NOISE_M = 0.04
_EXPECTATION_NOISE_M = 0.03
_SHAPE_MEMORY_S = 0.08  # for how long a measurement says more of a hand's shape than the detector does
_ARM_NOISE_M = 0.01
_UNREST_M_PER_S = 3.0  # of a wrist, in a second
_STOPPING_S = 0.6
_WRIST_STOPPING_S = 0.1
_SHORTEST_JOLT_S = 0.08
_LADDER_MARGIN_M = 0.15
_LONGEST_LESSON_S = 0.1


class Depths:
    def __init__(self, anatomy: Anatomy, trail: Trail, first: Sighting, *, constrain_bones: bool) -> None:
        self.is_measured = np.zeros(len(anatomy.names), bool)
        self._anatomy, self._trail, self._constrain_bones = anatomy, trail, constrain_bones
        self._bones = BoneLengths(anatomy, first.shape_m, constrain=constrain_bones)
        self._arms = Arms(anatomy) if Arms.are_in(anatomy) else None
        self._read_at_s = -np.inf
        self._rows = kalman.start(first.shape_m[:, 2:] - np.median(first.shape_m[:, 2]) + first.distance_m, 1.0)
        self._step_errors_m = np.zeros(len(anatomy.names))
        self._step_weights = anatomy.step_noises_m**-2

    def take(self, frame: DepthFrame, camera: Camera, latest: Sighting) -> None:
        """Read the frame's measurement, if it is new."""
        captured_s = frame.measurement.timestamp
        if captured_s > self._read_at_s and captured_s >= self._trail.earliest:
            self._read(frame.measured_depth, self._trail.at(captured_s), frame, camera, latest)
        elif self._read_at_s == -np.inf:
            # Nobody knows where this newcomer was at that time, but the engine has carried the depth to now.
            trusted = frame.depth * (frame.confidence > INVENTED_CONFIDENCE)
            self._read(trusted, self._trail.at(frame.timestamp), frame, camera, latest)

    def at(
        self, timestamp: float, points: np.ndarray, rays: np.ndarray, camera: Camera
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each joint's depth and its rate of change, given the trail's points for that time, and their rays."""
        anatomy, age_s = self._anatomy, max(timestamp - self._read_at_s, 0.0)
        rows = _coast(self._rows, age_s, anatomy.agilities)
        z, rates, weights = rows[:, POSITION].copy(), rows[:, VELOCITY], ~anatomy.is_finger / rows[:, POSITION_VARIANCE]
        if arms := self._arms:
            earlier = np.concatenate([self._trail.at(timestamp - (1 - share) * age_s) for share in VIEWS_SHARE[:-1]])
            views = np.concatenate([to_rays(earlier[:, :2], camera), rays]).reshape(len(VIEWS_SHARE), -1, 3)
            z[arms.joints], rates[arms.joints] = arms.forecast(age_s, views, self._bones.belief.values)
            weights[arms.joints] = _ARM_NOISE_M**-2
            if self._constrain_bones:
                arms.keep_in_reach(rays, z, rates, self._bones.belief.values)
        own_z, carriers = points[:, 2], anatomy.carriers
        recalled_m = np.where(anatomy.is_finger, np.exp(-age_s / _SHAPE_MEMORY_S), 1) * self._step_errors_m
        steps = Belief(anatomy.bones(own_z) + recalled_m, self._step_weights)
        start = z[carriers] + own_z - own_z[carriers]
        z = fit_depths(anatomy.parents, rays, start, Belief(z, weights), steps, self._bones.belief)
        return np.maximum(z, MIN_DEPTH_M), rates[carriers]

    def _read(self, depth: np.ndarray, points: np.ndarray, frame: DepthFrame, camera: Camera, latest: Sighting) -> None:
        anatomy, lengths, timestamp = self._anatomy, self._bones.belief, frame.measurement.timestamp
        since_s, rays = timestamp - self._read_at_s, to_rays(points[:, :2], camera)
        rows = self._rows if since_s == np.inf else _coast(self._rows, since_s, anatomy.agilities)
        expected_weights = ~anatomy.is_finger / (rows[:, POSITION_VARIANCE] + _EXPECTATION_NOISE_M**2)
        steps = Belief(anatomy.bones(points[:, 2]), self._step_weights)
        readings, support = find_surfaces(
            depth,
            to_depth_pixels(points[:, :2], frame),
            camera.fx * depth.shape[1] / camera.width,
            rays,
            anatomy,
            latest.confidences,
            (Belief(rows[:, POSITION].copy(), expected_weights), steps, lengths),
            _ladder(latest),
        )
        self.is_measured = support > 0
        weights = support / (_READING_NOISE_M + _INSET_ERROR_SHARE * anatomy.insets_m) ** 2
        z = fit_depths(anatomy.parents, rays, readings, Belief(readings, weights + 1), steps, lengths)
        if self._arms:
            z = self._arms.uncovered(rays, z, self.is_measured)
        self._step_errors_m = anatomy.bones(z) - steps.values
        self._bones.learn(rays * z[:, None], self.is_measured, min(since_s, _LONGEST_LESSON_S))
        if self._arms:
            self._arms.read(timestamp, rays, z, self.is_measured)
        noises_m = _READING_NOISE_M + _READING_NOISE_PER_INSET * anatomy.insets_m
        variances = 1 / (support / noises_m**2 + _UNSEEN_NOISE_M**-2)
        self._rows = kalman.start(z[:, None], variances) if since_s == np.inf else _observe(rows, z, variances, since_s)
        self._read_at_s = timestamp


def _ladder(sighting: Sighting) -> np.ndarray:
    """Every depth that one of this person's joints may have."""
    reach_m = np.linalg.norm(np.ptp(sighting.shape_m, axis=0)) / 2 + _LADDER_MARGIN_M
    return sighting.distance_m + np.linspace(-reach_m, reach_m, RUNGS)


@kernel
def _coast(rows: np.ndarray, seconds: float, agilities: np.ndarray) -> np.ndarray:
    rows = rows.copy()
    for joint, agility in enumerate(agilities):
        stopping_s = _STOPPING_S * (_WRIST_STOPPING_S / _STOPPING_S) ** agility
        kalman.coast(rows[joint], seconds, agility * _UNREST_M_PER_S, stopping_s)
    return rows


@kernel
def _observe(rows: np.ndarray, depths: np.ndarray, variances: np.ndarray, since_s: float) -> np.ndarray:
    for joint in range(len(rows)):
        error = depths[joint] - rows[joint, POSITION]
        kalman.allow_for_jolt(rows[joint], error**2, variances[joint], max(since_s, _SHORTEST_JOLT_S))
        kalman.observe(rows[joint], POSITION, (error, 0.0, 0.0), variances[joint])
    return rows
