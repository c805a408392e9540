import numpy as np
import pytest
from trackdepth_kinect.modes import DEPTH_MODES

import trackdepth as td
from tests.adapters.kinect.k4a import COLOR_FORMATS, color_image, depth_images, write_recording
from tests.sources.recordings import RED, colors, depths, order

START_US, STEP_US = 5_000_000, 66_667


@pytest.fixture
def record(k4a_libraries, tmp_path):
    def write(captures, **modes):
        timed = [(START_US + index * STEP_US, images) for index, images in enumerate(captures)]
        return write_recording(k4a_libraries, tmp_path / "capture.mkv", timed, **modes)

    return write


@pytest.mark.parametrize(("depth_mode", "color_format"), list(enumerate(COLOR_FORMATS, start=1)))
def test_every_depth_mode_and_colour_format(record, depth_mode, color_format):
    images = depth_images(DEPTH_MODES[depth_mode - 1].size) | {"color": color_image(color_format)}
    source = td.open_source(record([images], depth_mode=depth_mode, color_format=color_format))
    depth, color = source
    assert (source.rig.depth.size, source.is_truncated) == (depth.depth.shape[::-1], False)
    np.testing.assert_array_equal(depth.depth, images["depth"].astype(np.float32) / 1000, strict=True)
    np.testing.assert_array_equal(depth.ir, images["ir"], strict=True)
    np.testing.assert_allclose(color.rgb[[10, -10], 10], [RED, (0, 0, 0)], atol=3)
    assert color.rgb.flags.writeable and color.rgb.flags.c_contiguous


def test_captures_that_lack_an_image_lose_nothing(record):
    depth, color = depth_images(), {"color": color_image()}
    path = record([depth, color, depth | color, {"depth": depth["depth"]}])
    times = [(START_US + index * STEP_US) / 1e6 for index in range(4)]
    frames = list(td.open_source(path))
    assert [frame.timestamp for frame in colors(frames)] == times[1:3]
    assert [(frame.timestamp, frame.ir is None) for frame in depths(frames)] == [
        (times[0], False),
        (times[2], False),
        (times[3], True),
    ]
    assert [kind for kind, _ in order(td.open_source(path, depth_delay=0.13))] == list("cdcdd")


def test_a_cut_file_gives_what_it_holds_and_says_so(record):
    path = record([depth_images() | {"color": color_image()}] * 5)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 7 // 10])
    with pytest.warns(td.TrackdepthWarning, match="was cut"):
        source = td.open_source(path)
    assert source.is_truncated
    assert len([frame for frame in depths(source) if frame.ir is not None]) == 3


def test_a_broken_colour_frame_is_skipped(record):
    path = record([depth_images() | {"color": color_image()[:length]} for length in (None, 2000, None)])
    with pytest.warns(td.TrackdepthWarning, match="Damaged colour"):
        assert [kind for kind, _ in order(td.open_source(path))] == list("dcddc")


def test_a_file_with_no_depth_says_so_and_opens_as_a_video(record):
    path = record([{"color": color_image()}], depth_mode=0)
    with pytest.raises(td.TrackdepthError, match="no depth track"):
        td.open_source(path)
    assert [frame.rgb.shape for frame in td.open_source(f"video:{path}")] == [(720, 1280, 3)]


def test_a_file_with_no_colour_gives_its_depth(record):
    source = td.open_source(record([depth_images()], color_resolution=0))
    assert (source.color_count, source.rig.depth.size, order(source)) == (0, (320, 288), [("d", 5)])


def test_a_real_capture(real_data):
    source = td.open_source(real_data / "files/azure_kinect.mkv")
    depth, color = source
    assert depth.timestamp == color.timestamp == 0.800222
    assert (color.rgb.shape, depth.depth.shape) == ((720, 1280, 3), (576, 640))
    assert np.median(depth.ir[(depth.depth > 0.5) & (depth.depth < 1)]) == pytest.approx(723, abs=5)
    assert source.rig.depth_to_color[0, 3] == pytest.approx(-0.032, abs=1e-3)
