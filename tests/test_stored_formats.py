"""Files in format 1, as version 0.1.0 wrote them from synthetic scenes. Users have such files: never remake these."""

from pathlib import Path

import numpy as np
import pytest

import trackdepth as td
from tests.networks.tiny_autodepthnet import run_eagerly
from tests.scenes import BoxScene
from trackdepth.models import load_runner, read_model
from trackdepth.networks.saving import load_network

STORED = Path(__file__).parent / "format_1"
DEPTH_TO_COLOR = [[0.9998, 0, 0.02, 0.05], [0, 1, 0, -0.01], [-0.02, 0, 0.9998, 0.002], [0, 0, 0, 1]]


def test_rig_file():
    assert td.Rig.load(STORED / "rig.json") == td.Rig(
        td.Camera(1280, 720, 610.5, 611.25, 639.0, 361.5, (0.08, -0.15, 0.001, -0.0005, 0.05)),
        td.Camera(640, 576, 504.5, 504.75, 332.25, 348.0, (0.55, -0.02, 2e-4, -7e-4, -0.0027, 0.89, 0.086, -0.014)),
        DEPTH_TO_COLOR,
        raw_calibration='{"maker": "Caméra"}',
    )


def test_recording_keeps_its_rig_order_times_and_pixels():
    def summed(frame):
        if isinstance(frame, td.ColorFrame):
            return "colour", frame.timestamp, frame.rgb.sum()
        return "millimetres and IR", frame.timestamp, np.rint(1000 * frame.depth).sum(), frame.ir.sum()

    with td.open_source(STORED / "recording") as source:
        color, depth = td.Camera(64, 36, 34.0, 34.5, 31.5, 17.5), td.Camera(32, 24, 20.0, 20.5, 15.5, 11.5)
        assert source.rig == td.Rig(color, depth, DEPTH_TO_COLOR)
        assert list(map(summed, source)) == [
            ("colour", 0.0, 1031183),
            ("colour", 0.025, 1031125),
            ("millimetres and IR", 0.0, 1705036, 36317),
            ("colour", 0.05, 1032401),
            ("millimetres and IR", 1 / 30, 1678899, 36348),
            ("colour", 0.075, 1032182),
        ]


def test_model_gives_the_same_depth_in_onnxruntime_and_in_torch():
    model = read_model(STORED / "autodepthnet.onnx")
    assert (model.header.task, model.header.parameters, model.header.training["steps"]) == ("autodepthnet", 2995, 40)
    color = np.arange(16 * 16 * 3).astype(np.uint8).reshape(1, 16, 16, 3)
    inputs = np.linspace(1, 2, 16 * 16, dtype=np.float32).reshape(1, 1, 16, 16), color, 255 - color
    for depth in (load_runner(model)(*inputs)[0], run_eagerly(load_network(model), inputs)):
        assert depth[0, 0].diagonal()[::5] == pytest.approx([0.995999, 1.327998, 1.659998, 1.991998], abs=1e-4)


def test_fast_model_still_follows_a_moving_box_and_loads_for_fine_tuning():
    scene, path = BoxScene(speed=240), STORED / "fast.onnx"
    *_, predicted = scene.play(td.DepthEngine(model=path), 40, delay=0.05)
    *_, held = scene.play(td.DepthEngine(model="hold"), 40, delay=0.05)
    assert scene.wrong_share(predicted) < scene.wrong_share(held) / 4
    assert load_network(read_model(path)).parameter_count == 29808
