"""The real SDK's software device, in place of the USB one."""

import time

import cv2
import numpy as np
import pytest

from tests.sources.recordings import RED, flat

rs = pytest.importorskip("pyrealsense2")

SIZE = (64, 48)
QUARTER_TURN = [0, 1, 0, -1, 0, 0, 0, 0, 1]
RED_IN = {
    rs.format.rgb8: flat(RED, SIZE),
    rs.format.bgra8: flat((0, 0, 255, 255), SIZE),
    rs.format.yuyv: cv2.cvtColor(flat(RED, SIZE), cv2.COLOR_RGB2YUV_YUY2),
}


class SoftwareCamera:
    size, pause_s = SIZE, 0.02  # The recorder drops what it has no buffer for.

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

    def pictures(self, number):
        """Depth, IR and colour."""
        return flat(4000 + number, SIZE, np.uint16), flat(number, SIZE), RED_IN[self.color_format]

    def send(self, number, kinds="dic"):
        depth, ir, color = self.pictures(number)
        images = {
            "d": (self.stereo, self.depth, depth),
            "i": (self.stereo, self.ir, ir),
            "c": (self.rgb, self.colors.get(60), color),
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
            time.sleep(self.pause_s)
        for sensor, _ in opened:
            sensor.stop()
            sensor.close()
        del recorder
        return path

    def _add(self, sensor, kind, index, pixel_format, fps):
        lens, stream = rs.intrinsics(), rs.video_stream()
        (lens.width, lens.height), lens.fx, lens.fy, lens.ppx, lens.ppy = self.size, 50, 51, 32, 23
        lens.model, lens.coeffs = rs.distortion.inverse_brown_conrady, [-0.055, 0.065, -0.0007, 0.0005, -0.02]
        stream.type, stream.index, stream.uid, stream.fmt, stream.fps = kind, index, int(kind), pixel_format, fps
        (stream.width, stream.height), stream.intrinsics = self.size, lens
        return sensor.add_video_stream(stream).as_video_stream_profile()
