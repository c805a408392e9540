"""upsample, evaluate, bench and demo."""

import json

import av
import numpy as np
import pytest
from PIL import Image

import trackdepth as td
from tests.scenes import BoxScene
from trackdepth.cli.app import main
from trackdepth.cli.panels import SideBySide

SCENE = BoxScene((160, 120), speed=90)


@pytest.fixture
def recording(tmp_path):
    return SCENE.write_recording(tmp_path / "in")


def run_json(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def depths_in(folder):
    with td.open_source(folder) as source:
        return [item for item in source if isinstance(item, td.DepthMeasurement)]


def count_frames(video):
    with av.open(video) as container:
        return sum(1 for _ in container.decode(video=0))


def test_upsample_writes_depth_for_every_colour_frame(recording, tmp_path, capsys):
    out, video = tmp_path / "out", tmp_path / "side.mp4"
    result = run_json(capsys, "upsample", recording, "--depth-every", 4, "--out", out, "--video", video)
    depths = depths_in(out)
    assert result["frames"] == len(depths) == count_frames(video) == 12
    assert [depth.timestamp for depth in depths] == pytest.approx(np.arange(12) / 30)
    assert np.mean([SCENE.wrong_share(depth) for depth in depths]) < 0.08
    assert td.open_source(out).rig == td.Rig.aligned(SCENE.camera)


def test_colour_before_any_depth_gets_an_empty_frame(recording, tmp_path, capsys):
    result = run_json(capsys, "upsample", recording, "--depth-delay", 0.1, "--size", "80X60", "--out", tmp_path / "out")
    assert result["frames_before_depth"] == 3
    assert [depth.depth.any() for depth in depths_in(tmp_path / "out")] == [False] * 3 + [True] * 9


def test_an_interrupted_upsample_leaves_a_readable_recording(recording, tmp_path, monkeypatch):
    push_color = td.DepthEngine.push_color

    def interrupted(engine, rgb, timestamp):
        if timestamp > 0.15:
            raise KeyboardInterrupt
        return push_color(engine, rgb, timestamp)

    monkeypatch.setattr(td.DepthEngine, "push_color", interrupted)
    assert main(["upsample", str(recording), "--out", str(tmp_path / "out")]) == 130
    assert len(depths_in(tmp_path / "out")) == 5


def test_a_truncated_image_is_named_and_what_came_before_is_kept(recording, tmp_path, capsys):
    image = recording / "depth" / "000007.png"
    image.write_bytes(image.read_bytes()[:100])
    assert main(["upsample", str(recording), "--out", str(tmp_path / "out")]) == 1
    assert "000007.png" in capsys.readouterr().err
    assert len(depths_in(tmp_path / "out")) >= 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("upsample in --out in", "already exists"),
        ("upsample in --out out --video in/rgb.txt", "already exists"),
        ("upsample in --out out --video side.gif", ".mp4"),
        ("upsample in --out out --size 100x100", "same shape"),
        ("upsample in --out out --size big", "WIDTHxHEIGHT"),
        ("upsample in --out out --model quick", "no model"),
        ("upsample in --color in/rgb.txt --out out --video in/rgb.txt --overwrite", "being read"),
        ("upsample in --out out.mp4", "--video"),
        ("upsample in --out out --depth-delay 0.1 --depth-units 1", "millimetres"),
        ("demo --size 160x90 kinect", "after the demo's name"),
        ("upsample empty --out out", "empty"),
        ("evaluate in --age 0", "ages"),
        ("evaluate in --age 20", "age 20"),
        ("demo --out in/rgb.txt", "already exists"),
        ("demo --picture out.txt", ".png"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(recording, tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    assert main(arguments.split()) == 1
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty", "in"]


def test_a_large_frames_panels_fit_on_a_screen():
    depth = np.full((720, 1280), 3, np.float32)
    depth[:, :400], depth[:, 400:800] = 0, 1
    picture = SideBySide().draw(td.DepthFrame.from_rgbd(np.zeros((720, 1280, 3), np.uint8), depth, 0), depth == 1)
    hole, near, far = picture[200, [1280 + 100, 1280 + 300, 1280 + 500]]
    assert (picture.shape[1], hole.max(), near.argmax(), far.argmax()) == (1920, 0, 0, 2)


def test_evaluate_gives_ratios_to_hold(recording, capsys):
    ages = run_json(capsys, "evaluate", recording)["ages"]
    assert [(age["age"], age["frames"]) for age in ages] == [(1, 9), (3, 7)]
    assert all(age["ratio"]["wrong"] < 0.3 for age in ages)
    assert main(["evaluate", str(recording), "--model", "hold", "--age", "2"]) == 0
    assert capsys.readouterr().out.count("1.000") == 2


def test_bench_times_each_setting_beside_farneback(recording, capsys):
    runs = run_json(capsys, "bench", recording, "--size", "64x48", "--frames", 8)["runs"]
    assert [(run["threads"], run["depth_delay_ms"]) for run in runs] == [(None, 0), (None, 100), (1, 0)]
    assert all(run["times_faster"] == pytest.approx(run["farneback_ms"] / run["mean_ms"]) for run in runs)


def test_demo_writes_a_video_beside_an_earlier_one_and_scores_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trackdepth-demo.mp4").write_text("mine")
    result = run_json(capsys, "demo", "--seconds", 0.25, "--size", "160x90", "--picture", "demo.png")
    assert (tmp_path / "trackdepth-demo.mp4").read_text() == "mine"
    assert count_frames(result["video"]) == result["frames"] > 30
    assert Image.open("demo.png").width == 3 * 160
    assert result["model"] == "fast" and result["ratio"]["rmse"] < 1
