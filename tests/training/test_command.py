"""`trackdepth train`, on the toy task, whose recordings are just numbers."""

import os
import subprocess
import sys

import pytest

from tests.training.toy_task import ToyTask
from trackdepth import TrackdepthError
from trackdepth.cli.app import main
from trackdepth.models import read_model
from trackdepth.training import job
from trackdepth.training.trainer import Budget

pytestmark = pytest.mark.usefixtures("toy_package")
NEW = ["toy", "--from-scratch", "--steps", "30"]
TRAIN_TWICE = """
import atexit, pathlib, sys, weakref, torch
from trackdepth.training.job import Job, leave_one_out
from trackdepth.training.trainer import Budget

atexit.register(lambda: print("alive" if group() else "gone"))
job = Job(model="toy", from_scratch=True, budget=Budget(steps=2), recordings=["1", "2"], device="cpu")
for _ in leave_one_out(job, pathlib.Path(sys.argv[1])):
    group = weakref.ref(torch.distributed.group.WORLD)
"""


@pytest.fixture
def out(tmp_path):
    return tmp_path / "new folder" / "model.onnx"


def train(out, *arguments):
    return main(["train", *map(str, arguments), "--out", str(out), "--device", "cpu"])


def record(path):
    return read_model(path).header.training


def test_new_model_is_trained_and_then_fine_tuned(out, capsys):
    assert train(out, *NEW, "--scenes", "4", "--option", "channels=6") == 0
    assert "step 30" in capsys.readouterr().out
    tuned = out.with_name("tuned.onnx")
    assert train(tuned, out, "1", "2", "--steps", "30") == 0
    assert read_model(tuned).header.options == {"channels": 6}
    assert record(tuned)["before"]["error"] == pytest.approx(record(out)["after"]["error"], rel=0.01)
    assert record(tuned)["after"]["error"] < record(out)["after"]["error"] < record(out)["before"]["error"]
    assert sorted(out.parent.iterdir()) == [out, tuned]


def test_new_network_borrows_the_weights_that_fit(out):
    train(out, *NEW)
    assert train(out.with_name("next.onnx"), *NEW, "--borrow", out) == 0
    assert record(out.with_name("next.onnx"))["before"] == pytest.approx(record(out)["after"], rel=0.01)


def test_no_recording_is_both_trained_and_validated_on(out, monkeypatch, capsys):
    seen, prepare = [], job.prepare_examples

    def spy(task, origins, **options):
        seen.append([origin.name for origin in origins])
        return prepare(task, origins, **options)

    monkeypatch.setattr(job, "prepare_examples", spy)
    assert train(out, *NEW, "1", "2", "3", "4", "--hold-out", "4", "--leave-one-out") == 0
    assert seen == [["1"], ["2", "3"], ["2"], ["1", "3"], ["3"], ["1", "2"], ["4"], ["1", "2", "3"]]
    assert capsys.readouterr().out.count("Left out") == 3


@pytest.mark.parametrize(("stop", "interval_s"), [(KeyboardInterrupt, 60), (MemoryError, 0)])
def test_interrupted_run_resumes_to_the_same_model(out, monkeypatch, capsys, stop, interval_s):
    unbroken, loss, calls = out.with_name("unbroken.onnx"), ToyTask.loss, iter(range(25))
    train(unbroken, *NEW)

    def interrupted_loss(*arguments):
        if next(calls, None) is None:
            raise stop
        return loss(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(job, "CHECKPOINT_INTERVAL_S", interval_s)
        patch.setattr(ToyTask, "loss", interrupted_loss)
        assert train(out, *NEW) != 0
    assert train(out, *NEW) == 1
    assert "--resume" in capsys.readouterr().err
    assert train(out, *NEW, "--resume") == 0
    assert record(out)["after"] == record(unbroken)["after"]


def test_existing_model_is_replaced_only_when_asked(out):
    out.parent.mkdir()
    out.write_text("precious")
    assert train(out, *NEW) == train(out, *NEW, "--resume") == 1
    assert out.read_text() == "precious"
    assert train(out, *NEW, "--overwrite") == 0


def test_python_call_takes_plain_strings_and_replaces_nothing_unasked(out):
    plan = job.Job(model="toy", from_scratch=True, budget=Budget(steps=2), recordings=["1"], held_out=["2"])
    assert job.train(plan, str(out)).steps == 2
    with pytest.raises(TrackdepthError, match="already exists"):
        job.train(plan, out)
    with pytest.raises(TrackdepthError, match="steps or minutes"):
        Budget()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "There is no model"),
        (["hold", "--from-scratch"], "trainable models are"),
        (["toy", "--option", "channels=4"], "--from-scratch"),
        ([*NEW, "--option", "channels"], "NAME=VALUE"),
        ([*NEW, "--option", "depth=4"], "depth"),
        ([*NEW, "--minutes", "nan"], "above 0"),
        ([*NEW, "--learning-rate", "0"], "above 0"),
        ([*NEW, "--scenes", "0"], "nothing to train on"),
        ([*NEW, "1", "--leave-one-out"], "two recordings"),
        ([*NEW, "--prepare-only"], "--cache"),
    ],
)
def test_mistake_gets_one_line(out, capsys, arguments, message):
    assert train(out, *arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not out.exists()


@pytest.fixture
def torchrun(toy_package, pytestconfig):
    """Runs two processes, and gives what they printed."""
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    loopback = ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [toy_package, pytestconfig.rootpath]))}
    return lambda *command: subprocess.check_output([*launcher, *loopback, *command], env=env, text=True, timeout=180)


def test_two_processes_under_torchrun_learn_from_each_others_batches(out, torchrun):
    alone, arguments = out.with_name("alone.onnx"), [*NEW, "1", "2"]
    printed = torchrun("-m", "trackdepth", "train", *arguments, "--out", out, "--device", "cpu")
    train(alone, *arguments)
    assert printed.count("Wrote") == 1
    assert record(out)["before"] == record(alone)["before"]
    assert record(alone)["after"]["error"] != record(out)["after"]["error"] < record(out)["before"]["error"] / 2


def test_under_torchrun_a_script_trains_twice_and_its_group_is_gone_before_python_ends(out, tmp_path, torchrun):
    (script := tmp_path / "twice.py").write_text(TRAIN_TWICE)
    assert torchrun(script, out).count("gone") == 2
    assert len(list(out.parent.iterdir())) == 2
