"""What `trackdepth doctor` says about RealSense."""

from collections.abc import Iterator

from trackdepth import TrackdepthError
from trackdepth.checks import Check


def checks() -> Iterator[Check]:
    try:
        from trackdepth_realsense.device import describe
        from trackdepth_realsense.sdk import rs
    except TrackdepthError as error:
        yield Check("extra", "realsense", False, str(error))
        return
    yield Check("extra", "realsense", True, "pyrealsense2")
    devices = list(rs.context().query_devices())
    for index, device in enumerate(devices):
        fields = rs.camera_info.name, rs.camera_info.serial_number, rs.camera_info.usb_type_descriptor
        detail = "{}, serial {}, USB {}".format(*(describe(device, field) for field in fields))
        yield Check("camera", f"realsense:{index}", True, detail)
    if not devices:
        yield Check("camera", "realsense", False, "None is connected. It needs a USB 3 port.")
