import json

import av
import pytest

import trackdepth as td
from tests.body.figures import CAMERA, Scripted, figure, landmarks, picture
from trackdepth.cli import track
from trackdepth.cli.app import main


def record(folder, rig):
    rgb, depth = picture(figure())
    with td.Recorder(folder, rig) as recorder:
        for index in range(6):
            recorder.write(td.DepthMeasurement(depth, index / 30))
            recorder.write(td.ColorFrame(rgb, index / 30))
    return str(folder)


@pytest.fixture
def command(tmp_path, monkeypatch):
    def scripted(rig, max_people=1):
        return td.Tracker(Scripted(lambda time: [landmarks(figure())] * max_people if time > 0 else []))

    monkeypatch.setitem(track.TRACKERS, "scripted", scripted)
    return ["track", record(tmp_path / "take", td.Rig.aligned(CAMERA)), "--tracker", "scripted", "--model", "hold"]


def test_stdout_has_a_line_for_each_frame_and_the_tracker_gets_its_options(command, capsys):
    assert main([*command, "--max-people", "2", "--seconds", "0.11"]) == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [len(line["bodies"]) for line in lines] == [0, 2, 2, 2]
    assert lines[-1]["bodies"][0]["joints"]["nose"]["position"] == pytest.approx([0, -0.7, 2], abs=0.03)


def test_files_are_written_and_not_overwritten(command, tmp_path, capsys):
    command += ["--out", str(tmp_path / "new/joints.jsonl"), "--video", str(tmp_path / "side.mp4"), "--json"]
    assert main(command) == 0
    assert json.loads(capsys.readouterr().out).items() >= {"frames": 6, "frames_with_people": 5, "ids": [0]}.items()
    assert len((tmp_path / "new/joints.jsonl").read_text().splitlines()) == 6
    with av.open(tmp_path / "side.mp4") as video:
        first, *_, last = (frame.to_ndarray(format="rgb24").astype(int) for frame in video.decode(video=0))
    is_green = [(picture[..., 1] - picture[..., 0] > 60) for picture in (first, last)]
    assert not is_green[0].any() and is_green[1][:, :720].any() and is_green[1][:, 720:].any()
    assert main(command) == 1
    assert "already exists" in capsys.readouterr().err
    assert main([*command, "--overwrite"]) == 0


@pytest.mark.parametrize("is_real_time", [False, True])
def test_an_output_gets_the_frames_and_is_closed(command, monkeypatch, capsys, is_real_time):
    class Output(list):
        def write(self, frame, bodies):
            self.append(frame.timestamp)

        def close(self):
            self.append("closed")

    output = Output()
    output.is_real_time = is_real_time
    monkeypatch.setattr(track, "OUTPUTS", [lambda: [output]])
    assert main(command) == 0
    assert output[-2:] == [pytest.approx(5 / 30, abs=1e-5), "closed"]
    assert capsys.readouterr().out == ""


def test_what_is_missing_is_named_before_anything_is_written(command, tmp_path, capsys):
    out = tmp_path / "joints.jsonl"
    for arguments, message in (
        ([command[1], "--tracker", "openpose"], "no tracker 'openpose'"),
        ([command[1], "--models", str(tmp_path)], "trackdepth models"),
        ([command[1], "--bvh", str(out)], "a file of its own"),
        ([record(tmp_path / "bare", None)], "no intrinsics"),
    ):
        assert main(["track", *arguments, "--out", str(out)]) == 1
        assert message in capsys.readouterr().err
    assert not out.exists()


@pytest.mark.parametrize("name", ["body", "hands"])
def test_the_demos_track_the_synthetic_person(mediapipe_models, tmp_path, capsys, name):
    options = ["--seconds", "0.2", "--size", "640x360", "--seed", "2", "--out", str(tmp_path / "demo.mp4"), "--json"]
    assert main(["demo", name, *options]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["frames_with_people"] > 20
    assert report["mean_error_mm"] < 150
    assert (tmp_path / "demo.mp4").stat().st_size > 10_000
