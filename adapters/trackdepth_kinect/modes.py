"""The Kinect's depth modes and colour resolutions. Each is a crop of its sensor, scaled."""

from typing import NamedTuple

from trackdepth import TrackdepthError


class Mode(NamedTuple):
    name: str
    size: tuple[int, int]
    uncropped_size: tuple[int, int]
    crop_origin: tuple[int, int]
    max_fps: int = 30


DEPTH_MODES = (
    Mode("NFOV_2X2BINNED", (320, 288), (512, 512), (96, 90)),
    Mode("NFOV_UNBINNED", (640, 576), (1024, 1024), (192, 180)),
    Mode("WFOV_2X2BINNED", (512, 512), (512, 512), (0, 0)),
    Mode("WFOV_UNBINNED", (1024, 1024), (1024, 1024), (0, 0), max_fps=15),
)
COLOR_MODES = (
    Mode("720P", (1280, 720), (1280, 960), (0, 120)),
    Mode("1080P", (1920, 1080), (1920, 1440), (0, 180)),
    Mode("1440P", (2560, 1440), (2560, 1920), (0, 240)),
    Mode("1536P", (2048, 1536), (2048, 1536), (0, 0)),
    Mode("2160P", (3840, 2160), (3840, 2880), (0, 360)),
    Mode("3072P", (4096, 3072), (4096, 3072), (0, 0), max_fps=15),
)
DEFAULT_DEPTH_MODE = "NFOV_UNBINNED"
DEFAULT_COLOR_RESOLUTION = "720P"


def mode_named(name: str, modes: tuple[Mode, ...]) -> Mode:
    for mode in modes:
        if mode.name == str(name).upper().removeprefix("RES_"):
            return mode
    raise TrackdepthError(f"The Kinect has no mode {name!r}. Choose from {', '.join(mode.name for mode in modes)}.")


def mode_of_size(size: tuple[int, int], modes: tuple[Mode, ...]) -> Mode:
    for mode in modes:
        if mode.size == size:
            return mode
    sizes = ", ".join("{}x{}".format(*mode.size) for mode in modes)
    raise TrackdepthError(f"A track is {size[0]}x{size[1]}, and the Kinect's calibration covers only {sizes}.")
