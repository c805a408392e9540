from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trackdepth as td
from tests.body.figures import CAMERA

RGB = np.zeros((240, 320, 3), np.uint8)


def frame(*patches, camera=CAMERA):
    """A wall at 3 m, with (where, metres) painted on it."""
    depth = np.full((240, 320), 3.0, np.float32)
    for where, meters in patches:
        depth[where] = meters
    return td.DepthFrame.from_rgbd(RGB, depth, 0.0, camera)


BOX = np.s_[20:220, 60:260], 1.0


@pytest.mark.parametrize(
    ("patches", "pixel", "expected_m"),
    [
        ([BOX], (160, 120), 1),
        ([BOX], (20, 120), 3),
        ([BOX, (np.s_[118:123, 158:163], 0)], (160, 120), 1),
        ([BOX, (np.s_[70:170, 110:210], 0)], (160, 120), np.nan),
        ([(np.s_[:, 100:104], 1.0)], (105.5, 120), 1),
        ([(np.s_[120, 161], 0.5)], (160, 120), 3),
        ([(np.s_[:, :8], 1.0)], (320, 120), 3),
        ([], (-16, 120), np.nan),
        ([], (384, 120), np.nan),
        ([], (np.nan, 120), np.nan),
        ([], (160, np.inf), np.nan),
    ],
)
def test_a_point_lands_on_the_nearby_surface(patches, pixel, expected_m):
    np.testing.assert_allclose(td.lift_points([pixel], frame(*patches))[0, 2], expected_m)


@given(x=st.floats(8, 312), y=st.floats(8, 232))
def test_a_lifted_point_projects_back_through_a_distorting_lens(x, y):
    camera = replace(CAMERA, distortion=(0.1, -0.02, 0.001, 0.002))
    slope = np.s_[:], np.linspace(2, 3, 320)
    (point,) = td.lift_points([(x, y)], frame(slope, camera=camera))
    assert camera.project(point) == pytest.approx((x, y), abs=0.01)
    assert point[2] == pytest.approx(2 + x / 319, abs=0.003)


def test_pixels_are_the_colours_when_depth_is_smaller():
    small = td.DepthFrame.from_rgbd(RGB, frame(BOX).depth[::4, ::4], 0.0, CAMERA)
    np.testing.assert_allclose(td.lift_points([(250, 200)], small), CAMERA.unproject([(250, 200)], 1.0))


def test_doubtful_depth_is_used_only_where_there_is_no_other():
    boxed = frame(BOX)
    boxed.confidence[BOX[0]] = 0.2
    assert td.lift_points([(160, 120), (60, 120)], boxed)[:, 2] == pytest.approx([1, 3])


def test_no_points_give_no_points():
    assert td.lift_points([], frame()).shape == (0, 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([(1, 1)], frame(camera=None)), "no intrinsics"),
        (([(1, 1, 1)], frame()), "Nx2"),
        (([(1, 1)], RGB), "give a DepthFrame"),
        (([(1, 1)], frame(), 0), "radius_px"),
    ],
)
def test_bad_input_is_refused_by_name(arguments, message):
    with pytest.raises(td.TrackdepthError, match=message):
        td.lift_points(*arguments)
