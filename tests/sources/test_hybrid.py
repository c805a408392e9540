import threading
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import trackdepth as td
from tests.geometry.discs import RIG, Discs
from tests.geometry.rigs import camera
from trackdepth.cli.app import main
from trackdepth.sources.camera_pair import ArrivalClock, CameraPair
from trackdepth.sources.hybrid import HybridSource

FRAME_S = 1 / 240


class Frames(td.Source):
    """A recording; or a camera, which after its frames raises `error` or else hangs until it is closed."""

    def __init__(self, frames, is_live=False, error=None):
        self.frames, self.is_live, self.error, self.closed = list(frames), is_live, error, threading.Event()

    def __iter__(self):
        yield from self.frames
        if self.error:
            raise self.error
        if self.is_live:
            self.closed.wait()

    def close(self):
        self.closed.set()


def times(frames, kind=td.DepthMeasurement):
    return np.array([frame.timestamp for frame in frames if isinstance(frame, kind)])


def test_slow_motion_with_no_true_rate_is_refused_by_name():
    scene = Discs(0, 0)
    slowed = [replace(color, timestamp=8 * color.timestamp) for color in scene.colors(1, 60)]
    with pytest.raises(td.TrackdepthError, match="--capture-fps"):
        list(HybridSource(Frames(scene.depths(1)), Frames(slowed), RIG))


@pytest.mark.parametrize(
    ("offset_s", "depth_start_s", "hint"),
    [(1.9, 0, None), (-2.0, 1, None), (86400.0, 0.5, None), (-30.0, 0, -28.0)],
    ids=["ahead", "started later", "unrelated clock", "hinted"],
)
def test_two_recordings_come_out_on_the_colour_clock_from_the_first_frame(offset_s, depth_start_s, hint):
    scene = Discs(offset_s, 400e-6)
    depths, colors = Frames(scene.depths(4, start_s=depth_start_s)), Frames(scene.colors(4, 60))
    frames = list(HybridSource(depths, colors, RIG, clock_offset=hint))
    np.testing.assert_allclose(times(frames), np.arange(depth_start_s, 4, 1 / 30), atol=FRAME_S)
    np.testing.assert_array_equal(times(frames, td.ColorFrame), times(colors, td.ColorFrame))
    assert np.diff([frame.timestamp for frame in frames]).min() > -1 / 60


def test_a_video_started_seconds_after_the_depth_is_aligned():
    scene = Discs()
    video = (replace(frame, timestamp=frame.timestamp - 7) for frame in scene.colors(11, 30, start_s=7))
    source = HybridSource(Frames(scene.depths(10)), Frames(video), RIG)
    assert times(source)[0] == pytest.approx(-7, abs=FRAME_S)


def test_drift_is_followed_through_a_long_pair_of_recordings():
    scene = Discs(1.0, 400e-6)
    frames = HybridSource(Frames(scene.depths(30)), Frames(scene.colors(30, 30)), RIG)
    np.testing.assert_allclose(times(frames), np.arange(0.0013, 30, 1 / 30), atol=FRAME_S)


def test_still_recordings_play_with_a_warning_and_their_own_times():
    scene = Discs(pace=lambda time: 0)
    source = HybridSource(depths := Frames(scene.depths(2)), Frames(scene.colors(2, 30)), RIG)
    with pytest.warns(td.TrackdepthWarning, match="too little motion"):
        np.testing.assert_array_equal(times(source), times(depths))
    assert source.alignment is None


def test_a_given_offset_is_used_as_it_is_when_alignment_is_off():
    scene = Discs(5.0)
    source = HybridSource(Frames(scene.frames(1)), Frames(scene.frames(1)), RIG, False, clock_offset=5.0)
    np.testing.assert_allclose(times(source), np.arange(0.0013, 1, 1 / 30))
    assert len(times(source, td.ColorFrame)) == 120


@pytest.mark.parametrize("is_live", [False, True])
@pytest.mark.parametrize(("change", "message"), [("color", "colour image is 160x90"), ("depth", "depth image is 160")])
def test_a_rig_that_does_not_match_the_frames_is_named(change, message, is_live):
    rig = replace(RIG, **{change: camera(320, 180, 240)})
    with (
        HybridSource(Frames(Discs().depths(1), is_live), Frames(Discs().colors(0.2), is_live), rig) as source,
        pytest.raises(td.TrackdepthError, match=message),
    ):
        list(source)


def test_a_pair_with_no_rig_that_could_pass_for_registered_warns_and_loses_nothing():
    source = HybridSource(Frames(Discs().depths(1)), Frames(Discs().colors(1)), None, align_clocks=False)
    with pytest.warns(td.TrackdepthWarning, match="--rig"):
        assert len(list(source)) == 150


def test_a_pair_that_cannot_work_is_refused():
    depths, colors = Frames(Discs().depths(1)), Frames(Discs().colors(1))
    with pytest.raises(td.TrackdepthError, match="two of one kind"):
        HybridSource(depths, Frames([], is_live=True), RIG)
    with pytest.raises(td.TrackdepthError, match="no depth frames"):
        list(HybridSource(colors, depths, RIG))


