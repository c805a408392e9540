import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

import trackdepth as td
from tests.geometry.rigs import WIDE_LENS, camera, pose
from trackdepth.geometry.camera import depth_to_points, pixel_rays
from trackdepth.geometry.registration import Registration

BOX_HALF_SIDE_M = 0.2
RIG = td.Rig(camera(320, 240, 300, (0.1, -0.1, 0, 0)), camera(160, 120, 110, WIDE_LENS), pose(metres=(0.08, 0.02, 0)))


def plane_depth(view, to_view, distance, normal=(0, 0, 1)):
    """The exact depth of a plane through (0, 0, distance) of the depth camera's axes."""
    turned = to_view[:3, :3] @ normal
    return (turned @ (to_view @ (0, 0, distance, 1))[:3] / (pixel_rays(view) @ turned)).astype(np.float32)


def box_before_wall(view, to_view):
    front = plane_depth(view, to_view, 1.0)
    on_front = cv2.transform(depth_to_points(front, view), np.linalg.inv(to_view)[:3])
    return np.where((np.abs(on_front[..., :2]) < BOX_HALF_SIDE_M).all(axis=-1), front, plane_depth(view, to_view, 3.0))


def well_inside(mask, margin_px):
    return cv2.erode(mask.astype(np.uint8), np.ones((2 * margin_px + 1,) * 2, np.uint8)) > 0


def test_the_box_hides_the_wall_and_nothing_lies_between_them():
    out = Registration(RIG).depth_to_color(box_before_wall(RIG.depth, np.eye(4)))
    truth = box_before_wall(RIG.color, RIG.depth_to_color)
    assert set(np.unique(out)) == {0, 1, 3}
    assert (out[well_inside(truth < 2, 2)] == 1).all()
    assert (out[well_inside(truth > 2, 2)] != 1).all()


def test_the_only_holes_are_the_wall_that_the_box_hides_from_the_depth_camera():
    out = Registration(RIG).depth_to_color(box_before_wall(RIG.depth, np.eye(4)))
    truth = box_before_wall(RIG.color, RIG.depth_to_color)
    seen = cv2.transform(depth_to_points(truth, RIG.color), np.linalg.inv(RIG.depth_to_color)[:3])
    in_line_with_box = (np.abs(seen[..., :2] / seen[..., 2:]) < BOX_HALF_SIDE_M).all(axis=-1)
    hidden = (truth > 2) & in_line_with_box
    assert well_inside(hidden, 2).sum() > 500
    assert (out[well_inside(hidden, 2)] == 0).all()
    assert (out[well_inside(~hidden, 3)] > 0).all()


@given(
    scale=st.sampled_from([0.25, 0.5, 1, 2, 5]),
    roll=st.floats(-180, 180),
    shift=st.tuples(*[st.floats(-0.25, 0.25)] * 3),
    slant=st.floats(-0.8, 0.8),
    noise=st.sampled_from([0, 0.004]),
)
def test_a_plane_registers_with_no_holes_at_any_scale_and_pose(scale, roll, shift, slant, noise):
    rig = td.Rig(camera(80, 60, 160, (-0.2, 0.05, 0, 0)), camera(160, 160, 110), pose((3, -2, roll), shift))
    registration = Registration(rig, (int(80 * scale), int(60 * scale)))
    depth = plane_depth(rig.depth, np.eye(4), 2.0, (slant, 0.2, 1))
    depth *= np.random.default_rng(0).normal(1, noise, depth.shape)
    truth = plane_depth(registration.camera, rig.depth_to_color, 2.0, (slant, 0.2, 1))
    np.testing.assert_allclose(registration.depth_to_color(depth), truth, rtol=0.012 + 5 * noise)


def test_depth_survives_the_round_trip():
    rig = td.Rig(camera(320, 240, 140), RIG.depth, pose((6, 0, 1), (-0.03, 0, 0.004)))
    registration, depth = Registration(rig), box_before_wall(rig.depth, np.eye(4))
    back = registration.color_to_depth(registration.depth_to_color(depth))
    assert np.mean(np.abs(back - depth) < 0.01) > 0.97


def test_a_thread_one_pixel_wide_stays_whole():
    depth = np.full((120, 160), 3, np.float32)
    depth[:, 80] = 1
    assert (Registration(RIG).depth_to_color(depth) == 1).any(axis=1).all()


@pytest.mark.parametrize("rig", [RIG, td.Rig.aligned(RIG.depth)], ids=["two cameras", "aligned"])
@pytest.mark.parametrize("no_reading", [0, -1, np.nan, np.inf])
def test_no_reading_gives_no_depth(rig, no_reading):
    assert not Registration(rig).depth_to_color(np.full((120, 160), no_reading, np.float32)).any()


def test_what_is_behind_the_other_camera_or_beyond_the_fold_of_its_lens_is_not_drawn():
    wall = np.full((120, 160), 1, np.float32)
    assert not Registration(td.Rig(RIG.color, RIG.depth, pose(metres=(0, 0, -2)))).depth_to_color(wall).any()
    aside = td.Rig(camera(160, 120, 160, (-0.3, 0, 0, 0)), camera(160, 120, 400), pose((0, 62, 0)))
    assert not Registration(aside).depth_to_color(wall).any()


def test_aligned_depth_is_only_resized():
    depth = box_before_wall(RIG.depth, np.eye(4))
    out = Registration(td.Rig.aligned(RIG.depth), (320, 240)).depth_to_color(depth)
    np.testing.assert_array_equal(out, depth.repeat(2, 0).repeat(2, 1))


@pytest.mark.parametrize("size", [(481, 271), (1, 1)])
def test_any_array_layout_gives_the_same_result_at_any_size(size):
    registration, depth = Registration(RIG, size), box_before_wall(RIG.depth, np.eye(4))
    awkward = np.asfortranarray(depth[::-1], np.float64)[::-1]
    awkward.flags.writeable = False
    out = registration.depth_to_color(awkward)
    assert out.shape == size[::-1]
    np.testing.assert_array_equal(out, registration.depth_to_color(depth))
    assert registration.color_to_depth(out).shape == depth.shape


@pytest.mark.parametrize(
    ("depth", "message"),
    [
        (np.ones((60, 80), np.float32), "80x60.*160x120"),
        (np.ones((120, 160, 3), np.float32), "HxW"),
        (np.ones((120, 160), np.uint16), "uint16"),
    ],
)
def test_depth_that_does_not_match_the_rig_is_refused(depth, message):
    with pytest.raises(td.TrackdepthError, match=message):
        Registration(RIG).depth_to_color(depth)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_an_image_is_interpolated_where_each_reading_lands(dtype):
    image = np.random.default_rng(0).uniform(0, 255, (240, 320)).astype(dtype)
    depth = box_before_wall(RIG.depth, np.eye(4))
    depth[::7] = 0
    pixels = RIG.color.project(cv2.transform(depth_to_points(depth, RIG.depth), RIG.depth_to_color[:3]))
    expected = map_coordinates(image.astype(float), np.nan_to_num(pixels).T[::-1], order=1, mode="nearest").T
    expected[np.isnan(pixels[..., 0])] = 0
    assert np.abs(Registration(RIG).image_to_depth(image, depth) - expected).max() < 0.05
    for bad in (image[1:], image.astype(bool), np.dstack([image] * 3)):
        with pytest.raises(td.TrackdepthError):
            Registration(RIG).image_to_depth(bad, depth)
