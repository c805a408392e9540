import errno
import shutil
from dataclasses import replace

import numpy as np
import pytest
from trackdepth_kinect import KinectCapture, KinectWriter
from trackdepth_kinect.modes import DEPTH_MODES

import trackdepth as td
from tests.adapters.kinect.k4a import color_image, depth_images, kinect_rig
from tests.adapters.kinect.playback import DEVICE_TIME, FROM_BEGINNING, FROM_END, Playback
from trackdepth.sources.images import decode_color

RIG = kinect_rig()
NOISE = depth_images()
COLOR = decode_color(color_image().tobytes(), 0.0, "It")


def time_us(index, start_s=1.5):
    return round((start_s + index / 240) * 1e6)


def capture(index, start_s=1.5):
    return KinectCapture(NOISE["depth"] + index, NOISE["ir"] + 7 * index, start_s + index / 240)


def assert_is_capture(images, index, start_s=1.5):
    assert {time for time, _ in images.values()} == {time_us(index, start_s)}
    assert np.array_equal(images["depth"][1], capture(index).depth_mm.ravel())
    assert np.array_equal(images["ir"][1], capture(index).ir.ravel())


def assert_plays(libraries, path, count, start_s=1.5):
    played = 0
    with Playback(libraries, path) as playback:
        for played, images in enumerate(playback, start=1):
            assert_is_capture(images, played - 1, start_s)
        playback.seek(time_us(count - 1, start_s), DEVICE_TIME)
        assert_is_capture(playback.step(), count - 1, start_s)
    assert played == count


def test_libk4arecord_plays_and_seeks_2000_captures_at_240_fps(k4a_libraries, tmp_path):
    path = tmp_path / "a.mkv"
    with KinectWriter(path, RIG) as writer:
        for index in range(2000):
            writer.write(capture(index), COLOR)
    assert_plays(k4a_libraries, path, 2000)
    with Playback(k4a_libraries, path) as playback:
        assert playback.length_us() == time_us(1999) - time_us(0)
        for index in map(int, np.random.default_rng(0).integers(2, 1999, 50)):
            playback.seek(time_us(index) - time_us(0), FROM_BEGINNING)
            assert_is_capture(images := playback.step(), index)
            assert images["color"][1].tobytes() == COLOR.encoded
            playback.seek(time_us(index) - 2000, DEVICE_TIME)
            assert_is_capture(playback.step("previous"), index - 1)
            assert_is_capture(playback.step("previous"), index - 2)
        playback.seek(0, FROM_END)
        assert_is_capture(playback.step("previous"), 1999)
    path.unlink()


@pytest.mark.parametrize("mode", DEPTH_MODES, ids=lambda mode: mode.name)
def test_every_mode_has_its_calibration_and_red_stays_red(k4a_libraries, tmp_path, mode):
    images = depth_images(mode.size)
    with KinectWriter(tmp_path / "a.mkv", kinect_rig(mode.name)) as writer:
        writer.write(KinectCapture(images["depth"], images["ir"], 0.0), td.ColorFrame(COLOR.rgb, 0.0))
    with Playback(k4a_libraries, writer.path) as playback:
        assert playback.modes() == [DEPTH_MODES.index(mode) + 1, 1]
        playback.decode_color()
        played = playback.step()
    assert np.array_equal(played["ir"][1], images["ir"].ravel())
    assert played["color"][1][:3] == pytest.approx([0, 0, 255], abs=3)


@pytest.mark.parametrize("start_s", [0.0, 5000.0, 1.7e9])
def test_times_beyond_32_bits_of_microseconds_are_kept(k4a_libraries, tmp_path, start_s):
    with KinectWriter(tmp_path / "a.mkv", RIG, color=False) as writer:
        for index in range(3):
            writer.write(capture(index, start_s))
    assert_plays(k4a_libraries, writer.path, 3, start_s)


