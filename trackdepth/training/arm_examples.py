"""Simulated arms, as a landmark detector and a late depth camera would report them. Nothing is rendered."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from trackdepth.body.arms import ARM_JOINTS, MAX_AGE_S, MIRRORS, READINGS_AGO_S, VIEWS_SHARE, arm_features
from trackdepth.synthetic import gestures
from trackdepth.synthetic.choreography import Choreography, Style
from trackdepth.synthetic.curves import yaw_pitch_roll_to_matrix
from trackdepth.synthetic.gestures import Move
from trackdepth.synthetic.skeleton import Skeleton
from trackdepth.synthetic.template import load_template
from trackdepth.training.task import Examples

_SECONDS, _RATE_HZ, _MOMENTS = 6, 100, 500
_ARM_RANGE = np.array([(-0.9, -1.35, -0.4, 0.33), (1.7, 1.2, 1.0, 0.99)])  # outward, upward, swivel and reach
_REACH_SUM = 1.33  # of a thrust's start and end, so that a folded arm stretches and a stretched one folds
_SET_MOVES_SHARE = 0.4  # the rest of the people move their arms at random
# MediaPipe's errors and the lifted depth's, for each of ARM_JOINTS: those that last, and those that come and go.
_LASTING_ERRORS_M = np.array([(0.012, 0.012, 0.025), (0.015, 0.015, 0.02), (0.008, 0.008, 0.01), (0.012, 0.012, 0.025)])
_PASSING_ERRORS_M = np.array(
    [(0.007, 0.007, 0.008), (0.016, 0.016, 0.02), (0.008, 0.008, 0.014), (0.007, 0.007, 0.008)]
)
_UNMEASURED_ERROR_M = 0.06
_MOST_CARRYING_ERROR_S = 0.012  # a carried landmark is off by its speed times this


def arm_examples(seed: int) -> Examples:
    rng = np.random.default_rng(seed)
    truth = _arms_in_view(rng)  # T x 2 x ARM_JOINTS x 3
    is_measured = _wander(rng, (*truth.shape[:3], 1), 0.1) < rng.uniform(1, 3)
    level = rng.uniform(0.3, 1.3) * np.exp(0.5 * _wander(rng, (*truth.shape[:3], 1), 0.1))
    errors = level * _PASSING_ERRORS_M * (_wander(rng, truth.shape, 0.06) + 0.3 * _wander(rng, truth.shape, 0.01))
    errors += _LASTING_ERRORS_M * rng.normal(size=truth.shape[1:])
    errors[..., 2:] += _UNMEASURED_ERROR_M * ~is_measured * _wander(rng, is_measured.shape, 0.1)
    seen = np.concatenate([(truth + errors)[..., :2] / truth[..., 2:], (truth + errors)[..., 2:]], axis=-1)

    read_s = rng.uniform(READINGS_AGO_S[-1], _SECONDS - 2 * MAX_AGE_S, _MOMENTS)
    ages_s = np.where(
        rng.random(_MOMENTS) < 0.5, rng.uniform(0.08, 0.14, _MOMENTS), rng.uniform(0, MAX_AGE_S, _MOMENTS)
    )
    now_s, rates = read_s + ages_s, np.gradient(truth, 1 / _RATE_HZ, axis=0)
    views = _at(seen, read_s[:, None] + ages_s[:, None] * VIEWS_SHARE)[..., :2]
    slip_m = np.linalg.norm(_at(rates, now_s)[..., :2], axis=-1) * rng.uniform(
        0, _MOST_CARRYING_ERROR_S, (_MOMENTS, 1, 1)
    )
    slips = (slip_m / _at(truth, now_s)[..., 2])[..., None] * rng.normal(size=(*slip_m.shape, 2))
    views += slips[:, None] * VIEWS_SHARE[:, None, None, None] ** 3
    lengths_m = np.linalg.norm(np.diff((truth + errors)[:, :, :3], axis=2), axis=-1).mean(axis=0)
    features = arm_features(
        _by_arm(_at(seen, read_s[:, None] - READINGS_AGO_S)),
        _by_arm(views),
        _at(is_measured.astype(float), read_s)[:, :, 1:3, 0].reshape(-1, 2) > 0.5,
        np.tile(lengths_m, (_MOMENTS, 1)) * rng.normal(1, 0.05, (2 * _MOMENTS, 2)),
        np.repeat(ages_s, 2),
        np.tile(MIRRORS, _MOMENTS),
    )
    changes = (_at(truth, now_s) - _at(seen, read_s))[:, :, 1:3, 2]
    targets = np.concatenate([changes, _at(rates, now_s)[:, :, 1:3, 2]], axis=-1).reshape(-1, 4)
    return {"features": features.astype(np.float16), "targets": targets.astype(np.float32)}


def _arms_in_view(rng: np.random.Generator) -> np.ndarray:
    template = load_template()
    build = rng.dirichlet(np.full(len(template.joints), 0.5)) * rng.uniform(0.75, 1.12)
    skeleton = Skeleton(np.tensordot(build, template.joints, 1))
    style = Style(
        _varied_exercise if rng.random() < _SET_MOVES_SHARE else _random_moves,
        heading=rng.normal(0, 0.4) if rng.random() < 0.8 else rng.uniform(-np.pi, np.pi),
        roam_m=(rng.uniform(0, 0.4), rng.uniform(0, 0.3)),
        turn_radians=rng.uniform(0, 1.5),
        tempo=rng.uniform(0.75, 1.15) if rng.random() < 0.7 else rng.uniform(0.02, 0.75),
    )
    _, joints = skeleton.place(Choreography(style, skeleton, rng)(np.arange(_SECONDS * _RATE_HZ) / _RATE_HZ))
    arms = joints[:, [[template.names.index(name) for name in arm] for arm in ARM_JOINTS]]
    distance_m = rng.uniform(1.5, 3.5)
    to_camera = yaw_pitch_roll_to_matrix(rng.normal(0, (0, 0.15, 0.05))) * (1, -1, -1)
    return (arms - (0, 1.3, 0)) @ to_camera + distance_m * rng.normal((0, -0.1, 1), (0.15, 0.1, 0))


def _varied_exercise(rng: np.random.Generator) -> list[Move]:
    """The synthetic person's routine, with every pose and speed changed by a random amount."""
    spread = rng.uniform(0, 0.12) * np.ptp(_ARM_RANGE, axis=0)

    def varied(arm: tuple[float, ...]) -> tuple[float, ...]:
        return *np.clip(rng.normal(arm[:4], spread), *_ARM_RANGE), *arm[4:]

    return [
        Move(
            varied(move.left), varied(move.right), move.peak_m_per_s * rng.uniform(0.7, 1.1), move.rest_s + _rest_s(rng)
        )
        for move in gestures.exercise(rng)
    ]


