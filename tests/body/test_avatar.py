from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import trackdepth as td
from tests.mannequins import DISTANCE_M, FLOOR, body_of, degrees_of, filmed, pose_of, t_pose, turned
from trackdepth.body.avatar import WAIT_FOR_PLAYER_S

LEFT_ARM_UP = turned(t_pose(), "left_shoulder", "z", 70)


def moved(joints, by):
    return {name: at + by for name, at in joints.items()}


def wall_frame(timestamp):
    camera = td.Camera(160, 120, 130, 130, 79.5, 59.5)
    return td.DepthFrame.from_rgbd(np.zeros((120, 160, 3), np.uint8), np.full((120, 160), 3.0), timestamp, camera)


def test_the_origin_is_on_the_floor_below_the_camera():
    pose = pose_of(t_pose())
    np.testing.assert_allclose(pose.position("left_hand"), [0.73, 1.42, -DISTANCE_M], atol=1e-9)


def test_a_mirror_raises_the_other_hand_on_the_other_side():
    pose, mirrored = (pose_of(moved(LEFT_ARM_UP, [0.4, 0, 0]), mirror=mirror) for mirror in (False, True))
    for bone, twin in (("left_hand", "right_hand"), ("right_index_tip", "left_index_tip"), ("hips", "hips")):
        np.testing.assert_allclose(mirrored.position(twin), pose.position(bone) * (-1, 1, 1), atol=1e-9)


@pytest.mark.parametrize("mirror", [False, True])
def test_recentring_keeps_the_height_and_later_steps(mirror):
    elsewhere = moved(turned(t_pose(), "pelvis", "y", 90), [0.7, 0, -0.4])
    avatar = td.Avatar(floor=FLOOR, recenter=True, mirror=mirror)
    pose = avatar.update(filmed(elsewhere))
    np.testing.assert_allclose(pose.position("hips"), [0, 0.95, 0], atol=1e-9)
    assert degrees_of(pose.rotations_xyzw).max() < 0.01
    stepped_forward = moved(elsewhere, [0.3, 0, 0])
    np.testing.assert_allclose(avatar.update(filmed(stepped_forward, 1)).position("hips"), [0, 0.95, 0.3], atol=1e-9)
    avatar.recenter()
    np.testing.assert_allclose(avatar.update(filmed(stepped_forward, 2)).position("hips"), [0, 0.95, 0], atol=1e-9)


def test_a_tilted_camera_leaves_the_avatar_upright():
    tilt, level = Rotation.from_euler("xz", [25, 8], degrees=True), filmed(t_pose())
    avatar = td.Avatar(floor=td.Floor(tilt.apply(FLOOR.up), FLOOR.camera_height_m), recenter=True)
    body = replace(level, positions=tilt.apply(level.positions))
    pose = avatar.update(body)
    assert degrees_of(pose.rotations_xyzw).max() < 0.01
    np.testing.assert_allclose(pose.position("head"), t_pose()["head"], atol=1e-9)
    np.testing.assert_allclose(
        (avatar.camera_to_play_space @ [*body.position("head"), 1])[:3], t_pose()["head"], atol=1e-9
    )


def test_with_no_floor_it_says_so_once_and_stands_the_player_on_the_ground():
    avatar = td.Avatar()
    with pytest.warns(td.TrackdepthWarning, match="No floor is in view.*level") as warned:
        poses = [avatar.update([filmed(moved(t_pose(), [0, 0.5, 0]), time)], wall_frame(time)) for time in (0, 2, 4)]
    assert len(warned) == 1 and avatar.floor is None
    assert poses[-1].position("hips")[1] == pytest.approx(0.95)


def test_legs_that_are_out_of_view_stand_straight_however_the_tracker_guesses():
    body = filmed(turned(t_pose(), "pelvis", "x", 40))
    is_leg = np.array([name.endswith(("knee", "ankle", "foot")) for name in body.names])
    pose = td.Avatar(recenter=True).update(replace(body, confidences=np.where(is_leg, 0.05, 1)))
    np.testing.assert_allclose(pose.position("left_toes"), [0.1, 0.02, 0.16], atol=1e-6)
    assert degrees_of(pose.rotation_xyzw("hips")) == pytest.approx(40)


@pytest.mark.parametrize("while_lost", [[], [filmed(t_pose(), 0.5, lost=list(t_pose()))]])
def test_a_lost_player_holds_the_last_pose_and_is_flagged(while_lost):
    avatar = td.Avatar(floor=FLOOR)
    assert avatar.update(while_lost) is None
    seen, held = avatar.update([filmed(LEFT_ARM_UP)]), avatar.update(while_lost, wall_frame(0.5))
    assert (seen.is_tracked, held.is_tracked, held.timestamp) == (True, False, 0.5)
    np.testing.assert_array_equal(held.rotations_xyzw, seen.rotations_xyzw)
    assert avatar.update([filmed(t_pose(), 0.6)]).is_tracked


def test_it_follows_the_nearest_person_and_waits_before_taking_another():
    def pair(time, first_z):
        return [filmed(moved(t_pose(), [1, 0, 0]), time, id=1), filmed(moved(t_pose(), [-1, 0, first_z]), time, id=2)]

    avatar = td.Avatar(floor=FLOOR)
    assert avatar.update(pair(0, 0.5)).position("hips")[0] == -1
    assert avatar.update(pair(0.1, -0.5)).position("hips")[0] == -1
    assert not avatar.update(pair(0.2, 0)[:1]).is_tracked
    assert avatar.update(pair(0.2 + WAIT_FOR_PLAYER_S, 0)[:1]).position("hips")[0] == 1


@pytest.mark.parametrize(
    ("bodies", "message"),
    [
        (None, "list of Body"),
        ([np.zeros((33, 3))], "list of Body"),
        ([body_of({"left_wrist": np.ones(3)})], "no pelvis.*whole bodies"),
        ([filmed(t_pose(), float("nan"))], "timestamp"),
    ],
)
def test_what_is_not_a_whole_body_is_refused_and_the_avatar_goes_on(bodies, message):
    avatar = td.Avatar(floor=FLOOR)
    with pytest.raises(td.TrackdepthError, match=message):
        avatar.update(bodies)
    assert avatar.update(filmed(t_pose())).is_tracked


def test_an_unknown_bone_or_floor_is_refused_by_name():
    with pytest.raises(td.TrackdepthError, match=r"no bone 'left_wrist'.*left_hand"):
        pose_of(t_pose()).position("left_wrist")
    with pytest.raises(td.TrackdepthError, match=r"Floor\.level"):
        td.Avatar(floor=1.2)