def test_a_depth_folder_a_colour_folder_and_a_rig_file_run_from_python_and_from_a_command(tmp_path):
    scene = Discs(0.7)
    for name, frames in (("depth", scene.depths(2)), ("color", scene.colors(2, 60))):
        with td.Recorder(tmp_path / name, None) as recorder:
            for frame in frames:
                recorder.write(frame)
    RIG.save(rig := tmp_path / "rig.json")
    with td.open_source(tmp_path / "depth", color=tmp_path / "color", rig=rig) as source:
        ages = [frame.depth_age for frame in td.DepthEngine(model="hold").run(source)]
    assert len(ages) == 120
    assert max(ages) < 1 / 30
    pair = [str(tmp_path / "depth"), "--color", str(tmp_path / "color"), "--rig", str(rig)]
    assert main(["record", *pair, "--out", str(tmp_path / "both")]) == 0
    with td.open_source(tmp_path / "both") as replay:
        assert replay.rig == RIG
        assert times(replay)[0] == pytest.approx(0, abs=FRAME_S)


def live_arrivals(monkeypatch, scene, duration_s, color_fps=60):
    """Replaces the threads with a fixed order of arrival: colour 20 ms after capture, depth 90 ms, both with jitter."""
    rng = np.random.default_rng(0)
    arrivals = [(frame.timestamp + 0.02, frame) for frame in scene.colors(duration_s, color_fps)]
    arrivals += [(index / 30 + 0.0913, frame) for index, frame in enumerate(scene.depths(duration_s))]
    arrivals = sorted(((1e4 + at + rng.uniform(0, 0.004), frame) for at, frame in arrivals), key=lambda pair: pair[0])
    monkeypatch.setattr(CameraPair, "arrivals", lambda self: iter(arrivals))
    return HybridSource(Frames([], is_live=True), Frames([], is_live=True), RIG)


def test_live_cameras_with_unrelated_clocks_are_aligned_roughly_at_once_and_finely_soon(monkeypatch):
    stamps = times(live_arrivals(monkeypatch, Discs(-7200.0, 390e-6), 20))
    assert stamps[0] == pytest.approx(0, abs=0.1)
    assert (np.diff(stamps) > 0).all()
    np.testing.assert_allclose(stamps[-480:], np.arange(0.0013, 20, 1 / 30)[-480:], atol=FRAME_S)


def test_live_cameras_in_a_still_room_say_so_once(monkeypatch):
    with pytest.warns(td.TrackdepthWarning, match="too little motion") as caught:
        list(live_arrivals(monkeypatch, Discs(pace=lambda time: 0), 17, color_fps=30))
    assert len(caught) == 1


def test_arrival_times_follow_drift_and_a_restarted_clock():
    clock, rng = ArrivalClock(), np.random.default_rng(0)
    for now in np.arange(0, 600, 1 / 30):
        clock.note(now * (1 - 390e-6), now + rng.exponential(0.003))
    assert clock.behind_s == pytest.approx(600 * 390e-6, abs=0.002)
    clock.note(0.0, 600.0)
    assert clock.behind_s == 600


def live_pair(depth_error=None):
    cameras = Frames(Discs().depths(0.1), True, depth_error), Frames(Discs().colors(0.1), True)
    return HybridSource(*cameras, RIG, align_clocks=False)


def test_a_cameras_error_is_raised_in_the_reader():
    with live_pair(td.TrackdepthError("unplugged")) as source, pytest.raises(td.TrackdepthError, match="unplugged"):
        list(source)


def test_a_camera_that_hangs_is_reported(monkeypatch):
    monkeypatch.setattr(CameraPair, "stall_timeout_s", 0.2)
    with live_pair() as source, pytest.raises(td.TrackdepthError, match="camera has sent no"):
        list(source)


def test_closing_from_another_thread_ends_the_frames_the_cameras_and_the_threads():
    source = live_pair()
    frames = iter(source)
    assert len(list(islice(frames, 15))) == 15
    threading.Timer(0.05, source.close).start()
    assert list(frames) == []
    assert source.depth_source.closed.wait(5)
    for thread in threading.enumerate():
        if thread.name.endswith("-camera"):
            thread.join(5)
            assert not thread.is_alive()


def test_a_slow_reader_gets_the_newest_frames():
    colors = Frames(Discs().colors(2), True, td.TrackdepthError("no more"))
    received = []
    with HybridSource(Frames([], True), colors, RIG) as source, pytest.raises(td.TrackdepthError, match="no more"):
        for frame in source:
            received.append(frame)
            for thread in threading.enumerate():
                if thread.name == "trackdepth-colour-camera":
                    thread.join(30)
    assert received[-1] is colors.frames[-1]
    assert len(received) < len(colors.frames)
