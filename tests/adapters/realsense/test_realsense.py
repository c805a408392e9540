"""The real SDK, with its software device in place of the USB one."""

import subprocess
import sys
import time
from itertools import islice
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

import trackdepth as td
from tests.sources.recordings import RED, colors, depths, flat, order

rs = pytest.importorskip("pyrealsense2")

SIZE = (64, 48)
QUARTER_TURN = [0, 1, 0, -1, 0, 0, 0, 0, 1]
RED_IN = {
    rs.format.rgb8: flat(RED, SIZE),
    rs.format.bgra8: flat((0, 0, 255, 255), SIZE),
    rs.format.yuyv: cv2.cvtColor(flat(RED, SIZE), cv2.COLOR_RGB2YUV_YUY2),
}


class SoftwareCamera:
    def __init__(self, color_format=rs.format.rgb8, color_rates=(60,)):
        self.device, self.color_format = rs.software_device(), color_format
        self.device.register_info(rs.camera_info.serial_number, "0123456789")
        self.stereo, self.rgb = self.device.add_sensor("Stereo Module"), self.device.add_sensor("RGB Camera")
        self.stereo.add_read_only_option(rs.option.depth_units, 0.00025)
        self.depth = self._add(self.stereo, rs.stream.depth, 0, rs.format.z16, 30)
        self.ir = self._add(self.stereo, rs.stream.infrared, 1, rs.format.y8, 30)
        self.colors = {fps: self._add(self.rgb, rs.stream.color, 0, color_format, fps) for fps in color_rates}
        self.extrinsics = rs.extrinsics()
        self.extrinsics.rotation, self.extrinsics.translation = QUARTER_TURN, [0.015, 0, 0]
        for profile in (self.ir, *self.colors.values()):
            self.depth.register_extrinsics_to(profile, self.extrinsics)

    def send(self, number, kinds="dic"):
        images = {
            "d": (self.stereo, self.depth, flat(4000 + number, SIZE, np.uint16)),
            "i": (self.stereo, self.ir, flat(number, SIZE)),
            "c": (self.rgb, self.colors.get(60), RED_IN[self.color_format]),
        }
        for sensor, profile, pixels in map(images.get, kinds):
            frame = rs.software_video_frame()
            frame.pixels, frame.stride, frame.bpp = pixels, pixels.strides[0], pixels.strides[1]
            frame.timestamp, frame.domain = 1000 + 20 * number, rs.timestamp_domain.hardware_clock
            frame.frame_number, frame.profile, frame.depth_units = number, profile, 0.00025
            sensor.on_video_frame(frame)

    def record(self, path, count, with_depth=True):
        recorder = rs.recorder(str(path), self.device)
        opened = [(self.rgb, [self.colors[60]]), (self.stereo, [self.depth, self.ir])][: 1 + with_depth]
        for sensor, profiles in opened:
            sensor.open(profiles)
            sensor.start(lambda frame: None)
        for number in range(count):
            self.send(number, "dic" if with_depth else "c")
            time.sleep(0.02)  # The recorder drops what it has no buffer for.
        for sensor, _ in opened:
            sensor.stop()
            sensor.close()
        del recorder
        return path

    @staticmethod
    def _add(sensor, kind, index, pixel_format, fps):
        lens, stream = rs.intrinsics(), rs.video_stream()
        (lens.width, lens.height), lens.fx, lens.fy, lens.ppx, lens.ppy = SIZE, 50, 51, 32, 23
        lens.model, lens.coeffs = rs.distortion.inverse_brown_conrady, [-0.055, 0.065, -0.0007, 0.0005, -0.02]
        stream.type, stream.index, stream.uid, stream.fmt, stream.fps = kind, index, int(kind), pixel_format, fps
        (stream.width, stream.height), stream.intrinsics = SIZE, lens
        return sensor.add_video_stream(stream).as_video_stream_profile()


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


def test_a_recording_gives_every_frame_with_its_ir(recording):
    source = td.open_source(recording)
    frames = list(source)
    assert order(frames) == [(kind, round(1 + 0.02 * number, 6)) for number in range(12) for kind in "dc"]
    assert source.depth_units_per_meter == 4000
    assert [frame.depth.max() for frame in depths(frames)] == pytest.approx(1 + np.arange(12) / 4000)
    assert [frame.ir.max() for frame in depths(frames)] == list(range(12))
    assert all(tuple(frame.rgb[0, 0]) == RED for frame in colors(frames))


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
