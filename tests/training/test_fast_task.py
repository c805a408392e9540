import numpy as np
import pytest
import torch

import trackdepth as td
from tests.scenes import BoxScene
from trackdepth.cli.app import main
from trackdepth.models import read_model
from trackdepth.networks.saving import load_network
from trackdepth.training.examples import gather_examples
from trackdepth.training.fast_task import FastTask, from_every_side

TASK = FastTask("fast")


def test_the_shipped_model_beats_hold_on_a_scenes_examples_which_the_seed_fixes():
    examples = TASK.synthetic_examples(2)
    np.testing.assert_array_equal(examples["labels"], TASK.synthetic_examples(2)["labels"])
    with torch.no_grad():
        figures = TASK.validate(load_network(read_model("fast")), gather_examples([examples], "cpu"))
    assert figures["wrong/hold"] < 0.7


def test_crops_are_turned_and_turned_back():
    planes, shown = torch.rand(16, 1, 6, 6), []
    (back,) = from_every_side(lambda turned: shown.append(turned) or [turned], planes)
    assert torch.equal(back, planes) and not torch.equal(shown[0], planes)


@pytest.mark.parametrize("size", [(96, 64), (320, 240)])
def test_a_model_tuned_on_a_recording_loads_in_the_engine(tmp_path, size):
    scene, out = BoxScene(size, speed=90), tmp_path / "mine.onnx"
    first, second = (str(scene.write_recording(tmp_path / name, 6)) for name in "ab")
    assert (
        main(["train", "fast", first, "--hold-out", second, "--steps", "3", "--batch-size", "2", "--out", str(out)])
        == 0
    )
    assert scene.wrong_share(list(scene.play(td.DepthEngine(model=out), 8))[-1]) < 0.2
