"""Each fused kernel beside a plain NumPy statement of it."""

import cv2
import numpy as np
import pytest
from scipy.special import expit, softmax

from tests.scenes import BoxScene
from trackdepth.engine.fast import features as feature
from trackdepth.engine.fast.blocks import BEHIND, DEPTH, MAPS, STEADY, VOTES
from trackdepth.engine.fast.candidates import CANDIDATES, CARRIED, HELD, MEASURED_LOGIT, candidates_of_pixels
from trackdepth.engine.fast.choice import choose_depth
from trackdepth.engine.fast.memory import start_memory, update_memory
from trackdepth.engine.fast.neighbours import CLOSE, cheapest_nearby
from trackdepth.engine.fast.speckle import despeckle
from trackdepth.engine.fast.weights import tents
from trackdepth.frames import DepthMeasurement
from trackdepth.training.fast_examples import describing_stream

SCENE = BoxScene((128, 96), speed=240)
ROWS, COLUMNS = 24, 32
YS, XS = (axis.ravel() for axis in np.indices((96, 128)))


@pytest.fixture(scope="module")
def description():
    stream, witness = describing_stream(SCENE.size, None)
    stream.advance(SCENE.rgb(0), 0.0, [DepthMeasurement(SCENE.depth(0), 0.0)])
    stream.advance(SCENE.rgb(1 / 30), 1 / 30, [])
    return witness.description


def test_candidates_hold_and_carry_the_old_depth_and_take_its_change(description):
    change = np.full((ROWS, COLUMNS), 0.25, np.float32)
    values, measured = candidates_of_pixels(description.offers, change, YS, XS).reshape(2, CANDIDATES, 96, 128)
    np.testing.assert_array_equal(values[HELD], SCENE.depth(0))
    assert (values[CARRIED][SCENE.box(1 / 30)] == 1.25).mean() > 0.9
    assert measured[:5].all() and not measured[5:].any()


def test_features_are_squashed_ratios_and_colour_gaps(description):
    features, cues, _ = description
    gap = np.abs(
        np.diff(
            [cv2.resize(SCENE.rgb(t), (64, 48), interpolation=cv2.INTER_AREA).astype(int) for t in (0, 1 / 30)], axis=0
        )
    )
    gap = gap.reshape(ROWS, 2, COLUMNS, 6).mean(axis=(1, 3)) / 12
    np.testing.assert_allclose(features[feature.HELD_GAP], gap / (1 + gap), atol=0.15)
    ahead = (SCENE.top + 16) // 4, (SCENE.left(0) + SCENE.side + 2) // 4
    assert features[feature.HELD][ahead] == pytest.approx(40 / 41, abs=0.01)  # (3 m / 1 m - 1) / 5%, squashed
    assert np.abs(features).max() < 1 and not cues[feature.BY_SPEED].any()


def without_speckle(depth, is_unsure):
    depth = depth.copy()
    for y in range(1, len(depth) - 1):
        median, own = cv2.medianBlur(depth[y - 1 : y + 2].astype(np.float32), 3)[1], depth[y]
        is_replaced = (is_unsure[y] & (median > 0) & (own > 0)) | (np.abs(median - own) < 0.05 * own)
        depth[y, 1:-1] = np.where(is_replaced, median, own)[1:-1]
    return depth


def test_noise_and_unsure_pixels_take_the_median_round_them():
    random = np.random.default_rng(0)
    depth = (random.choice([0, 1, 3], (20, 37), p=[0.1, 0.3, 0.6]) * random.normal(1, 0.01, (20, 37))).astype("f")
    confidence = random.random(depth.shape, np.float32)
    expected = without_speckle(depth, confidence < 0.5)
    despeckle(depth, confidence, np.float32(0.5), np.empty((3, 37), np.float32), 1, 19)
    np.testing.assert_array_equal(depth, expected)


def test_each_pixel_takes_the_weighted_median_of_its_candidates(description):
    logits = np.random.default_rng(0).normal(0, 1.5, (CANDIDATES + 1, ROWS, COLUMNS)).astype(np.float32)
    change, depth, confidence = np.zeros((ROWS, COLUMNS), np.float32), *np.empty((2, 96, 128), np.float32)
    choose_depth(description.offers, logits, change.ravel(), np.float32(1), tents(4), depth, confidence, 0, ROWS)

    values, measured = candidates_of_pixels(description.offers, change, YS, XS)
    per_pixel = np.stack([cv2.resize(plane, (128, 96)).ravel() for plane in logits[:CANDIDATES]])
    weights = softmax(per_pixel + MEASURED_LOGIT * measured, axis=0)
    median = np.quantile(values, 0.5, axis=0, weights=weights, method="inverted_cdf").reshape(96, 128)
    median = without_speckle(median, confidence < 0.9)
    assert np.mean(np.abs(depth - median) > 1e-4) < 0.005
    undisputed = np.ptp(values, axis=0).reshape(ROWS, 4, COLUMNS, 4).max(axis=(1, 3)) == 0
    np.testing.assert_allclose(confidence[::4, ::4][undisputed], expit(logits[-1])[undisputed], atol=0.04)


def test_the_cheapest_cell_nearby_is_the_least_of_its_window():
    cost = np.random.default_rng(0).uniform(1, 2, (9, 11)).astype(np.float32)
    found = np.vstack([cheapest_nearby(cost, CLOSE, 0.0, *rows) for rows in ((0, 4), (4, 9))])
    np.testing.assert_array_equal(cost[found >> 16, found & 0xFFFF], cv2.erode(cost, np.ones((5, 5), np.uint8)))


@pytest.mark.parametrize(
    ("readings", "steady", "behind"),
    [
        ([3.0, 3.06, 2.94], 3.0, 3.0),
        ([3, 3, 3, 1], 3, 3),
        ([3, 3, 1, 1, 1], 1, 3),
        ([1, 1, 3, 3, 3], 3, 3),
        ([3, 3, 9, 3, 3], 3, 3),
        ([-3, 1, 1, 1, -3, -3, -3, -3], -3, -3),
    ],
    ids=["noise", "flicker", "covered", "uncovered", "outlier", "lasting hole"],
)
def test_the_memory_keeps_the_steady_surface_and_the_one_behind(readings, steady, behind):
    maps, picture = np.full((MAPS, 4, 4), readings[0], np.float32), np.zeros((2, 2), np.uint32)
    still, gain = np.zeros((1, 1, 2), np.float32), np.ones((1, 1), np.float32)
    start_memory(maps)
    for reading in readings[1:]:
        old, maps = maps, np.zeros_like(maps)
        maps[DEPTH] = reading
        update_memory(maps, picture.copy(), old, picture, still, gain, np.float32(0), 0, 1)
    np.testing.assert_allclose(maps[[STEADY, BEHIND], 0, 0], (steady, behind), atol=1e-5)
    assert maps[VOTES].min() >= 0
