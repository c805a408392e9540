import json

import pytest

import trackdepth as td
from tests.sources.recordings import RED, assert_same_frames, flat, write_tum_folder
from trackdepth.cli import source_options
from trackdepth.cli.app import main


class InterruptedCamera(td.Source):
    is_live = True

    def __iter__(self):
        yield from (td.ColorFrame(flat(RED), step / 240) for step in (0, 1, 2, 5, 6))
        raise KeyboardInterrupt


def test_source_options_apply_and_the_copy_replays_identically(tmp_path, capsys):
    original = write_tum_folder(tmp_path / "original", camera=None)
    options = ["--depth-delay", "0.1", "--depth-units", "5000", "--json"]
    assert main(["record", str(original), "--out", str(tmp_path / "copy"), *options]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["color_frames"], result["depth_frames"], result["seconds"]) == (3, 3, 0.2)
    expected = td.open_source(original, depth_delay=0.1, depth_units_per_meter=5000)
    assert_same_frames(td.open_source(tmp_path / "copy"), expected)


def test_seconds_of_the_synthetic_scene_replay_identically(tmp_path):
    assert main(["record", "synthetic:1", "--out", str(tmp_path), "--seconds", "0.01", "--depth-delay", "0"]) == 0
    replay, original = td.open_source(tmp_path), iter(td.open_source("synthetic:1", depth_delay=0))
    assert (replay.color_count, replay.depth_count) == (3, 1)
    assert_same_frames(replay, [next(original) for _ in range(4)])


@pytest.mark.parametrize("name", ["azure_kinect.mkv", "realsense.bag"])
def test_real_recordings_replay_identically(real_data, tmp_path, name):
    original = td.open_source(real_data / "files" / name)
    assert main(["record", str(real_data / "files" / name), "--out", str(tmp_path)]) == 0
    assert td.open_source(tmp_path).rig == original.rig
    assert_same_frames(td.open_source(tmp_path), original)


def test_ctrl_c_ends_a_cameras_recording_and_lost_frames_are_said(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(source_options, "open_source", lambda **options: InterruptedCamera())
    assert main(["record", "webcam:0", "--out", str(tmp_path), "--jpeg"]) == 0
    assert "About 2 colour frames were lost" in capsys.readouterr().err
    assert len(list(tmp_path.glob("rgb/*.jpg"))) == td.open_source(tmp_path).color_count == 5


def test_a_refusal_leaves_the_disk_as_it_was(tmp_path, capsys):
    original = str(write_tum_folder(tmp_path / "original"))
    assert main(["record", original, "--out", original]) == 1
    assert main(["record", "nowhere", "--out", str(tmp_path / "new")]) == 1
    assert main(["record", original, "--out", str(tmp_path / "new"), "--seconds", "0"]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 3
    assert not (tmp_path / "new").exists()
