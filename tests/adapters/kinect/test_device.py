"""The real pyk4a and libk4a, with a recording in place of the USB device."""

import numpy as np
import pytest
from trackdepth_kinect.device import checks

import trackdepth as td
from tests.adapters.kinect.k4a import color_image, depth_images, write_recording
from tests.sources.recordings import assert_same_frames, order

pyk4a = pytest.importorskip("pyk4a")
SUCCESS, FAILED, TIMEOUT = 0, 1, 2
CONFIGURATION_ORDER = ("color_format", "color_resolution", "depth_mode", "camera_fps")


class UsbKinect:
    """Answers the k4a_device_* calls: one capture, and then `afterwards` for ever."""

    def __init__(self, playback):
        self.playback, self.afterwards, self.start_result, self.is_open = playback, FAILED, SUCCESS, False
        self.captures = [playback.get_next_capture()._capture_handle]

    def device_get_installed_count(self):
        return 1

    def device_open(self, index, holds_gil):
        assert not holds_gil
        self.is_open = True
        return SUCCESS, "handle"

    def device_close(self, *_):
        self.is_open = False
        return SUCCESS

    def device_start_cameras(self, handle, holds_gil, *configuration):
        self.configuration = pyk4a.Config(**dict(zip(CONFIGURATION_ORDER, configuration, strict=False)))
        return self.start_result

    def device_get_raw_calibration(self, *_):
        return self.playback.calibration_raw

    def device_get_calibration(self, *_):
        return SUCCESS, self.playback.calibration._calibration_handle

    def device_get_capture(self, *_):
        return (SUCCESS, self.captures.pop()) if self.captures else (self.afterwards, None)

    device_start_imu = device_stop_imu = device_stop_cameras = lambda *_: SUCCESS


@pytest.fixture
def kinect(real_data, monkeypatch):
    with pyk4a.PyK4APlayback(real_data / "files/azure_kinect.mkv") as playback:
        kinect = UsbKinect(playback)
        for name in dir(kinect):
            if name.startswith("device_"):
                monkeypatch.setattr(pyk4a.k4a_module, name, getattr(kinect, name))
        yield kinect


def test_the_sdk_and_our_own_reader_give_the_same_frames_until_it_is_unplugged(kinect, real_data):
    recording, frames = td.open_source(real_data / "files/azure_kinect.mkv"), []
    with td.open_source("kinect:0") as source, pytest.raises(td.TrackdepthError, match="unplugged"):
        frames.extend(source)
    assert source.rig == recording.rig and source.is_live and not kinect.is_open
    assert_same_frames(frames, recording)


def test_depth_only_leaves_the_colour_camera_off(kinect):
    capture = pyk4a.PyK4ACapture(None, kinect.captures[0], pyk4a.ImageFormat.COLOR_MJPG)
    with td.open_source("kinect", depth_only=True) as source:
        depth = next(iter(source))
    assert kinect.configuration.color_resolution == pyk4a.ColorResolution.OFF
    np.testing.assert_array_equal(depth.ir, capture.ir)


def test_captures_that_lack_an_image_lose_nothing(kinect, k4a_libraries, tmp_path):
    depth, color = depth_images(), {"color": color_image()}
    captures = [(index * 100_000, images) for index, images in enumerate([depth, color, depth | color, depth], start=1)]
    frames = []
    with pyk4a.PyK4APlayback(write_recording(k4a_libraries, tmp_path / "a.mkv", captures)) as playback:
        kinect.captures = [pyk4a.k4a_module.playback_get_next_capture(playback._handle, True)[1] for _ in range(4)][
            ::-1
        ]
        with td.open_source("kinect:0:NFOV_2X2BINNED") as source, pytest.raises(td.TrackdepthError, match="unplugged"):
            frames.extend(source)
    assert order(frames) == [("d", 0.1), ("c", 0.2), ("d", 0.3), ("c", 0.3), ("d", 0.4)]


def test_a_stall_is_reported(kinect):
    kinect.afterwards = TIMEOUT
    with td.open_source("kinect:0") as source, pytest.raises(td.TrackdepthError, match="sent nothing"):
        source.stall_timeout_s = 0.01
        list(source)


def test_modes_reach_the_device_at_the_rate_that_they_allow(kinect):
    with td.open_source("kinect:0:wfov_unbinned:1080p") as source:
        assert (source.rig.depth.size, source.rig.color.size) == ((1024, 1024), (1920, 1080))
    chosen = kinect.configuration
    assert [chosen.depth_mode.name, chosen.color_resolution.name, chosen.camera_fps.name] == [
        "WFOV_UNBINNED",
        "RES_1080P",
        "FPS_15",
    ]


@pytest.mark.parametrize(
    ("name", "cause"), [("kinect:0", "other programs"), ("kinect:1", "1 connected"), ("kinect:x", "Write")]
)
def test_a_failed_start_says_why_and_frees_the_device(kinect, name, cause):
    kinect.start_result = FAILED
    with pytest.raises(td.TrackdepthError, match=cause):
        td.open_source(name)
    assert not kinect.is_open


def test_the_doctor_finds_it(kinect):
    assert [(check.name, check.usable) for check in checks()] == [("kinect", True), ("kinect:0", True)]
