import numpy as np
import pytest
import torch
from trackdepth_vos import MaskPropagator
from trackdepth_vos.training.mask_task import jaccard_loss
from trackdepth_vos.training.scenes import PuppetScene

import trackdepth as td
from tests.adapters.vos.clips import j, moving, write_davis
from trackdepth.cli.app import main
from trackdepth.models import read_model
from trackdepth.networks.saving import load_network
from trackdepth.training.examples import gather_examples
from trackdepth.training.task import find_task


def test_scenes_are_repeatable_and_move():
    first, again = (list(PuppetScene(3).frames(3)) for _ in range(2))
    assert all(np.array_equal(a, b) for pair in zip(first, again, strict=True) for a, b in zip(*pair, strict=True))
    assert 0 < j(first[0][1], first[2][1]) < 1


def test_the_loss_is_least_for_the_true_mask():
    label = torch.zeros(1, 1, 8, 8)
    label[..., :4] = 1
    assert jaccard_loss(40 * label - 20, label) == pytest.approx(0, abs=1e-4)
    assert jaccard_loss(torch.zeros_like(label), label) == pytest.approx(1 - 17 / 49 + 2 * np.log(2), abs=1e-4)


def test_mirrored_batches_suit_the_shipped_refiner_as_well_as_plain_ones():
    task, network = find_task("mask-refiner"), load_network(read_model("mask-refiner"))
    examples = gather_examples([task.synthetic_examples(2)], "cpu")
    torch.manual_seed(0)
    with torch.no_grad():
        plain, mirrored = (task.validate(network, runs) for runs in (examples, task.draw_batch(examples, 6)))
    assert plain["J"] > plain["J by flow alone"]
    assert mirrored["J"] == pytest.approx(plain["J"], abs=0.04)


@pytest.mark.parametrize(
    "model", [["mask-refiner"], ["mask-autodepthnet", "--from-scratch", "--option", "channels=2", "--scenes", "1"]]
)
def test_a_model_trained_on_a_folder_propagates(tmp_path, model):
    frames, out = moving(11), tmp_path / "model.onnx"
    davis, held_out = (write_davis(tmp_path / name, {"a": frames}) for name in ("davis", "other"))
    for index in range(1, 11, 2):  # as in YouTube-VOS, not every frame has a mask
        (davis / "Annotations" / "a" / f"{index:05d}.png").unlink()
    options = ["--hold-out", str(held_out), "--steps", "2", "--device", "cpu", "--out", str(out)]
    assert main(["train", model[0], str(davis), *model[1:], *options]) == 0
    propagator = MaskPropagator(out, device="cpu")
    propagator.step(*frames[0])
    assert j(propagator.step(frames[1][0]), frames[1][1]) > 0.6


def test_a_folder_with_too_few_masks_is_refused(tmp_path):
    with pytest.raises(td.TrackdepthError, match="6 frames that have masks"):
        find_task("mask-refiner").recorded_examples(write_davis(tmp_path, {"a": moving(3)}))
