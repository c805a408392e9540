import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import trackdepth as td
from tests.mannequins import CAMERA_HEIGHT_M, body_of
from trackdepth.geometry.camera import pixel_rays
from trackdepth.synthetic import SyntheticSource

CAMERA = td.Camera(320, 240, 220, 220, 159.5, 119.5)


def frame_of(depth, camera=CAMERA):
    return td.DepthFrame.from_rgbd(np.zeros((*depth.shape, 3), np.uint8), depth, 0.0, camera)


def up_for(pitch, roll=0):
    return Rotation.from_euler("xz", [pitch, roll], degrees=True).apply([0, -1, 0])


def plane(normal, distance_m):
    with np.errstate(divide="ignore"):
        depth = -distance_m / (pixel_rays(CAMERA) @ normal)
    return np.where(depth > 0, depth, np.inf)


def room(pitch, roll, height_m, wall_m=4.0):
    wall = plane(Rotation.from_euler("xz", [pitch, roll], degrees=True).apply([0, 0, -1]), wall_m)
    return np.minimum(plane(up_for(pitch, roll), height_m), wall)


def assert_near(floor, up, height_m):
    assert floor.camera_height_m == pytest.approx(height_m, abs=0.02)
    assert floor.up @ up > np.cos(np.radians(1))


@given(st.floats(0, 38), st.floats(-15, 15), st.floats(0.4, 1.4))
def test_a_noisy_floor_is_found_at_any_tilt(pitch, roll, height_m):
    rng, depth = np.random.default_rng(0), room(pitch, roll, height_m)
    depth = rng.normal(depth, 0.002 * depth**2) * (rng.random(depth.shape) > 0.01)
    assert_near(td.find_floor(frame_of(depth)), up_for(pitch, roll), height_m)


@pytest.mark.parametrize(("pitch", "roll", "lift_m"), [(0, 0, 0), (20, 5, 0.7), (-5, -10, -0.4)])
def test_the_avatar_stands_at_its_true_height_under_a_tilted_sensor(pitch, roll, lift_m):
    level = SyntheticSource(2).rig.color
    to_level = np.eye(4)
    to_level[:3, :3], to_level[1, 3] = Rotation.from_euler("xz", [pitch, roll], degrees=True).inv().as_matrix(), -lift_m
    source = SyntheticSource(2, rig=td.Rig(level, level, to_level))
    joints = source.people_at(0)[0]
    body = body_of({name: (at - to_level[:3, 3]) @ to_level[:3, :3] for name, at in joints.items()})
    avatar = td.Avatar()
    pose = avatar.update(body, frame_of(source.measure_at(0).depth, level))
    assert_near(avatar.floor, up_for(pitch, roll), CAMERA_HEIGHT_M + lift_m)
    assert pose.position("head")[1] == pytest.approx(CAMERA_HEIGHT_M - joints["head"][1], abs=0.02)


def test_a_table_wider_than_the_floor_beside_it_is_not_the_floor():
    depth = room(30, 0, 1.5)
    depth[80:, 50:] = plane(up_for(30), 0.75)[80:, 50:]
    assert_near(td.find_floor(frame_of(depth)), up_for(30), 1.5)


def test_a_desk_with_no_floor_in_view_is_ruled_out_by_the_person_at_it():
    desk, pelvis = frame_of(room(10, 0, 0.4, wall_m=1.5)), np.array([0, 0, 1.0]) - 0.45 * up_for(10)
    assert td.find_floor(desk) is not None
    assert td.find_floor(desk, pelvis) is None


@pytest.mark.parametrize(
    "depth",
    [
        np.zeros((240, 320)),
        np.full((240, 320), 3.0),
        room(-25, 0, 1.5, wall_m=2),
        np.random.default_rng(0).uniform(1, 4, (240, 320)),
    ],
    ids=["no depth", "wall", "looking up", "noise"],
)
def test_no_floor_in_view_is_none(depth):
    assert td.find_floor(frame_of(depth)) is None


@pytest.mark.parametrize(
    ("name", "height_m"), [("office_people", pytest.approx(0.75, abs=0.05)), ("person_turning", None)]
)
def test_real_rooms(real_data, name, height_m):
    with td.open_source(real_data / "rgbd" / name) as source:
        floor = td.find_floor(next(td.DepthEngine().run(source)))
    assert (floor and floor.camera_height_m) == height_m


def test_a_frame_too_small_for_a_patch_has_no_floor():
    assert td.find_floor(frame_of(np.ones((16, 16)), CAMERA.resized(16, 16))) is None


def test_a_frame_with_no_intrinsics_is_refused():
    with pytest.raises(td.TrackdepthError, match="no intrinsics"):
        td.find_floor(frame_of(room(0, 0, 1), None))


@pytest.mark.parametrize(("up", "height_m"), [((0, 0, 0), 1), ((0, 0, 1), 1), ((0, 1), 1), ((0, -1, 0), np.nan)])
def test_an_impossible_floor_is_refused(up, height_m):
    with pytest.raises(td.TrackdepthError, match="level camera"):
        td.Floor(up, height_m)
