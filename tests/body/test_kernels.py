"""The fused kernels, against plain statements of them."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import least_squares

from trackdepth.body import kalman, surfaces
from trackdepth.body.arms import MIRRORS, READINGS_AGO_S, VIEWS_SHARE, arm_features
from trackdepth.body.bones import Belief, fit_depths


@pytest.mark.parametrize("seed", range(3))
def test_fit_depths_is_least_squares(seed):
    rng, parents = np.random.default_rng(seed), np.array([-1, 0, 1, 1, 0])
    joints = rng.normal((0, 0, 2), 0.2, (5, 3))
    rays, bones = joints / joints[:, 2:], joints - joints[parents]
    beliefs = [
        Belief(values + rng.normal(0, 0.01, 5), rng.uniform(100, 1000, 5))
        for values in (joints[:, 2], bones[:, 2], np.linalg.norm(bones, axis=1))
    ]

    def misfits(z):
        bones = rays * z[:, None] - (rays * z[:, None])[parents]
        values = z, bones[:, 2], np.linalg.norm(bones, axis=1)
        errors = np.array(
            [np.sqrt(belief.weights) * (value - belief.values) for belief, value in zip(beliefs, values, strict=True)]
        )
        return np.concatenate([errors[0], *errors[1:, 1:]])

    fitted = fit_depths(parents, rays, beliefs[0].values + 0.03, *beliefs)
    np.testing.assert_allclose(fitted, least_squares(misfits, joints[:, 2]).x, atol=0.002)


def test_best_rungs_are_those_of_an_exhaustive_search():
    rng, ladder = np.random.default_rng(0), np.linspace(1, 3, surfaces.RUNGS)
    costs, parents = rng.uniform(0, 5, (3, surfaces.RUNGS)).astype(np.float32), np.array([-1, 0, 1])
    rays = np.array([(0, 0, 1), (0.1, 0, 1), (0.1, 0.1, 1)])
    steps, lengths = Belief(np.array([0, 0.1, -0.2]), np.full(3, 100.0)), Belief(np.full(3, 0.3), np.full(3, 900.0))
    spacing, step = ladder[1] - ladder[0], ladder - ladder[:, None]

    def bone_costs(joint):
        across = (rays[joint] - rays[joint - 1]) * ladder[surfaces.RUNGS // 2]
        length = np.linalg.norm(across + rays[joint] * step[..., None], axis=-1)
        pairs = (step - steps.values[joint], 100), (length - 0.3, 900)
        return sum(2 * np.sqrt(1 + 0.5 * error**2 / (1 / weight + spacing**2 / 4)) for error, weight in pairs)

    totals = (costs[0][:, None] + costs[1] + bone_costs(1))[..., None] + costs[2] + bone_costs(2)
    best = np.unravel_index(totals.argmin(), totals.shape)
    assert tuple(surfaces._best_rungs(costs, parents, rays, steps, lengths, ladder)) == best


@pytest.mark.parametrize("what", [kalman.POSITION, kalman.VELOCITY])
def test_a_kalman_row_is_the_textbook_filter(what):
    (row,) = kalman.start(np.array([[1.0, 2.0, 3.0]]), 0.5)
    kalman.coast(row, 0.1, 2.0, 1e5)
    kalman.observe(row, what, (0.3, 0.0, 0.0), 0.2)
    moving, seen = np.array([[1, 0.1], [0, 1]]), int(what == kalman.VELOCITY)
    covariance = moving @ np.diag([0.5, 1]) @ moving.T + 4 * np.array([[0.1**3 / 3, 0.1**2 / 2], [0.1**2 / 2, 0.1]])
    gain = covariance[seen] / (covariance[seen, seen] + 0.2)
    covariance -= np.outer(gain, covariance[seen])
    assert row[[kalman.POSITION, kalman.VELOCITY]] == pytest.approx((1, 0) + 0.3 * gain, rel=1e-4)
    assert row[kalman.POSITION_VARIANCE :] == pytest.approx(covariance[np.triu_indices(2)], rel=1e-4)


def test_arm_features_are_offsets_and_changes_in_metres_and_alike_for_both_arms():
    rng = np.random.default_rng(0)
    readings = rng.normal((0, 0, 2), 0.02, (len(READINGS_AGO_S), 4, 3))
    views, last = rng.normal(0, 0.02, (len(VIEWS_SHARE), 4, 2)), readings[0]
    expected = [0.5, *4 * last[0, :2], 1, 1, 0.5, 0.5]
    for joint, axis in product(range(4), range(3)):
        scale, past = last[0, 2] if axis < 2 else 1, readings[:, joint, axis]
        expected += [(past[0] - last[0, axis]) * scale / 0.2, *-np.diff(past) * scale / 0.05]
        if joint < 3 and axis < 2:
            expected += [*(views[:, joint, axis] - past[0]) * scale / 0.1]
    both = np.array([readings, readings * (-1, 1, 1)]), np.array([views, views * (-1, 1)])
    features = arm_features(*both, np.ones((2, 2), bool), np.full((2, 2), 0.3), np.full(2, 0.15), MIRRORS)
    np.testing.assert_allclose(features, [expected, expected], atol=1e-5)
