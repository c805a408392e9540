"""The protocols, and that the shipped model still reaches the figures that it is meant to."""

import numpy as np
import pytest

import trackdepth as td
from tests.scenes import BoxScene
from trackdepth.evaluation.footage import Pair, registered_pairs
from trackdepth.evaluation.recordings import score_recording
from trackdepth.evaluation.scores import Score, geometric_mean
from trackdepth.evaluation.truth import TruthScorer
from trackdepth.synthetic import SyntheticSource

SCENE = BoxScene((160, 120), speed=120)
PAIRS = [Pair(SCENE.rgb(time), SCENE.depth(time), time, SCENE.camera) for time in np.arange(8) / 30]


def test_holding_scores_one_and_the_first_frames_are_skipped():
    young, old = score_recording(PAIRS, "hold", ages=(1, 3))
    assert (young.frames, old.frames, young.ratio, old.ratio) == (5, 3, Score(1, 1), Score(1, 1))
    assert young.hold.rmse == pytest.approx(np.sqrt(2**2 * 2 * 4 * SCENE.side / (160 * 120)))


def test_a_recording_too_short_for_its_age_is_refused():
    with pytest.raises(td.TrackdepthError, match="age 3: that takes 6 depth frames"):
        score_recording(PAIRS[:5], "hold")


def test_fitting_a_pair_to_another_shape_keeps_its_geometry():
    fitted, corner = PAIRS[0].fitted((320, 180)), SCENE.camera.unproject((SCENE.left(0) - 0.5, SCENE.top - 0.5))
    np.testing.assert_allclose(fitted.camera.project(corner), np.argwhere(fitted.depth == 1)[0, ::-1] - 0.5)


def test_on_real_recordings(real_data):
    ratios = {}
    for folder in [*(real_data / "rgbd").iterdir(), *(real_data / "noisy").iterdir()]:
        with td.open_source(folder) as source:
            ratios[folder] = [result.ratio for result in score_recording(registered_pairs(source))]
        assert all(ratio.rmse < 1 and ratio.wrong < 1 for ratio in ratios[folder]), folder
    young, old = map(
        geometric_mean, zip(*(ages for folder, ages in ratios.items() if folder.parent.name == "rgbd"), strict=True)
    )
    assert young.wrong < 0.28 and old.wrong < 0.32 and young.rmse < 0.74 and old.rmse < 0.62


def test_on_the_reference_scene():
    scorer = TruthScorer()
    with SyntheticSource(seed=5, duration=0.6) as source:
        for index, frame in enumerate(td.DepthEngine().run(source)):
            if index % 3 == 0:
                scorer.add(frame, source.truth_at(frame.timestamp).depth)
    result = scorer.result()
    assert result.ratio.wrong < 0.4 and result.ratio.rmse < 0.55
    assert result.confidence_auc > 0.85 and result.holes_filled > 0.99
