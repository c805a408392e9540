import ctypes
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from trackdepth_kinect import read_calibration
from trackdepth_kinect.calibration import calibration_to_rig
from trackdepth_kinect.modes import COLOR_MODES, DEPTH_MODES

from tests.adapters.kinect.k4a import calibration_json
from trackdepth import Camera, TrackdepthError

DEPTH_CAMERA, COLOR_CAMERA = 0, 1


def k4a_project(k4a, raw, depth_mode, color_resolution, point_m, target):
    calibration = ctypes.create_string_buffer(1032)
    size = ctypes.c_size_t(len(raw) + 1)
    assert k4a.k4a_calibration_get_from_raw(raw, size, depth_mode, color_resolution, calibration) == 0
    point_mm, pixel, is_valid = (ctypes.c_float * 3)(*point_m * 1000), (ctypes.c_float * 2)(), ctypes.c_int()
    assert k4a.k4a_calibration_3d_to_2d(calibration, point_mm, DEPTH_CAMERA, target, pixel, ctypes.byref(is_valid)) == 0
    return list(pixel)


def test_every_pair_of_modes_projects_as_libk4a_does(real_data, k4a_libraries):
    path, point = real_data / "files/azure_kinect_calibration.json", np.array([0.7, -0.5, 1.5])
    for depth_number, depth_mode in enumerate(DEPTH_MODES, start=1):
        for color_number, color_mode in enumerate(COLOR_MODES, start=1):
            rig = read_calibration(path, depth_mode.name, color_mode.name)
            ours = rig.depth.project(point), rig.color.project(rig.depth_to_color[:3] @ [*point, 1])
            for camera, pixel in zip((DEPTH_CAMERA, COLOR_CAMERA), ours, strict=True):
                raw = rig.raw_calibration.encode()
                assert pixel == pytest.approx(
                    k4a_project(k4a_libraries[0], raw, depth_number, color_number, point, camera), abs=0.01
                )


def test_a_recording_holds_the_same_calibration_as_its_json(real_data):
    recorded, saved = (
        read_calibration(real_data / "files" / name) for name in ("azure_kinect.mkv", "azure_kinect_calibration.json")
    )
    assert (recorded.color, recorded.depth) == (saved.color, saved.depth)


def test_a_byte_order_mark_a_closing_nul_and_lower_case_modes_are_fine(tmp_path):
    (tmp_path / "a.json").write_bytes(b"\xef\xbb\xbf" + calibration_json() + b"\0")
    rig = read_calibration(tmp_path / "a.json", depth_mode="nfov_unbinned", color_resolution="720p")
    assert rig.depth == Camera(640, 576, 512, 512, 319.5, 331.5, (0.1, 0, 0.001, 0.002, 0, 0, 0, 0))
    assert rig.depth_to_color[0, 3] == -0.032
    assert rig.raw_calibration.encode() == calibration_json()


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (None, {}, "Cannot read"),
        (b'{"width": 640}', {}, "lacks 'CalibrationInformation'"),
        (b" " * 10**6, {}, "over 256 kB"),
        (calibration_json().replace(b"BrownConrady", b"Theta"), {}, "lens model"),
        (calibration_json(), {"depth_mode": "PASSIVE_IR"}, "Choose from NFOV_2X2BINNED"),
    ],
    ids=range(5),
)
def test_what_is_not_a_calibration_says_why(tmp_path, content, options, cause):
    if content:
        (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(TrackdepthError, match=cause):
        read_calibration(tmp_path / "a.json", **options)


@given(st.integers(0, 700), st.integers(0, 5), st.sampled_from([b"", b"null", b"[]", b"-", b"1e999", b'""', b"\xff"]))
def test_any_damage_gives_a_rig_or_our_error(start, length, replacement):
    raw = calibration_json()
    with suppress(TrackdepthError):
        rig = calibration_to_rig(
            raw[:start] + replacement + raw[start + length :], DEPTH_MODES[0], COLOR_MODES[0], "It"
        )
        assert rig.depth.size == (320, 288)
