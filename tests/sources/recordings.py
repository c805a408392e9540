"""Small recordings and comparisons that the tests of sources share."""

import json

import numpy as np
from PIL import Image

import trackdepth as td

CAMERA = td.Camera(32, 24, 30.0, 30.0, 15.5, 11.5)
CAMERA_FIELDS = {"width": 32, "height": 24, "fx": 30, "fy": 30, "cx": 15.5, "cy": 11.5, "depth_units_per_meter": 1000}
RED = (255, 0, 0)


def flat(value, size=CAMERA.size, dtype=np.uint8):
    return np.full((size[1], size[0], *np.shape(value)), value, dtype)


def write_tum_folder(folder, color_times=(0.0, 0.1, 0.2), depth_times=(0.0, 0.1, 0.2), camera=CAMERA_FIELDS):
    """Red colour, and depth whose stored value is 1000 plus its row's index."""
    for stream, times in (("rgb", color_times), ("depth", depth_times)):
        (folder / stream).mkdir(parents=True)
        for index in range(len(times)):
            pixels = flat(RED) if stream == "rgb" else flat(1000 + index, dtype=np.uint16)
            Image.fromarray(pixels).save(folder / stream / f"{index}.png")
        rows = "".join(f"{time} {stream}/{index}.png\n" for index, time in enumerate(times))
        (folder / f"{stream}.txt").write_text("# timestamp filename\n" + rows)
    if camera is not None:
        (folder / "camera.json").write_text(json.dumps(camera))
    return folder


def order(frames):
    return [("c" if isinstance(frame, td.ColorFrame) else "d", round(frame.timestamp, 6)) for frame in frames]


def colors(frames):
    return [frame for frame in frames if isinstance(frame, td.ColorFrame)]


def depths(frames):
    return [frame for frame in frames if isinstance(frame, td.DepthMeasurement)]


def assert_same_frames(found, expected):
    for frame, original in zip(found, expected, strict=True):
        assert frame.timestamp == original.timestamp
        for field in ("rgb",) if isinstance(original, td.ColorFrame) else ("depth", "ir"):
            np.testing.assert_array_equal(getattr(frame, field), getattr(original, field), strict=True)
