from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from trackdepth_kinect.skeleton import SKELETON as KINECT_SKELETON

import trackdepth as td
from tests.mannequins import (
    FLOOR,
    JOINT_OF_BONE,
    degrees_of,
    exercising,
    filmed,
    in_play_space,
    pose_of,
    posed,
    t_pose,
    turned,
)
from trackdepth.body.joints import BODY_JOINTS
from trackdepth.body.proportions import LEARNING_S
from trackdepth.body.rotations import MAX_RADIANS_PER_S


def forward_kinematics(pose):
    rotations, positions = [Rotation.from_quat(pose.rotations_xyzw[0].copy())], [pose.positions[0]]
    for parent, offset, xyzw in list(zip(pose.parents, pose.offsets, pose.rotations_xyzw, strict=True))[1:]:
        positions.append(positions[parent] + rotations[parent].apply(offset.copy()))
        rotations.append(rotations[parent] * Rotation.from_quat(xyzw.copy()))
    return np.array(positions), Rotation.concatenate(rotations)


def steps_in_degrees(poses, field="rotations_xyzw"):
    xyzw = np.array([getattr(pose, field) for pose in poses])
    return np.degrees(2 * np.arccos(np.clip((xyzw[1:] * xyzw[:-1]).sum(axis=-1), -1, 1)))


def kinect_t_pose():
    joints = t_pose(fingers=False) | {"spine": (0, 1.12, -0.02), "chest": (0, 1.27, -0.01)}
    left = {
        "clavicle": (0.04, 1.42, 0),
        "hand": (0.81, 1.42, 0),
        "hand_tip": (0.9, 1.42, 0),
        "thumb": (0.8, 1.42, 0.06),
    }
    for name, (x, y, z) in (left | {"eye": (0.03, 1.62, 0.09)}).items():
        joints |= {f"left_{name}": (x, y, z), f"right_{name}": (-x, y, z)}
    return {name: np.array(joints[name]) for name in KINECT_SKELETON.names}


@pytest.mark.parametrize("joints", [t_pose(), kinect_t_pose(), {name: t_pose()[name] for name in BODY_JOINTS}])
def test_a_t_pose_has_no_rotation_whichever_joints_the_tracker_gives(joints):
    np.testing.assert_allclose(pose_of(joints).rotations_xyzw, [[0, 0, 0, 1]] * len(JOINT_OF_BONE), atol=1e-6)


def test_raising_the_left_arm_turns_that_bone_alone():
    pose = pose_of(turned(t_pose(), "left_shoulder", "z", 70))
    assert [name for name, xyzw in zip(pose.names, pose.rotations_xyzw, strict=True) if degrees_of(xyzw) > 0.01] == [
        "left_upper_arm"
    ]
    assert degrees_of(pose.rotation_xyzw("left_upper_arm")) == pytest.approx(70)


@pytest.mark.parametrize("seed", [0, 1])
def test_forward_kinematics_gives_back_the_true_joints(seed):
    bodies = exercising(seed)
    for body, pose in list(zip(bodies, posed(bodies), strict=True))[::12]:
        positions, rotations = forward_kinematics(pose)
        np.testing.assert_allclose(pose.positions, positions, atol=1e-9)
        assert (rotations.inv() * Rotation.from_quat(pose.world_rotations_xyzw.copy())).magnitude().max() < 1e-6
        for bone, joint in JOINT_OF_BONE.items():
            if joint in body.names and bone not in ("spine", "chest"):
                assert np.linalg.norm(pose.position(bone) - in_play_space(body, joint)) < 0.02, bone


def test_noisy_joints_give_constant_bones_and_no_flips():
    rng = np.random.default_rng(0)
    bodies = [replace(body, positions=rng.normal(body.positions, 0.002)) for body in exercising()]
    poses = posed(bodies)
    settled = [pose.offsets for pose in poses if pose.timestamp > LEARNING_S + 0.2]
    assert all(np.array_equal(offsets, settled[0]) for offsets in settled)
    assert np.linalg.norm(settled[0][poses[0].index("left_hand")]) == pytest.approx(
        np.linalg.norm(exercising()[0].position("left_wrist") - exercising()[0].position("left_elbow")), abs=0.003
    )
    assert steps_in_degrees(poses).max() < 16


@pytest.mark.parametrize("fps", [30, 240])
def test_a_straight_arm_does_not_spin_with_noise(fps):
    rng = np.random.default_rng(1)
    still = filmed(t_pose(fingers=False))
    poses = posed(replace(still, timestamp=i / fps, positions=rng.normal(still.positions, 0.005)) for i in range(200))
    for bone in ("left_upper_arm", "left_lower_arm", "right_upper_leg"):
        assert max(degrees_of(pose.rotation_xyzw(bone)) for pose in poses) < 12