def test_our_own_reader_gets_everything_back(tmp_path):
    with KinectWriter(tmp_path / "a.mkv", RIG) as writer:
        for index in range(5):
            writer.write(capture(index), COLOR)
    with td.open_source(writer.path) as source:
        assert source.rig == RIG
        assert not source.is_truncated
        frames = list(source)
    assert [round(frame.timestamp * 1e6) for frame in frames] == [time_us(index // 2) for index in range(10)]
    assert np.array_equal(frames[8].ir, capture(4).ir)
    assert np.array_equal(np.rint(frames[8].depth * 1000), capture(4).depth_mm)


def test_another_cameras_colour_is_left_out(k4a_libraries, tmp_path):
    with KinectWriter(tmp_path / "a.mkv", replace(RIG, color=replace(RIG.color, fx=900))) as writer:
        writer.write(capture(0), COLOR)
    with Playback(k4a_libraries, writer.path) as playback:
        assert (playback.modes(), playback.step().keys()) == ([1, 0], {"depth", "ir"})


class FailingFile:
    """Takes `room` more bytes. It then copies the file as a killed process would leave it, and raises `error`."""

    def __init__(self, file, room, error, copy):
        self.file, self.room, self.error, self.copy = file, room, error, copy

    def __getattr__(self, name):
        return getattr(self.file, name)

    def write(self, data):
        if not self.room:
            shutil.copy(self.file.name, self.copy)
            raise self.error
        written = self.file.write(data[: self.room])
        self.room -= written
        return written


@pytest.mark.parametrize("room", [0, 4, 9, 40, 100_000, 300_000])
@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")], ids=["ctrl-c", "full"])
def test_a_file_is_playable_however_writing_ends(k4a_libraries, tmp_path, room, error):
    with KinectWriter(tmp_path / "a.mkv", RIG, color=False) as writer:
        for index in range(4):
            writer.write(capture(index))
        writer._file = failing = FailingFile(writer._file, room, error, tmp_path / "killed.mkv")
        with pytest.raises((KeyboardInterrupt, td.TrackdepthError)):
            writer.write(capture(4))
        writer._file = failing.file
    assert_plays(k4a_libraries, writer.path, 4)
    assert_plays(k4a_libraries, failing.copy, 4)


@pytest.mark.parametrize(
    ("bad", "color", "cause"),
    [
        (capture(0), COLOR, "must rise"),
        (replace(capture(1), timestamp=-1.0), COLOR, "holds 0 to"),
        (replace(capture(1), timestamp=float("nan")), COLOR, "timestamp"),
        (replace(capture(1), ir=NOISE["ir"][1:]), COLOR, "IR image is 320x287"),
        (replace(capture(1), depth_mm=NOISE["depth"] / 1000), COLOR, "float64 depth"),
        (capture(1), None, "every capture its ColorFrame"),
        (capture(1), td.ColorFrame(COLOR.rgb[::2, ::2], 0.0), "640x360"),
    ],
    ids=range(7),
)
def test_a_refused_capture_leaves_the_writer_usable(tmp_path, bad, color, cause):
    with KinectWriter(tmp_path / "a.mkv", RIG) as writer:
        writer.write(capture(0), COLOR)
        with pytest.raises(td.TrackdepthError, match=cause):
            writer.write(bad, color)
        writer.write(capture(1), COLOR)
    assert len(list(td.open_source(writer.path))) == 4
    with pytest.raises(td.TrackdepthError, match="closed"):
        writer.write(capture(2), COLOR)


@pytest.mark.parametrize(
    ("name", "rig", "cause"),
    [
        ("taken.mkv", RIG, "already exists"),
        ("a.mp4", RIG, r"End it in \.mkv"),
        ("taken.mkv/a.mkv", RIG, "Cannot write"),
        ("a.mkv", None, "Kinect's rig is needed"),
        ("a.mkv", td.Rig.aligned(RIG.color), "no depth mode is 1280x720"),
        ("a.mkv", replace(RIG, raw_calibration=None), "no factory calibration"),
        ("a.mkv", replace(RIG, raw_calibration="{}"), "does not hold a Kinect's calibration"),
        ("a.mkv", replace(RIG, depth=replace(RIG.depth, fx=300)), "not that of its factory calibration"),
    ],
    ids=range(8),
)
def test_what_cannot_be_written_says_why_and_touches_nothing(tmp_path, name, rig, cause):
    (tmp_path / "taken.mkv").write_text("mine")
    with pytest.raises(td.TrackdepthError, match=cause):
        KinectWriter(tmp_path / name, rig)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_no_captures_leave_no_file(tmp_path):
    KinectWriter(tmp_path / "a.mkv", RIG).close()
    assert not any(tmp_path.iterdir())
