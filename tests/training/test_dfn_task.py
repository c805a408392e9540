import numpy as np
import pytest
import torch
from PIL import Image

import trackdepth as td
from tests.superres.scenes import box_and_wall
from trackdepth.cli.app import main
from trackdepth.evaluation.enlarging import shrink_antialiased
from trackdepth.models import read_model
from trackdepth.training.dfn_task import shrink
from trackdepth.training.job import Job, train
from trackdepth.training.task import find_task
from trackdepth.training.trainer import Budget


@pytest.fixture
def depth_map(tmp_path):
    Image.fromarray((60 * box_and_wall()).astype(np.uint8)).save(tmp_path / "map.png")
    return tmp_path / "map.png"


@pytest.mark.parametrize("scale", [2, 16])
def test_training_shrinks_as_the_papers_protocol_does(scale):
    truth = box_and_wall(96, 96)
    np.testing.assert_allclose(shrink(torch.from_numpy(truth), scale), shrink_antialiased(truth, scale), atol=1e-5)


@pytest.mark.parametrize("name", ["dfn-x4", "dfn-realtime-x4"])
def test_a_seed_gives_the_same_examples_and_another_seed_others(name):
    first, again, other = (
        next(iter(find_task(name).synthetic_examples(seed).values())) for seed in (10**6, 10**6, 10**7)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_turning_a_patch_turns_its_answer_with_it():
    task = find_task("dfn-realtime-x2")
    patches = torch.rand(5, 6, 6)
    batch = task.draw_batch({"patches": patches, "answers": patches[:, 2:4, 2:4]}, 20)
    assert torch.equal(batch["answers"], batch["patches"][:, 2:4, 2:4])


@pytest.mark.parametrize(
    ("name", "options", "batch_size", "plain"),
    [
        ("dfn-x4", {"stages": 2, "channels": 16, "hidden": 16}, 2, "bicubic_mad"),
        ("dfn-realtime-x4", {}, 256, "nearest_mad"),
    ],
)
def test_a_brief_training_beats_plain_interpolation_and_its_model_runs(depth_map, name, options, batch_size, plain):
    out, data = depth_map.with_name("mine.onnx"), {"recordings": [depth_map], "held_out": [depth_map]}
    settings = {"options": options, "batch_size": batch_size, "learning_rate": 0.02, "device": "cpu"}
    outcome = train(
        Job(model=name, budget=Budget(steps=60 if options else 250), from_scratch=True, **data, **settings), out
    )
    assert outcome.after["mad"] < min(outcome.before["mad"], outcome.after[plain])
    assert td.super_resolve(box_and_wall(20, 30), 4, model=out).shape == (80, 120)


def test_a_shipped_model_is_fine_tuned_on_a_recording(tmp_path):
    with td.Recorder(tmp_path / "clip", td.Rig.aligned(td.Camera(160, 128, 100, 100, 79.5, 63.5))) as recorder:
        recorder.write(td.DepthMeasurement(box_and_wall(), 0.0))
        recorder.write(td.ColorFrame(np.zeros((128, 160, 3), np.uint8), 0.0))
    out = tmp_path / "mine.onnx"
    assert main(["train", "dfn-realtime-x2", str(tmp_path / "clip"), "--steps", "2", "--out", str(out)]) == 0
    assert read_model(out).header.options == read_model("dfn-realtime-x2").header.options


def test_a_map_with_no_readings_is_refused(tmp_path):
    np.save(tmp_path / "empty.npy", np.zeros((20, 20), np.float32))
    with pytest.raises(td.TrackdepthError, match="no depth readings"):
        find_task("dfn-x2").recorded_examples(tmp_path / "empty.npy")


def test_an_ablation_of_the_papers_network_trains_and_runs(depth_map):
    out, ablation = depth_map.with_name("paper.onnx"), ["--option", "stages=2", "--option", "channels=4"]
    command = ["train", "dfn-paper-x4", "--from-scratch", *ablation, "--scenes", "1", "--hold-out", str(depth_map)]
    assert main([*command, "--steps", "2", "--device", "cpu", "--out", str(out)]) == 0
    assert not read_model(out).header.options["folded"]
    assert td.super_resolve(box_and_wall(20, 30), 4, model=out).shape == (80, 120)
