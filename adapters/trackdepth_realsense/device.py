"""A live RealSense, with colour at its highest rate."""

import math
from contextlib import suppress

from trackdepth import TrackdepthError
from trackdepth.sources.camera_source import POLL_S, CameraChoice, CameraSource, parse_camera_choice
from trackdepth.sources.source import Frame
from trackdepth_realsense.images import COLOR_FORMATS, FrameAssembler, copy_image
from trackdepth_realsense.sdk import rs
from trackdepth_realsense.streams import Stream, ir_stream_for, streams_of, streams_to_rig, units_per_meter

_PREFERRED_SIZE = (848, 480)  # The D400 series' most accurate depth.
_DEPTH_FPS = 30
_QUEUED_FRAMES = 12


class RealSenseCamera(CameraSource):
    """`choice` is "INDEX_OR_SERIAL[:WIDTHxHEIGHT@FPS]", and the mode is the colour's.

    The sensors run apart, with no pipeline, so that colour never waits for depth.
    """

    def __init__(self, choice: str = "0", *, depth_only: bool = False) -> None:
        chosen = parse_camera_choice("realsense", choice)
        super().__init__(f"realsense:{chosen.device}")
        self._queue = rs.frame_queue(_QUEUED_FRAMES)
        self._open_sensors: list[rs.sensor] = []
        try:
            self._start(self._find(chosen.device), chosen, depth_only)
        except RuntimeError as error:
            self.close()
            raise TrackdepthError(
                f"Cannot start {self.name} ({error}). Close other programs that use it, and use a USB 3 port."
            ) from error

    def _find(self, index_or_serial: str) -> rs.device:
        devices = list(rs.context().query_devices())
        for index, device in enumerate(devices):
            if index_or_serial in (str(index), describe(device, rs.camera_info.serial_number)):
                return device
        raise TrackdepthError(f"There is no {self.name}: {len(devices)} connected. Plug it into a USB 3 port.")

    def _start(self, device: rs.device, chosen: CameraChoice, depth_only: bool) -> None:
        color = None if depth_only else self._choose_color(streams_of(device, rs.stream.color), chosen)
        depth = self._choose_depth(streams_of(device, rs.stream.depth), color)
        ir = ir_stream_for(device, depth)
        self.rig = streams_to_rig(color, depth)
        self.color_count = None if color else 0
        self.depth_units_per_meter = units_per_meter(depth)
        self._assembler = FrameAssembler(self.depth_units_per_meter, has_ir=ir is not None)
        streams = [stream for stream in (depth, ir, color) if stream]
        for index, sensor in {stream.sensor_index: stream.sensor for stream in streams}.items():
            sensor.open([stream.profile for stream in streams if stream.sensor_index == index])
            self._open_sensors.append(sensor)
            sensor.start(queue=self._queue)  # By position, it is taken for a callback that needs the GIL.

    def _choose_color(self, streams: list[Stream], chosen: CameraChoice) -> Stream | None:
        fitting = [
            stream for stream in streams if chosen.size in (None, stream.size) and chosen.fps in (None, stream.fps)
        ]
        if streams and not fitting:
            modes = ", ".join(sorted({"{}x{}@{}".format(*stream.size, stream.fps) for stream in streams}))
            raise TrackdepthError(f"{self.name} lacks that colour mode. It has {modes}.")

        def rank(stream: Stream) -> tuple[float, ...]:
            return -stream.fps, math.dist(stream.size, _PREFERRED_SIZE), COLOR_FORMATS.index(stream.profile.format())

        return min(fitting, key=rank, default=None)

    def _choose_depth(self, streams: list[Stream], color: Stream | None) -> Stream:
        if not streams:
            raise TrackdepthError(f"{self.name} has no depth stream. Use a depth camera, such as the D400 series.")
        # On a D405 one sensor gives both, so they must share a mode.
        shared = color is not None and color.sensor_index == streams[0].sensor_index
        size, fps = (color.size, color.fps) if color and shared else (_PREFERRED_SIZE, _DEPTH_FPS)
        return min(streams, key=lambda stream: (abs(stream.fps - fps), math.dist(stream.size, size)))

    def _poll(self) -> list[Frame]:
        has_arrived, frame = self._queue.try_wait_for_frame(round(POLL_S * 1000))
        return self._assembler.add(copy_image(frame)) if has_arrived else []

    def _release(self) -> None:
        for sensor in self._open_sensors:
            for step in (sensor.stop, sensor.close):
                with suppress(RuntimeError):  # An unplugged device cannot be told to stop.
                    step()


def describe(device: rs.device, field: rs.camera_info) -> str:
    return device.get_info(field) if device.supports(field) else "unknown"
