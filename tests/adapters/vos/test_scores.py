import numpy as np
import pytest
from trackdepth_vos.scores import ClipScorer, Score

from tests.adapters.vos.clips import frame


def test_scores_of_known_masks():
    truth, found = np.zeros((2, 100, 100), np.uint8)
    truth[10:30, 10:30], found[10:30, 11:31], truth[60:70, 60:70], found[80:, 80:] = 1, 1, 2, 3
    scorer = ClipScorer()
    scorer.add(found, truth)
    assert scorer.scores() == {1: Score(pytest.approx(19 / 21), 1), 2: Score(0, 0)}


def test_scores_agree_with_the_vos_benchmark_package():
    evaluator = pytest.importorskip("vos_benchmark.evaluator").Evaluator()
    random, scorer = np.random.default_rng(0), ClipScorer()
    for _ in range(20):
        centres = {id_: random.integers(0, (192, 128)) for id_ in (1, 2, 7) if random.random() < 0.6}
        moved = {id_: centre + random.integers(-5, 6, 2) for id_, centre in centres.items() if random.random() < 0.8}
        masks = [frame(discs, radius=30)[1] for discs in ({7: (9, 9)} | moved, centres)]
        scorer.add(*masks)
        evaluator.feed_frame(*masks)
    js, fs = evaluator.conclude()
    assert scorer.scores() == {id_: Score(pytest.approx(js[id_] / 100), pytest.approx(fs[id_] / 100)) for id_ in js}
