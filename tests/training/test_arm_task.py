import numpy as np
import pytest

import trackdepth as td
from trackdepth.body.arms import MODEL
from trackdepth.cli.app import main
from trackdepth.models import load_runner, read_model
from trackdepth.training.arm_examples import arm_examples
from trackdepth.training.task import find_task


def test_the_shipped_model_beats_held_depth_on_unseen_arms_and_keeps_fresh_depth():
    run, parts = load_runner(read_model(MODEL), threads=1), [arm_examples(seed) for seed in range(4)]
    features, targets = (np.concatenate([part[name] for part in parts], dtype=np.float32) for name in parts[0])
    (output,) = run(features)
    assert np.abs(output - targets)[:, 1].mean() < 0.65 * np.abs(targets[:, 1]).mean()
    features[:, 0] = -1  # an age of 0
    assert not run(features)[0][:, :2].any()


def test_it_fine_tunes_but_not_on_recordings(tmp_path):
    options = ["--scenes", "2", "--steps", "3", "--workers", "1", "--out", str(tmp_path / "a.onnx")]
    assert main(["train", MODEL, *options]) == 0
    tuned = read_model(tmp_path / "a.onnx").header.training["after"]
    assert tuned["wrist_mm"] < 0.75 * tuned["held_wrist_mm"]
    with pytest.raises(td.TrackdepthError, match="true joints"):
        find_task(MODEL).recorded_examples(tmp_path)
