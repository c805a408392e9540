import errno
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import trackdepth as td
from tests.sources.recordings import CAMERA, RED, assert_same_frames, colors, flat, order, write_tum_folder
from trackdepth.sources.images import units_to_meters

TWO_CAMERAS = td.Rig(
    td.Camera(32, 24, 30.1, 30.2, 15.3, 11.4, (0.1, -0.2, 0.001, 0.002)),
    CAMERA.resized(20, 15),
    np.eye(4) + np.eye(4, k=3) * 0.032,
    raw_calibration='{"maker": "é"}',
)
ENDLESS_RECORDING = """
import itertools, sys, numpy as np, trackdepth as td
recorder = td.Recorder(sys.argv[1])
for index in itertools.count():
    recorder.write(td.DepthMeasurement(np.ones((48, 64), np.float32), index / 30))
    recorder.write(td.ColorFrame(np.full((48, 64, 3), index % 256, np.uint8), index / 30))
"""


def noisy_frames(kinds="dccdcdd", ir_type=np.uint16):
    """Depth is late, and times need all seventeen digits."""
    rng = np.random.default_rng(0)
    for index, kind in enumerate(kinds):
        timestamp = 1.7e9 + index / 239.7
        if kind == "c":
            yield td.ColorFrame(rng.integers(0, 256, (24, 32, 3), np.uint8), timestamp)
        else:
            ir = rng.integers(0, np.iinfo(ir_type).max, (15, 20), ir_type) if index else None
            yield td.DepthMeasurement(units_to_meters(rng.integers(0, 65535, (15, 20)), 4000), timestamp - 0.09, ir)


def record(folder, frames, rig=None, **options):
    with td.Recorder(folder, rig, depth_units_per_meter=4000, **options) as recorder:
        for frame in frames:
            recorder.write(frame)
    return td.open_source(folder)


@pytest.mark.parametrize(("rig", "ir_type"), [(TWO_CAMERAS, np.uint16), (None, np.uint8)])
def test_a_replay_is_identical(tmp_path, rig, ir_type):
    replay = record(tmp_path, noisy_frames(ir_type=ir_type), rig)
    assert replay.rig == rig
    assert_same_frames(replay, noisy_frames(ir_type=ir_type))


def test_a_camera_that_repeats_a_timestamp_replays_too(tmp_path):
    frames = [td.ColorFrame(flat((value, 0, 0)), time) for value, time in enumerate((0.0, 0.2, 0.2, 0.1))]
    assert_same_frames(record(tmp_path, frames), frames)


def test_a_depth_delay_replaces_the_recorded_order(tmp_path):
    record(tmp_path, noisy_frames())
    assert [kind for kind, _ in order(td.open_source(tmp_path, depth_delay=0))] == list("ddddccc")


def test_the_caller_may_refill_its_buffer(tmp_path):
    buffer = flat(RED)[:, ::-1]

    def refilled():
        for index in range(40):
            buffer[..., 1] = index
            yield td.ColorFrame(buffer, index)

    assert [frame.rgb[0, 0].tolist() for frame in record(tmp_path, refilled())] == [[255, i, 0] for i in range(40)]


def test_colour_from_a_file_is_copied_unless_it_was_changed(tmp_path):
    jpeg = record(tmp_path / "jpeg", noisy_frames("cc"), color_format="jpg")
    untouched, painted = jpeg
    painted.rgb[0, 0] = RED
    assert_same_frames(record(tmp_path / "copy", [untouched, painted]), [untouched, painted])
    assert (tmp_path / "copy/rgb/000000.jpg").read_bytes() == (tmp_path / "jpeg/rgb/000000.jpg").read_bytes()


def test_depth_that_16_bits_cannot_hold_is_no_reading(tmp_path):
    depth = np.array([[np.nan, np.inf, -1, 16.5, 3e38, 1.0001]], np.float32)
    (replayed,) = record(tmp_path, [td.DepthMeasurement(depth, 0)])
    assert replayed.depth.tolist() == [[0, 0, 0, 0, 0, 1]]


def test_nothing_is_overwritten(tmp_path):
    write_tum_folder(tmp_path)
    for taken in (tmp_path, tmp_path / "rgb.txt"):
        with pytest.raises(td.TrackdepthError, match="already exists"):
            td.Recorder(taken)
    assert td.open_source(tmp_path).color_count == 3


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (flat(RED), "Give a ColorFrame"),
        (td.ColorFrame(flat(RED), np.nan), "timestamp"),
        (td.ColorFrame(flat(1), 0), "HxWx3"),
        (td.ColorFrame(flat(RED, (48, 48)), 0), "48x48"),
        (td.DepthMeasurement(flat(1000, (20, 15), np.uint16), 0), "metres"),
        (td.DepthMeasurement(flat(1500, (20, 15), np.float32), 0), "millimetres"),
        (td.DepthMeasurement(flat(1, (20, 15), np.float32), 0, ir=flat(1, (20, 15), np.float32)), "IR"),
    ],
)
def test_a_bad_frame_is_refused_and_recording_goes_on(tmp_path, frame, cause):
    with td.Recorder(tmp_path, TWO_CAMERAS) as recorder:
        with pytest.raises(td.TrackdepthError, match=cause):
            recorder.write(frame)
        recorder.write(td.ColorFrame(flat(RED), 1))
    assert order(td.open_source(tmp_path)) == [("c", 1)]


def test_after_a_full_disk_the_earlier_frames_open(tmp_path, monkeypatch):
    write_bytes = Path.write_bytes

    def fill_up(path, content):
        if path.parts[-2:] != ("rgb", "000002.png"):
            return write_bytes(path, content)
        write_bytes(path, content[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(td.TrackdepthError, match="No space left"):
        record(tmp_path, noisy_frames("dccd" + "cd" * 40))
    assert_same_frames(td.open_source(tmp_path), noisy_frames("dccd"))


def test_after_a_kill_the_earlier_frames_open(tmp_path):
    with subprocess.Popen([sys.executable, "-c", ENDLESS_RECORDING, tmp_path]) as process:
        while not (tmp_path / "rgb/000050.png").exists() and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    values = [frame.rgb.max() for frame in colors(td.open_source(tmp_path))]
    assert len(values) > 30 and values == [index % 256 for index in range(len(values))]
