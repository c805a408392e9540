import json
import sys
from importlib.metadata import EntryPoint
from types import SimpleNamespace

import cv2
import pytest

from trackdepth.cli import doctor
from trackdepth.cli.app import main
from trackdepth.models import devices, shipped_models


@pytest.fixture(autouse=True)
def bare_computer(monkeypatch):
    monkeypatch.setattr(cv2, "VideoCapture", lambda index: SimpleNamespace(isOpened=lambda: False))
    monkeypatch.setattr(devices, "find_spec", lambda name: None)
    for name in ("pyk4a", "pyrealsense2"):
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delitem(sys.modules, "trackdepth_realsense.sdk", raising=False)


def test_it_says_what_works_and_how_to_get_the_rest(capsys):
    assert main(["doctor", "--json"]) == 0
    checks = {check["name"]: check for check in json.loads(capsys.readouterr().out)["checks"]}
    assert all(checks[name]["usable"] for name in ("trackdepth", "cpu", "hold", *shipped_models()))
    assert not any(checks[name]["usable"] for name in ("webcam", "cuda", "torch", "kinect", "realsense"))
    for extra in ("torch", "kinect", "realsense"):
        assert f'pip install "trackdepth[{extra}]"' in checks[extra]["detail"]


def test_a_broken_adapter_is_a_row_and_not_a_crash(capsys, monkeypatch):
    monkeypatch.setattr(doctor, "entry_points", lambda group: [EntryPoint("lidar", "no_lidar:checks", group)])
    assert main(["doctor"]) == 0
    assert "ModuleNotFoundError" in capsys.readouterr().out
