import numpy as np
import pytest
import torch

import trackdepth as td
from tests.networks.tiny_autodepthnet import tiny_network
from trackdepth.cli.app import main
from trackdepth.networks.autodepthnet import AutoDepthNet
from trackdepth.training.autodepthnet_task import AutoDepthNetTask, valid_rmse
from trackdepth.training.examples import gather_examples, prepare_examples

TASK = AutoDepthNetTask("autodepthnet")


def record_box(folder, frames=5, width=160, height=90, near_m=1.0):
    """A white box that slides across a black wall three times as far away, with a strip of holes."""
    with td.Recorder(folder, td.Rig.aligned(td.Camera(width, height, 100, 100, width / 2, height / 2))) as recorder:
        for index in range(frames):
            box = np.zeros((height, width), bool)
            box[25:65, 20 + 4 * index : 60 + 4 * index] = True
            depth = np.where(box, near_m, 3 * near_m).astype(np.float32)
            depth[:4] = 0
            recorder.write(td.DepthMeasurement(depth, index / 30))
            recorder.write(td.ColorFrame(np.repeat(box[..., None], 3, axis=2) * np.uint8(200), index / 30))
    return folder


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    folder = tmp_path_factory.mktemp("boxes")
    clips = [record_box(folder / "wide"), record_box(folder / "tall", width=90, height=120)]
    return gather_examples(prepare_examples(TASK, clips), "cpu")


def test_loss_ignores_holes_in_the_label():
    label = torch.tensor([1.0, 0.0, 2.0, 0.0]).view(1, 1, 2, 2)
    predicted = torch.tensor([1.3, 9.0, 1.6, 9.0]).view(1, 1, 2, 2).requires_grad_()
    assert valid_rmse(predicted, label).item() == pytest.approx((0.25 / 2) ** 0.5)
    valid_rmse(predicted, 0 * label).backward()
    assert not predicted.grad.any()


def test_augmented_colour_and_depth_show_the_box_in_one_place(frames):
    torch.manual_seed(0)
    batch = TASK.draw_batch(frames, 12)
    for depths, colors in ((batch["depth"], batch["color_then"]), (batch["label"], batch["color_now"])):
        for depth, color in zip(depths[:, 0], colors.float().mean(dim=3), strict=True):
            valid = depth > 0
            assert len(depth[valid].unique()) <= 2
            assert ((depth == 1) == (color > 50))[valid].float().mean() > 0.93
    assert not torch.equal(batch["depth"] == 1, batch["label"] == 1)


def test_pairs_never_span_two_clips(tmp_path):
    clips = [record_box(tmp_path / "near", frames=2, near_m=0.2), record_box(tmp_path / "far", frames=3, near_m=2)]
    torch.manual_seed(0)
    batch = TASK.draw_batch(gather_examples(prepare_examples(TASK, clips), "cpu"), 16)
    is_far, label_is_far = (batch[name].amax(dim=(1, 2, 3)) > 1 for name in ("depth", "label"))
    assert torch.equal(is_far, label_is_far)
    assert 0 < is_far.sum() < 16


def test_holding_scores_one_and_noise_scores_worse(frames):
    with torch.no_grad():
        assert list(TASK.validate(AutoDepthNet(1, 1), frames).values()) == pytest.approx([1, 1, 1])
        assert TASK.validate(tiny_network(cascades=1), frames)["RMSE/hold at age 1"] != pytest.approx(1)


def test_recording_of_one_frame_is_refused(tmp_path):
    with pytest.raises(td.TrackdepthError, match="2 or more"):
        TASK.recorded_examples(record_box(tmp_path / "short", frames=1))


def test_model_trained_on_a_recording_runs_in_the_engine(tmp_path):
    out, clip, held_out = tmp_path / "mine.onnx", record_box(tmp_path / "a"), record_box(tmp_path / "b", frames=2)
    small = ["--from-scratch", "--option", "cascades=1", "--option", "channels=4", "--steps", "3", "--batch-size", "1"]
    assert (
        main(["train", "autodepthnet-separable", str(clip), "--hold-out", str(held_out), "--out", str(out), *small])
        == 0
    )
    with td.open_source(clip) as source:
        frame = list(td.DepthEngine(model=out).run(source))[-1]
    np.testing.assert_allclose(frame.depth[4:], frame.measurement.depth[4:], rtol=0.2)
    assert not np.array_equal(frame.depth[4:], frame.measurement.depth[4:])
