"""A whole body's motion: an endless routine of gestures, steps and turns."""

from dataclasses import dataclass

import numpy as np

from trackdepth.synthetic.curves import Y_AXIS, Keyframes, ease, rotvec_to_matrix
from trackdepth.synthetic.gestures import Repertoire, exercise, moves_to_keyframes
from trackdepth.synthetic.skeleton import Pose, Skeleton
from trackdepth.synthetic.template import load_template

SWAY_S = 1.0  # from one side to the other
STRIDE_S = 0.55
CROUCH_M = (0.02, 0.07)
FOOT_LIFT_PER_STEP_LENGTH = 0.18
SPEED_SAMPLE_S = 0.003


@dataclass(frozen=True)
class Style:
    """How someone moves. `place` is (x, z) on the floor, and a heading of 0 faces +z."""

    repertoire: Repertoire = exercise
    place: tuple[float, float] = (0.0, 0.0)
    heading: float = 0.0
    roam_m: tuple[float, float] = (0.33, 0.23)
    turn_radians: float = 1.3
    bend_radians: float = 0.04
    tempo: float = 1.0
    # The peak speeds of the palms and of the torso. Time slows wherever the routine would go faster.
    limits_m_per_s: tuple[float, float] | None = None


class Choreography:
    """Call it with T instants to get a `Pose`. Every part repeats with one period, so there is never a jump."""

    def __init__(self, style: Style, skeleton: Skeleton, rng: np.random.Generator) -> None:
        self._arms = moves_to_keyframes(style.repertoire(rng), rng)
        period = self._arms.period
        count = 2 * max(1, round(period / SWAY_S / 2))
        self._stance = Keyframes.evenly(_draw_stances(style, count, rng), period)
        trunk = rng.normal((0, style.bend_radians, 0), (0.2, 0.05, 0.06), (count + 3, 3))
        self._trunk = Keyframes.evenly(trunk, period)
        self._head = Keyframes.evenly(rng.normal(0, (0.2, 0.08, 0.05), (count + 1, 3)), period)
        self._stride_s = period / round(period / STRIDE_S)
        self._ankles = skeleton.rest[load_template().pair("ankle")] * (0.8, 1, 1)

        # The routine has a clock of its own, which reads `_routine_s` at `_real_s`.
        self._routine_s = np.array([0, period])
        self._real_s = self._routine_s / style.tempo
        if style.limits_m_per_s:
            self._limit_speeds(skeleton, style.tempo, *style.limits_m_per_s)
        self._start_s = rng.uniform(0, self._real_s[-1])

    def __call__(self, times: np.ndarray) -> Pose:
        return self._pose(np.interp((times + self._start_s) % self._real_s[-1], self._real_s, self._routine_s))

    def _limit_speeds(self, skeleton: Skeleton, tempo: float, hand_m_per_s: float, torso_m_per_s: float) -> None:
        template = load_template()
        self._routine_s = np.linspace(0, self._arms.period, round(self._arms.period / SPEED_SAMPLE_S))
        _, positions = skeleton.place(self._pose(self._routine_s))
        travel_m = np.linalg.norm(np.diff(positions, axis=0), axis=-1)
        hands_m = travel_m[:, template.pair("wrist") + template.pair("middle_mcp")].max(axis=1)
        torso_m = travel_m[:, [template.names.index("pelvis"), template.names.index("neck")]].max(axis=1)
        steps_s = np.max([np.diff(self._routine_s) / tempo, hands_m / hand_m_per_s, torso_m / torso_m_per_s], axis=0)
        self._real_s = np.concatenate([[0], np.cumsum(steps_s)])

    def _pose(self, times: np.ndarray) -> Pose:
        stance = self._stance(times)
        return Pose(
            stance[:, :3], stance[:, 3], self._trunk(times), self._head(times), self._arms(times), self._feet(times)
        )

    def _feet(self, times: np.ndarray) -> np.ndarray:
        """Each foot stays planted for half a stride, then swings to where the body will stand next."""
        half_stride_apart = np.array([0, 0.5])
        strides, phase = np.divmod(times[:, None] / self._stride_s + half_stride_apart, 1)
        planted_s = (strides - half_stride_apart + 0.25) * self._stride_s
        stances = self._stance(np.stack([planted_s, planted_s + self._stride_s]))
        offsets = rotvec_to_matrix(stances[..., 3:] * Y_AXIS) @ self._ankles[..., None]
        old, new = stances[..., :3] * (1, 0, 1) + offsets[..., 0]
        swing = ease(2 * phase - 1)[..., None]
        lift_m = FOOT_LIFT_PER_STEP_LENGTH * np.linalg.norm(new - old, axis=-1, keepdims=True)
        return old + (new - old) * swing + Y_AXIS * lift_m * np.sin(np.pi * swing)


def _draw_stances(style: Style, count: int, rng: np.random.Generator) -> np.ndarray:
    """count x (x, y, z, heading): from side to side, with a full turn on every third."""
    order = np.arange(count)
    x = style.roam_m[0] * (-1) ** order * rng.uniform(0.75, 1, count)
    z = style.roam_m[1] * rng.uniform(-1, 1, count)
    turns = np.where(order % 3 == 1, rng.choice([-1, 1], count) * rng.uniform(0.6, 1, count), rng.normal(0, 0.1, count))
    y = -rng.uniform(*CROUCH_M, count)
    return np.stack([style.place[0] + x, y, style.place[1] + z, style.heading + style.turn_radians * turns], axis=1)
