import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from trackdepth.evaluation.scores import ConfidenceTally, Score, geometric_mean, score_frame, wrong_pixels


def test_a_pixel_is_wrong_when_it_matches_no_valid_truth_round_it():
    random = np.random.default_rng(0)
    truth = random.choice([0, 1, 1.5, 3], (20, 30)).astype(np.float32)
    depth = random.choice([0, 1.029, 1.031, 2, 3], (20, 30)).astype(np.float32)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(truth, 1), (3, 3))
    matches = (around > 0) & (np.abs(around - depth[..., None, None]) <= 0.01 + 0.02 * around)
    np.testing.assert_array_equal(wrong_pixels(depth, truth), ~matches.any(axis=(2, 3)))


def test_only_scored_pixels_count_and_no_output_is_an_error():
    truth, depth = np.full((1, 4), 2, np.float32), np.array([[2, 0, 2, 9]], np.float32)
    assert score_frame(depth, truth, np.array([[True, True, False, False]])) == Score(pytest.approx(2**0.5), 0.5)
    assert score_frame(depth, truth, truth < 0) is None


def test_ratios_are_combined_by_their_geometric_mean():
    ratios = [Score(1, 1).ratio_to(Score(2, 8)), Score(2, 1).ratio_to(Score(1, 2))]
    assert geometric_mean(ratios) == Score(pytest.approx(1), pytest.approx(0.25))


def test_the_area_under_the_curve_is_the_mann_whitney_statistic():
    random, tally = np.random.default_rng(0), ConfidenceTally()
    confidence = random.integers(0, 21, 4000) / 20
    wrong = random.random(4000) > confidence
    for part in (slice(1000), slice(1000, None)):
        tally.add(confidence[part], wrong[part])
    statistic = mannwhitneyu(confidence[~wrong], confidence[wrong]).statistic
    assert tally.area_under_roc == pytest.approx(statistic / wrong.sum() / (~wrong).sum())