def test_the_elbow_stays_a_hinge_and_the_upper_arm_takes_the_twist():
    pose = pose_of(turned(turned(t_pose(), "left_elbow", "y", -90), "left_shoulder", "x", -80))
    for bone, expected in (("left_upper_arm", [-80, 0, 0]), ("left_lower_arm", [0, -90, 0]), ("left_hand", [0, 0, 0])):
        np.testing.assert_allclose(Rotation.from_quat(pose.rotation_xyzw(bone)).as_rotvec(True), expected, atol=0.01)


def three_knuckle_t_pose():
    """As MediaPipe gives with no hand model."""
    joints = t_pose(fingers=False)
    for side, x in (("left", 1), ("right", -1)):
        for knuckle, z in (("index_mcp", 0.03), ("pinky_mcp", -0.03), ("thumb_ip", 0.05)):
            joints[f"{side}_{knuckle}"] = np.array([0.82 * x, 1.42, z])
    return joints


@pytest.mark.parametrize("joints", [t_pose(), kinect_t_pose(), three_knuckle_t_pose()])
def test_the_forearm_shares_the_turn_of_the_palm(joints):
    joints = turned(joints, "left_wrist", "x", 60)
    pose = pose_of(joints)
    assert [degrees_of(pose.rotation_xyzw(bone)) for bone in ("left_lower_arm", "left_hand")] == pytest.approx([30, 30])


@pytest.mark.parametrize(
    ("pivot", "axis"),
    [("pelvis", "y"), ("pelvis", "x"), ("left_shoulder", "y"), ("left_shoulder", "z"), ("left_wrist", "x")],
)
def test_a_full_turn_is_smooth_all_the_way_round(pivot, axis):
    standing = [filmed(t_pose(), time) for time in np.arange(-4, 0, 0.1)]
    poses = posed(standing + [filmed(turned(t_pose(), pivot, axis, step), step / 240) for step in range(361)])
    assert steps_in_degrees(poses).max() < 2 * np.degrees(MAX_RADIANS_PER_S) / 240 + 2
    assert degrees_of(poses[-1].rotations_xyzw).max() < 6


def test_a_hand_misread_for_one_frame_does_not_flip():
    upside_down = turned(t_pose(), "left_wrist", "x", 175)
    poses = posed(filmed(upside_down if i == 5 else t_pose(), i / 240) for i in range(10))
    assert steps_in_degrees(poses, "world_rotations_xyzw")[:, poses[0].index("left_hand")].max() < 8


def test_a_fingertip_misread_for_one_frame_does_not_flip():
    folded_back = t_pose() | {"left_index_tip": t_pose()["left_index_pip"] + (0, 0.005, 0)}
    poses = posed(filmed(folded_back if i == 5 else t_pose(), i / 240) for i in range(10))
    assert 0 < steps_in_degrees(poses).max() < 8


@pytest.mark.parametrize("missing", ["lost", np.nan, np.inf, "at the elbow"])
def test_a_missing_wrist_keeps_the_elbow_as_it_was(missing):
    bent = turned(t_pose(), "left_elbow", "y", -60)
    avatar = td.Avatar(floor=FLOOR)
    before = avatar.update(filmed(bent))
    wrist = np.broadcast_to({"lost": 0.0, "at the elbow": bent["left_elbow"]}.get(missing, missing), 3)
    after = avatar.update(filmed(bent | {"left_wrist": wrist}, 0.1, lost=["left_wrist"] if missing == "lost" else []))
    assert after.is_tracked and np.isfinite(after.positions).all()
    np.testing.assert_allclose(after.rotation_xyzw("left_lower_arm"), before.rotation_xyzw("left_lower_arm"))


@given(st.integers(0, 2**32 - 1), st.sampled_from([0, 1e-9, 0.01, 1, 1e6]), st.floats(0, 0.5))
def test_any_joints_at_all_give_unit_rotations(seed, spread_m, missing_share):
    rng, body = np.random.default_rng(seed), filmed(t_pose())
    avatar = td.Avatar(recenter=True)
    for time in (0, 0.004, 0.004, 0.1, -3):
        positions = rng.normal(0, spread_m, body.positions.shape)
        positions[rng.random(len(positions)) < missing_share] = np.nan
        if pose := avatar.update(replace(body, timestamp=time, positions=positions)):
            np.testing.assert_allclose(np.linalg.norm(pose.rotations_xyzw, axis=1), 1)
            assert np.isfinite(pose.positions).all()
