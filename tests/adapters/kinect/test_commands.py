import json
from dataclasses import replace

import av
import numpy as np
import pytest
from trackdepth_kinect import KinectCapture, KinectWriter, commands
from trackdepth_kinect.comparison import agreement

import trackdepth as td
from tests.adapters.kinect import boards
from tests.adapters.kinect.k4a import kinect_rig
from tests.adapters.kinect.playback import Playback
from tests.scenes import BoxScene
from trackdepth.cli.app import main

RIG = kinect_rig()
FAST_RIG = replace(RIG, color=RIG.color.resized(320, 180))


def run(*arguments):
    return main([str(argument) for argument in arguments])


@pytest.fixture(scope="module")
def kinect_mkv(tmp_path_factory):
    with KinectWriter(tmp_path_factory.mktemp("kinect") / "board.mkv", RIG) as writer:
        for time in np.arange(5) / 30:
            real = boards.measurement(RIG, time, speed=0.5)
            writer.write(KinectCapture(np.uint16(1000 * real.depth), real.ir, time), boards.color(RIG, time, speed=0.5))
    return writer.path


@pytest.fixture(scope="module")
def fast_folder(tmp_path_factory):
    """A Kinect's depth at 30 fps, and another camera's colour at 240."""
    with td.Recorder(folder := tmp_path_factory.mktemp("fast"), FAST_RIG) as recorder:
        for index in range(16):
            if index % 8 == 0:
                recorder.write(boards.measurement(FAST_RIG, index / 240, speed=1.0))
            recorder.write(boards.color(FAST_RIG, index / 240, speed=1.0))
    return folder


def test_export_writes_a_capture_for_every_colour_frame(k4a_libraries, fast_folder, tmp_path, capsys):
    assert run("kinect", "export", fast_folder, tmp_path / "a.mkv", "--json") == 0
    assert json.loads(capsys.readouterr().out) == {"out": str(tmp_path / "a.mkv"), "captures": 16, "has_color": False}
    with Playback(k4a_libraries, tmp_path / "a.mkv") as playback:
        captures = list(playback)
    assert [capture["ir"][0] for capture in captures] == [round(index / 240 * 1e6) for index in range(16)]
    # Between the sensor's two frames the board goes on moving, about 7 pixels in 7 frames.
    fronts = [
        np.count_nonzero(capture["depth"][1].reshape(288, 320)[130:200, 180:] < 2000) / 70 for capture in captures
    ]
    assert fronts[7] - fronts[0] == pytest.approx(7.5, abs=3.5)


def test_export_keeps_a_kinects_own_colour_and_ir(kinect_mkv, tmp_path):
    assert run("kinect", "export", kinect_mkv, tmp_path / "a.mkv", "--seconds", 0.07) == 0
    real, exported = list(td.open_source(kinect_mkv)), list(td.open_source(tmp_path / "a.mkv"))
    assert len(exported) == 6
    assert exported[5].encoded == real[5].encoded
    assert np.mean(exported[4].ir == real[4].ir) > 0.99


def test_an_interrupted_export_leaves_a_playable_file(k4a_libraries, fast_folder, tmp_path, capsys, monkeypatch):
    def until_interrupted(frame, *arguments, synthesize=commands.synthesize_capture):
        if frame.timestamp > 0.02:
            raise KeyboardInterrupt
        return synthesize(frame, *arguments)

    monkeypatch.setattr(commands, "synthesize_capture", until_interrupted)
    assert run("kinect", "export", fast_folder, tmp_path / "a.mkv") == 130
    assert "playable, with 5 captures" in capsys.readouterr().err
    with Playback(k4a_libraries, tmp_path / "a.mkv") as playback:
        assert len(list(playback)) == 5


def test_a_refused_export_touches_no_file(kinect_mkv, tmp_path, capsys):
    other, taken = BoxScene((64, 48)).write_recording(tmp_path / "other", frames=2), tmp_path / "taken.mkv"
    taken.write_text("mine")
    for arguments, cause in [
        ((kinect_mkv, taken), "--overwrite"),
        ((other, taken, "--overwrite"), "not a Kinect's"),
        ((kinect_mkv, kinect_mkv, "--overwrite"), "being read"),
        ((kinect_mkv, tmp_path / "a.mp4"), "End it in .mkv"),
    ]:
        assert run("kinect", "export", *arguments) == 1
        assert cause in capsys.readouterr().err
    assert taken.read_text() == "mine"
    assert sorted(tmp_path.iterdir()) == [other, taken]


def test_check_sets_each_kinds_joints_beside_the_real_captures(k4abt, kinect_mkv, capsys):
    assert run("kinect", "check", kinect_mkv, "--captures", 3, "--json") == 0
    result = json.loads(capsys.readouterr().out)
    assert k4abt.accepted == 12
    assert [list(capture) for capture in result["captures"]] == [
        ["timestamp", "real", "luminance", "physical", "carried"]
    ] * 3
    assert result["captures"][2]["real"][0][0] == pytest.approx([0.05 - 0.032, 0, 1], abs=0.005)
    assert all(kind["found"] == 1 and 0 < max(kind["errors_m"]) < 0.03 for kind in result["agreement"].values())
    assert run("kinect", "check", kinect_mkv, "--captures", 1) == 0
    assert "left_wrist" in capsys.readouterr().out


def test_check_says_when_there_is_nobody_to_compare(k4abt, kinect_mkv, capsys):
    k4abt.people = 0
    assert run("kinect", "check", kinect_mkv) == 1
    assert "finds nobody in 4 real captures" in capsys.readouterr().err


def test_agreement_matches_the_nearest_person_and_counts_the_missed():
    near, far = np.zeros((32, 3)), np.ones((32, 3))
    real = {0.0: [near, far], 1.0: [near], 2.0: []}
    found, errors = agreement(real, {0.0: [far + np.array([0.02, 0, 0]), near], 1.0: [], 2.0: [far]})
    assert (found, *set(errors.round(6))) == (2 / 3, 0.01)
    assert np.isnan(agreement(real, dict.fromkeys(real, ())).errors_m).all()


def test_track_uses_the_kinect_tracker(k4abt, kinect_mkv, tmp_path):
    out = tmp_path / "joints.jsonl"
    assert (
        run("track", kinect_mkv, "--tracker", "kinect", "--ir", "luminance", "--processing", "cpu", "--out", out) == 0
    )
    assert (k4abt.accepted, k4abt.mode) == (5, 1)
    assert out.read_text().count("left_hand_tip") >= 1


@pytest.mark.parametrize("is_synthetic", [True, False])
def test_the_demo_shows_six_pictures(fast_folder, tmp_path, is_synthetic):
    source = () if is_synthetic else (fast_folder,)
    assert run("demo", "kinect", *source, "--seconds", 0.2, "--out", tmp_path / "a.mp4") == 0
    with av.open(tmp_path / "a.mp4") as video:
        picture = next(video.decode(video=0)).to_ndarray(format="gray")
    panels = [panel[60:] for row in np.vsplit(picture, 2) for panel in np.hsplit(row, 3)]
    assert all(panel.std() > 10 for panel in panels)
