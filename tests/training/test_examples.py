from pathlib import Path

import numpy as np

from tests.training.toy_task import ToyTask
from trackdepth.training.examples import prepare_examples

ORIGINS = [5, Path("7"), 3]


def images(task, origins, **options):
    return [examples["image"] for examples in prepare_examples(task, origins, **options)]


def test_workers_give_the_same_examples_in_the_same_order():
    np.testing.assert_array_equal(images(ToyTask("toy"), ORIGINS, workers=2), images(ToyTask("toy"), ORIGINS))


def test_cached_scenes_are_not_rendered_again(tmp_path):
    task = ToyTask("toy")
    rendered = images(task, [1, 2], cache=tmp_path / "cache")
    task.synthetic_examples = None
    np.testing.assert_array_equal(images(task, [1, 2], cache=tmp_path / "cache"), rendered)
