import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trackdepth as td
from tests.geometry.rigs import WIDE_LENS, camera
from trackdepth.geometry.camera import MAX_SIDE_PX, depth_to_points

LENSES = [(), (-0.3, 0.1, 0.002, -0.001), (0.1, -0.2, 0.0, 0.0, 0.1), WIDE_LENS]
PLAIN = {"width": 640, "height": 480, "fx": 525.0, "fy": 525.0, "cx": 319.5, "cy": 239.5}


@pytest.mark.parametrize("lens", LENSES)
def test_projection_agrees_with_opencv(lens):
    view = camera(640, 480, 500, lens)
    points = np.random.default_rng(0).uniform((-1, -1, 1.5), (1, 1, 4), (200, 3))
    expected, _ = cv2.projectPoints(points, np.zeros(3), np.zeros(3), view.matrix, np.array(view.coefficients))
    np.testing.assert_allclose(view.project(points), expected.reshape(-1, 2), atol=1e-8)


@given(st.sampled_from(LENSES), st.floats(0, 639), st.floats(0, 479), st.floats(0.1, 20))
def test_unprojection_inverts_projection(lens, x, y, depth):
    view = camera(640, 480, 450, lens)
    point = view.unproject([x, y], depth)
    assert point[2] == depth
    np.testing.assert_allclose(view.project(point), [x, y], atol=1e-3)


@given(st.integers(1, 2000), st.integers(1, 2000))
def test_resizing_keeps_the_corners_of_the_view(width, height):
    view = camera(640, 480, 500, LENSES[1])
    corners = view.resized(width, height).unproject([[-0.5, -0.5], [width - 0.5, height - 0.5]])
    np.testing.assert_allclose(corners, view.unproject([[-0.5, -0.5], [639.5, 479.5]]), atol=1e-6)


def test_points_behind_the_camera_or_beyond_the_fold_of_the_lens_have_no_pixel():
    view = camera(640, 480, 500, (-0.3, 0, 0, 0))
    assert np.isnan(view.project([[0, 0, -1], [0, 0, 0], [1.8, 0, 1]])).all()
    assert np.isnan(view.unproject([900, 240])).all()


def test_a_point_cloud_projects_back_to_its_pixels_and_has_nan_at_holes():
    view = camera(64, 48, 50, WIDE_LENS)
    depth = np.full((48, 64), 2.0, np.float32)
    depth[0, :4] = 0, -1, np.nan, np.inf
    points = depth_to_points(depth, view)
    assert points.dtype == np.float32
    assert np.isnan(points).any(axis=-1).sum() == 4
    np.testing.assert_allclose(view.project(points[40, 5]), [5, 40], atol=1e-3)
    assert points[40, 5, 2] == 2


def test_opencvs_own_arrays_and_numbers_make_an_equal_camera():
    assert td.Camera(**{name: np.float32(value) for name, value in PLAIN.items()}) == td.Camera(**PLAIN)
    assert td.Camera(**PLAIN, distortion=np.zeros((1, 5))) == td.Camera(**PLAIN)
    assert td.Camera(**PLAIN, distortion=np.array([WIDE_LENS + (0,) * 6])).distortion == WIDE_LENS


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"width": 0}, "whole pixels"),
        ({"width": 640.5}, "whole pixels"),
        ({"height": MAX_SIDE_PX + 1}, str(MAX_SIDE_PX)),
        ({"fx": -525}, "above 0"),
        ({"fy": "525"}, "for fy"),
        ({"cx": np.nan}, "for cx"),
        ({"distortion": (0.1, 0.2)}, "4, 5 or 8"),
        ({"distortion": 0.1}, "4, 5 or 8"),
        ({"distortion": (0.1,) * 12}, "thin-prism"),
    ],
)
def test_a_bad_camera_is_refused_by_name(change, message):
    with pytest.raises(td.TrackdepthError, match=message):
        td.Camera(**PLAIN | change)