def _random_moves(rng: np.random.Generator) -> list[Move]:
    """Each arm goes anywhere, or thrusts or draws back in about its present direction, or stays."""
    low, high = _ARM_RANGE
    arms, moves = rng.uniform(low, high, (2, 4)), []
    for _ in range(30):
        goals = rng.uniform(low, high, (2, 4))
        thrusts = np.column_stack(
            [np.clip(rng.normal(0.6 * arms[:, :3], 0.3), low[:3], high[:3]), _REACH_SUM - arms[:, 3]]
        )
        arms = np.choose(rng.integers(3, size=(2, 1)), [goals, thrusts, arms])
        left, right = ((*arm, *gestures.LOW[4:]) for arm in arms)
        moves.append(Move(left, right, rng.uniform(1, 6), _rest_s(rng)))
    return moves


def _rest_s(rng: np.random.Generator) -> float:
    return 0.001 + (rng.exponential(0.3) if rng.random() < 0.25 else 0)


def _wander(rng: np.random.Generator, shape: tuple[int, ...], over_s: float) -> np.ndarray:
    """Noise of unit size that changes over about that time."""
    noise = gaussian_filter1d(rng.normal(size=shape), over_s * _RATE_HZ, axis=0)
    return noise / noise.std()


def _at(series: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    share, index = np.modf(times_s * _RATE_HZ)
    before, after = series[index.astype(int)], series[index.astype(int) + 1]
    return before + (after - before) * share.reshape(share.shape + (1,) * (series.ndim - 1))


def _by_arm(series: np.ndarray) -> np.ndarray:
    """Moments x times x 2 x ... to arms x times x ..."""
    return np.ascontiguousarray(series.swapaxes(1, 2)).reshape(-1, series.shape[1], *series.shape[3:])
