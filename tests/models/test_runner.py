import os
import subprocess
import sys
from unittest.mock import Mock

import pytest
import torch

from tests.networks.tiny_autodepthnet import saved, tiny_network
from trackdepth import TrackdepthError
from trackdepth.models import choose_device, load_runner, read_model, require_torch


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return read_model(saved(tiny_network(), tmp_path_factory.mktemp("runner")))


@pytest.mark.parametrize(
    ("device", "gpu_is_faster", "has_gpu", "chosen"),
    [
        ("auto", True, True, "cuda"),
        ("auto", False, True, "cpu"),
        ("auto", True, False, "cpu"),
        ("cuda", False, True, "cuda"),
        ("cpu", True, True, "cpu"),
    ],
)
def test_choice_of_device(monkeypatch, device, gpu_is_faster, has_gpu, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_gpu)
    assert choose_device(device, gpu_is_faster=gpu_is_faster) == chosen


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"device": "cuda"}, "no CUDA GPU"), ({"device": "gpu"}, "'gpu'"), ({"threads": 0}, "threads is 0")],
)
def test_wrong_arguments_are_explained(model, monkeypatch, arguments, message):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(TrackdepthError, match=message):
        load_runner(model, **arguments)


def test_without_torch_only_the_gpu_and_training_are_refused(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert choose_device("auto", gpu_is_faster=True) == "cpu"
    with pytest.raises(TrackdepthError, match=r"needs torch.*trackdepth\[torch\]"):
        load_runner(model, device="cuda")
    with pytest.raises(TrackdepthError, match="Training needs torch"):
        require_torch("Training")


def test_without_a_driver_torch_is_not_imported_to_look_for_a_gpu(monkeypatch):
    monkeypatch.delitem(sys.modules, "torch")
    monkeypatch.setattr("ctypes.CDLL", Mock(side_effect=OSError))
    monkeypatch.setattr("trackdepth.models.devices.has_gpu", pytest.fail)
    assert choose_device("auto", gpu_is_faster=True) == "cpu"


def test_small_model_loads_neither_torch_nor_onnx(model):
    script = (
        "import sys; from trackdepth.models import load_runner, read_model; load_runner(read_model(sys.argv[1]));"
        "assert not {'torch', 'onnx'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, model.path], check=True)


def test_onnxruntime_keeps_no_usage_reports(model, tmp_path):
    """Its reporter would make a device id and a queue of events in the user's folders."""
    script = "import sys; from trackdepth.models import load_runner, read_model; load_runner(read_model(sys.argv[1]))"
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(tmp_path))
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"} | homes
    subprocess.run([sys.executable, "-c", script, model.path], env=environment, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))
