from importlib.metadata import EntryPoint

import numpy as np
import pytest

import trackdepth as td
from tests.sources.recordings import CAMERA, RED, flat, write_tum_folder
from trackdepth.sources import opening


class Tagged(td.Source):
    def __init__(self, target, *, gain=1, depth_only=False):
        self.target, self.gain, self.depth_only, self.is_closed = target, gain, depth_only, False
        Tagged.newest = self

    def __iter__(self):
        return iter(())

    def close(self):
        self.is_closed = True


@pytest.fixture
def adapter(monkeypatch):
    monkeypatch.setattr(opening, "entry_points", lambda group: [EntryPoint("tag", f"{__name__}:Tagged", group)])


def test_a_users_source_needs_only_a_rig_and_iteration():
    class Still:
        rig = None

        def __iter__(self):
            yield td.DepthMeasurement(flat(2.0, dtype=np.float32), 0.0)
            yield td.ColorFrame(flat(RED), 0.0)

    assert isinstance(Still(), td.FrameSource)
    assert [frame.depth.max() for frame in td.DepthEngine(model="hold").run(Still())] == [2]


def test_adapters_add_names_and_file_types(adapter, tmp_path):
    (tmp_path / "a.TAG").touch()
    assert td.open_source("tag:1:wide", gain=3).target == "1:wide"
    assert Tagged.newest.gain == 3
    assert td.open_source(str(tmp_path / "a.TAG")).target == tmp_path / "a.TAG"


def test_a_paired_depth_camera_leaves_its_colour_off_and_is_closed_if_the_other_fails(adapter):
    with pytest.raises(td.TrackdepthError, match="does not exist"):
        td.open_source("tag:0", color="nowhere.mp4")
    assert Tagged.newest.depth_only and Tagged.newest.is_closed


def test_the_synthetic_scene_takes_a_seed_and_a_delay():
    source = td.open_source("synthetic:7", depth_delay=0.03)
    assert (source.seed, source.schedule.depth_delay) == (7, 0.03)


def test_a_rig_file_replaces_the_recordings_own_and_must_fit(tmp_path):
    folder = write_tum_folder(tmp_path / "recording")
    rig = td.Rig(CAMERA, CAMERA.resized(16, 12))
    rig.save(tmp_path / "rig.json")
    source = td.open_source(folder, rig=tmp_path / "rig.json")
    assert source.rig == rig
    with pytest.raises(td.TrackdepthError, match="32x24, but its camera is calibrated for 16x12"):
        list(source)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("kinnect:0", {}, "does not exist.*kinect, realsense, synthetic"),
        ("", {}, "does not exist"),
        ("a\0" * 300, {}, "does not exist"),
        (0, {}, "webcam:0"),
        ("empty", {}, "is empty"),
        (".", {}, "is not a recording"),
        ("recording/rgb.txt", {}, "Give that folder, recording"),
        ("recording/rgb", {}, "Give that folder, recording"),
        ("notes.txt", {}, "Give a recording's folder"),
        ("synthetic:-1", {}, "whole number"),
        ("recording", {"fps": 30}, "fps does not apply"),
        ("recording", {"depth_delay": 90}, "in seconds"),
        ("recording", {"clock_offset": 1}, "two sources"),
        ("recording", {"rig": CAMERA}, "Rig"),
        ("webcam:0", {"depth_delay": 0.1}, "depth_delay does not apply"),
    ],
    ids=range(15),
)
def test_what_cannot_be_opened_says_why(tmp_path, monkeypatch, name, options, cause):
    monkeypatch.chdir(tmp_path)
    write_tum_folder(tmp_path / "recording")
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.txt").touch()
    with pytest.raises(td.TrackdepthError, match=cause):
        td.open_source(name, **options)
