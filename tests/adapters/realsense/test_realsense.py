import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

import trackdepth as td
from tests.adapters.realsense.software_camera import RED_IN, SIZE, SoftwareCamera, rs
from tests.sources.recordings import RED, colors, depths, flat, order


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return SoftwareCamera().record(tmp_path_factory.mktemp("realsense") / "capture.db3", 12)


@pytest.fixture
def plug_in(monkeypatch):
    def connect(**options):
        camera = SoftwareCamera(**options)
        monkeypatch.setattr(rs, "context", lambda: SimpleNamespace(query_devices=lambda: [camera.device]))
        return camera

    return connect


@pytest.mark.filterwarnings("error::trackdepth.TrackdepthWarning")
def test_a_recording_gives_every_frame_with_its_ir(recording):
    source = td.open_source(recording)
    frames = list(source)
    assert order(frames) == [(kind, round(1 + 0.02 * number, 6)) for number in range(12) for kind in "dc"]
    assert source.depth_units_per_meter == 4000
    assert [frame.depth.max() for frame in depths(frames)] == pytest.approx(1 + np.arange(12) / 4000)
    assert [frame.ir.max() for frame in depths(frames)] == list(range(12))
    assert all(tuple(frame.rgb[0, 0]) == RED for frame in colors(frames))


def test_a_playback_that_is_slow_to_start_is_not_taken_to_have_ended(recording, monkeypatch):
    def answer_first(owner, name, answer):
        real, answers = getattr(owner, name), [answer]
        monkeypatch.setattr(owner, name, lambda *arguments: answers.pop() if answers else real(*arguments))

    answer_first(rs.playback, "current_status", rs.playback_status.stopped)
    answer_first(rs.frame_queue, "try_wait_for_frame", (False, None))
    assert len(list(td.open_source(recording))) == 24


def test_a_recording_can_be_left_half_read_even_at_exit(recording):
    script = "import sys, trackdepth as td; s = td.open_source(sys.argv[1]); next(iter(s)); left = iter(s); next(left)"
    assert subprocess.run([sys.executable, "-c", script, recording], timeout=60).returncode == 0


def test_a_recording_with_no_depth_or_no_content_says_so(tmp_path):
    with pytest.raises(td.TrackdepthError, match="no depth stream"):
        td.open_source(SoftwareCamera().record(tmp_path / "colour.db3", 2, with_depth=False))
    (tmp_path / "empty.bag").touch()
    with pytest.raises(td.TrackdepthError, match="not a RealSense recording"):
        td.open_source(tmp_path / "empty.bag")


@pytest.mark.parametrize(
    ("fault", "cause"), [("import os; os.abort()", "crashed"), ("import time; time.sleep(60)", "hung")]
)
def test_a_file_that_would_crash_or_hang_the_sdk_is_refused(recording, tmp_path, monkeypatch, fault, cause):
    """Which damage does that depends on the SDK's version, so the other process gets a stand-in."""
    (tmp_path / "pyrealsense2.py").write_text(fault)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    if cause == "hung":
        monkeypatch.setattr("trackdepth_realsense.trial._LEAST_PATIENCE_S", 0.2)
    with pytest.raises(td.TrackdepthError, match=cause):
        td.open_source(recording)


def test_a_recording_with_no_readable_frame_warns_of_both_streams(recording, tmp_path):
    with closing(sqlite3.connect(shutil.copy(recording, tmp_path))) as database, database:
        database.execute("UPDATE messages SET data = x'00' WHERE timestamp > 0")
    with pytest.warns(td.TrackdepthWarning, match="damaged or missing") as caught:
        assert not list(td.open_source(tmp_path / recording.name))
    for kind in ("color", "depth"):
        assert any(f"0 of its 12 {kind} frames" in str(warning.message) for warning in caught)


@pytest.mark.parametrize("whole", [0, 6, 11])
def test_frames_that_the_sdk_cannot_read_are_not_dropped_silently(recording, tmp_path, whole):
    colour = "FROM messages WHERE topic_id IN (SELECT id FROM topics WHERE name LIKE '%Color_0/image/data%')"
    with closing(sqlite3.connect(shutil.copy(recording, tmp_path))) as database, database:
        database.execute(f"UPDATE messages SET data = x'00' WHERE id = (SELECT id {colour} LIMIT 1 OFFSET {whole})")
    with pytest.warns(td.TrackdepthWarning, match=f"{whole} of its 12 color frames"):
        frames = list(td.open_source(tmp_path / recording.name))
    assert (len(colors(frames)), len(depths(frames))) == (whole, 12)


@pytest.mark.filterwarnings("error::trackdepth.TrackdepthWarning")
def test_any_name_opens_but_for_a_suffix_that_the_sdk_would_not_know(recording, tmp_path):
    assert len(list(td.open_source(shutil.copy(recording, tmp_path / "take #1 100%25.db3")))) == 24
    with pytest.raises(td.TrackdepthError, match="Rename"):
        td.open_source(shutil.copy(recording, tmp_path / "TAKE.DB3"))


@pytest.mark.filterwarnings("error::trackdepth.TrackdepthWarning")
def test_a_real_bag(real_data):
    source = td.open_source(real_data / "files/realsense.bag")
    assert sorted(order(source)) == [("c", 360.713523), ("d", 360.815089), ("d", 360.981765)]
    assert source.rig.depth_to_color[0, 3] == pytest.approx(0.0143, abs=1e-4)


@pytest.mark.parametrize("color_format", RED_IN, ids=str)
def test_live_colour_is_red_at_the_highest_rate_and_does_not_wait_for_depth(plug_in, color_format):
    camera = plug_in(color_format=color_format, color_rates=(30, 60, 15))
    with td.open_source("realsense:0123456789") as source:
        camera.send(0, "c")
        np.testing.assert_allclose(next(iter(source)).rgb, flat(RED, SIZE), atol=2)
        assert [profile.fps() for profile in camera.rgb.get_active_streams()] == [60]
    assert not camera.rgb.get_active_streams()


def test_live_captures_that_lack_an_image_lose_nothing_and_then_a_stall_is_reported(plug_in):
    camera = plug_in()
    with td.open_source("realsense:0") as source:
        for number, kinds in enumerate(["id", "c", "dc", "di"]):
            camera.send(number, kinds)
        frames = list(islice(source, 5))
        source.stall_timeout_s = 0.01
        with pytest.raises(td.TrackdepthError, match="sent nothing"):
            list(source)
    assert [(frame.timestamp, frame.ir is None) for frame in depths(frames)] == [
        (1, False),
        (1.04, True),
        (1.06, False),
    ]


def test_the_rig_projects_as_the_sdk_does(plug_in):
    camera, point = plug_in(), [0.4, -0.5, 1.0]
    with td.open_source("realsense") as source:
        ours = source.rig.color.project(source.rig.depth_to_color[:3] @ [*point, 1])
    moved = rs.rs2_transform_point_to_point(camera.extrinsics, point)
    assert ours == pytest.approx(rs.rs2_project_point_to_pixel(camera.colors[60].intrinsics, moved), abs=0.005)


@pytest.mark.parametrize(("name", "cause"), [("realsense:1", "1 connected"), ("realsense:0:@240", "It has 64x48@60")])
def test_what_cannot_be_started_says_why(plug_in, name, cause):
    plug_in()
    with pytest.raises(td.TrackdepthError, match=cause):
        td.open_source(name)
