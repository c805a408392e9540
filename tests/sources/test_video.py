from fractions import Fraction

import av
import numpy as np
import pytest

import trackdepth as td
from tests.sources.recordings import RED, flat
from trackdepth.sources.video_writer import VideoWriter

SIZE = (64, 48)
BT709 = 1


def write_video(path, times_s, rgb=None, rotation=0, tags=None, colorspace=None, flags="use_metadata_tags"):
    with av.open(str(path), "w", options={"movflags": flags}) as container:
        container.metadata.update(tags or {})
        stream = container.add_stream("h264", rate=30, width=SIZE[0], height=SIZE[1], options={"crf": "5"})
        stream.time_base = stream.codec_context.time_base = Fraction(1, 90_000)
        stream.set_display_rotation(rotation)
        if colorspace:
            stream.codec_context.colorspace = colorspace
        rng = np.random.default_rng(0)
        for time_s in times_s:
            pixels = rng.integers(0, 256, (*SIZE[::-1], 3), np.uint8) if rgb is None else rgb
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            frame = frame.reformat(format="yuv420p", dst_colorspace=colorspace)
            frame.pts, frame.time_base = round(time_s * 90_000), stream.codec_context.time_base
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def times(source):
    return [frame.timestamp for frame in source]


def test_a_variable_rate_keeps_its_times(tmp_path):
    expected = [0, 0.004, 0.008, 0.05, 0.0541, 0.2]
    source = td.open_source(write_video(tmp_path / "a.MP4", expected))
    assert (source.color_count, source.has_depth, source.rig) == (6, False, None)
    assert times(source) == pytest.approx(expected, abs=2e-5)


def test_frames_whose_times_do_not_rise_are_left_out_and_counted(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("ffv1", rate=30, width=SIZE[0], height=SIZE[1])
        for index, tick in enumerate([0, 1, 1, 2]):
            frame = av.VideoFrame(*SIZE, "yuv420p")
            frame.pts = index
            for packet in stream.encode(frame):
                packet.pts = packet.dts = tick
                container.mux(packet)
    with pytest.warns(td.TrackdepthWarning, match="frames whose times do not rise: 1"):
        assert len(times(td.open_source(f"video:{tmp_path / 'a.mkv'}"))) == 3


@pytest.mark.parametrize("colorspace", [None, BT709])
def test_red_is_red(tmp_path, colorspace):
    (frame,) = td.open_source(write_video(tmp_path / "a.mov", [0], flat(RED, SIZE), colorspace=colorspace))
    np.testing.assert_allclose(frame.rgb, flat(RED, SIZE), atol=3)


@pytest.mark.parametrize(
    ("rotation", "shape", "corner"), [(90, (64, 48), (-1, 0)), (-90, (64, 48), (0, -1)), (180, (48, 64), (-1, -1))]
)
def test_a_phones_rotation_is_applied(tmp_path, rotation, shape, corner):
    lit_top_left = flat((0, 0, 0), SIZE)
    lit_top_left[:16, :16] = 255
    (frame,) = td.open_source(write_video(tmp_path / "a.mp4", [0], lit_top_left, rotation))
    assert frame.rgb.shape[:2] == shape and frame.rgb[corner].min() > 240


@pytest.mark.parametrize(
    ("stated", "option", "fps"),
    [("240.000000", None, 240), ("30.000000", None, 30), ("?", None, 30), ("240", 120, 120)],
)
def test_slow_motion_stored_at_30_fps_gets_its_capture_times(tmp_path, stated, option, fps):
    steps = np.delete(np.arange(30), 9)
    path = write_video(tmp_path / "a.mp4", steps / 30, tags={"com.android.capture.fps": stated})
    assert times(td.open_source(path, fps=option)) == pytest.approx(steps / fps)


def test_a_cut_video_gives_what_it_holds_and_says_so(tmp_path):
    path = write_video(tmp_path / "a.mp4", np.arange(30) / 30, flags="faststart")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.warns(td.TrackdepthWarning, match="cut"):
        assert 5 < len(times(td.open_source(path))) < 20


@pytest.mark.parametrize("content", [b"", b"not a video", b"ffconcat version 1.0\nfile b.mp4\n"])
def test_what_is_not_a_video_is_refused(tmp_path, content):
    write_video(tmp_path / "b.mp4", [0])
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(td.TrackdepthError, match="not a video"):
        td.open_source(tmp_path / "a.mp4")


def test_the_writer_takes_odd_sizes_and_keeps_colour_and_rate(tmp_path):
    with VideoWriter(tmp_path / "new/a.mp4", fps=240) as writer:
        for _ in range(3):
            writer.write(flat(RED, (49, 31)))
        with pytest.raises(td.TrackdepthError, match="one size"):
            writer.write(flat(RED))
    frames = list(td.open_source(tmp_path / "new/a.mp4"))
    assert times(frames) == pytest.approx(np.arange(3) / 240)
    np.testing.assert_allclose(frames[0].rgb, flat(RED, (50, 32)), atol=4)


@pytest.mark.parametrize(
    ("name", "cause"), [("taken.mp4", "exists"), ("a.gif", r"\.mp4"), ("taken.mp4/a.mp4", "Cannot")]
)
def test_the_writer_refuses_a_bad_name_at_once(tmp_path, name, cause):
    (tmp_path / "taken.mp4").write_text("mine")
    with pytest.raises(td.TrackdepthError, match=cause):
        VideoWriter(tmp_path / name, fps=30)
    assert (tmp_path / "taken.mp4").read_text() == "mine"
