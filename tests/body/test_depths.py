"""A whole skeleton, lifted from a single frame."""

import numpy as np
import pytest

import trackdepth as td
from tests.body.figures import CAMERA, SKELETON, Scripted, figure, frame_of, landmarks, lift, picture
from trackdepth.body.detector import Landmarks
from trackdepth.body.joints import Skeleton

WRIST = SKELETON.names.index("left_wrist")


def test_joints_lie_inside_the_body():
    body = lift(landmarks(figure()), frame_of(figure()))
    assert body.position("pelvis")[2] - 2 == pytest.approx(0.11, abs=0.025)
    assert body.position("left_wrist")[2] - 2 == pytest.approx(0.028, abs=0.01)
    assert body.state("pelvis") == body.state("left_wrist") == "measured"
    np.testing.assert_allclose(CAMERA.project(body.positions), CAMERA.project(figure()), atol=1e-6)


@pytest.mark.parametrize("x", [-0.05, 1.0, 1.2, np.nan, np.inf, 1e30])
@pytest.mark.parametrize("name", ["left_wrist", "pelvis"])
def test_a_landmark_outside_the_picture_is_inferred(x, name):
    found = landmarks(figure())
    found.pixels_xy[SKELETON.names.index(name), 0] = x * CAMERA.width
    body = lift(found, frame_of(figure()))
    assert np.isfinite([body.positions, body.velocities]).all()
    assert (body.state(name), body.position("right_wrist")[2]) == ("inferred", pytest.approx(2.03, abs=0.03))


@pytest.mark.parametrize(("side_px", "state"), [(5, "measured"), (100, "inferred")])
def test_a_hole_at_the_wrist(side_px, state):
    joints = figure(x=-0.3, z=1.0)
    (rgb, depth), (x, y) = picture(joints), CAMERA.project(joints[WRIST]).round().astype(int) - side_px // 2
    depth[max(y, 0) : y + side_px, x : x + side_px] = 0
    body = lift(landmarks(joints), td.DepthFrame.from_rgbd(rgb, depth, 0.0, CAMERA))
    assert (body.state("left_wrist"), body.position("left_wrist")[2]) == (state, pytest.approx(1.04, abs=0.06))


def test_a_fingertip_just_off_the_finger_is_not_on_the_wall():
    finger = Skeleton({"wrist": None, "index_mcp": "wrist", "index_tip": "index_mcp"})
    depth = np.full((240, 320), 3.0, np.float32)
    depth[120:150, 150:170] = depth[100:120, 158:162] = 1.0
    pixels = np.array([(160, 140), (160, 122), (163.5, 102)])
    found = Landmarks(pixels, CAMERA.unproject(pixels), np.ones(3))
    body = lift(found, td.DepthFrame.from_rgbd(picture()[0], depth, 0.0, CAMERA), finger)
    assert (body.state("index_tip"), body.position("index_tip")[2]) == ("measured", pytest.approx(1.01, abs=0.015))


@pytest.mark.parametrize(("offset_m", "confidence", "state"), [(0.3, 0.1, "inferred"), (-0.3, 1.0, "measured")])
def test_a_wrist_behind_or_before_the_torso_does_not_take_its_depth(offset_m, confidence, state):
    joints = figure(left_elbow=(0.24, -0.22, offset_m / 2), left_wrist=(0.03, -0.2, offset_m))
    found = landmarks(joints)
    found.confidences[WRIST] = confidence
    body = lift(found, frame_of(joints))
    assert (body.state("left_wrist"), body.position("left_wrist")[2]) == (state, pytest.approx(2 + offset_m, abs=0.1))


def test_joints_in_view_are_placed_when_the_torso_is_not():
    joints = figure(x=-1.95)
    body = lift(landmarks(joints), frame_of(joints))
    assert body.position("left_wrist") == pytest.approx(joints[WRIST], abs=0.04)
    assert body.position("pelvis") == pytest.approx(joints[0], abs=0.15)
    assert (body.state("left_wrist"), body.state("pelvis")) == ("measured", "inferred")


@pytest.mark.parametrize("degrees", [-20, 20])
def test_flat_depth_outweighs_a_leaning_guess(degrees):
    leaning = figure() - figure()[0]
    leaning[:, 2] = np.tan(np.radians(degrees)) * leaning[:, 1]
    body = lift(landmarks(figure(), shape_m=leaning), frame_of(figure()))
    _, up, away = body.position("neck") - body.position("pelvis")
    assert abs(np.degrees(np.arctan(away / up))) < 4


def test_with_no_depth_the_apparent_size_tells_the_distance():
    blind = td.DepthFrame.from_rgbd(picture()[0], np.zeros((240, 320), np.float32), 0.0, CAMERA)
    body = lift(landmarks(figure(z=2.5)), blind)
    np.testing.assert_allclose(body.positions, figure(z=2.5), atol=0.05)
    assert set(body.states) == {"inferred"}


def test_a_learned_bone_places_a_foreshortened_joint_that_has_no_depth():
    bent = figure(left_ankle=(0.13, 0.66, 0.32), left_foot=(0.2, 0.72, 0.32))
    timid = landmarks(bent, shape_m=(bent - bent[0]) * (1, 1, 0.4))
    rgb, depth = picture(bent)
    depth[172:] = 0

    def error_m(constrain_bones):
        script = Scripted(lambda time: [landmarks(figure()) if time < 1 else timid])
        tracker = td.Tracker(script, constrain_bones=constrain_bones)
        for time in np.arange(60) / 30:
            frame = frame_of(figure(), time=time) if time < 1 else td.DepthFrame.from_rgbd(rgb, depth, time, CAMERA)
            (body,) = tracker.track(frame)
        return abs(body.position("left_ankle")[2] - body.position("left_knee")[2] - 0.32)

    assert error_m(constrain_bones=True) < 0.06 < 0.15 < error_m(constrain_bones=False)


def test_a_skeleton_that_is_carried_off_the_person_does_not_move_to_the_wall():
    tracker = td.Tracker(Scripted(lambda time: [landmarks(figure(z=3.3))]), detection_rate=1)
    for index, x in enumerate((0, 0.4, 0.4, 0.4)):
        (body,) = tracker.track(frame_of(figure(x=x, z=3.3), time=index / 30))
    assert body.position("pelvis")[2] < 3.7


@pytest.mark.parametrize(("confidence", "has_shape", "x_m"), [(0.9, True, 1.0), (0.1, True, 0.8), (0.1, False, 1.0)])
def test_an_unseen_arm_that_is_drawn_too_long_is_drawn_in_toward_the_shape(confidence, has_shape, x_m):
    found = landmarks(figure(), pixels_xy=CAMERA.project(figure(left_wrist=(1.0, -0.4, 0))))
    found.confidences[WRIST] = confidence
    found.shape_m[WRIST] *= 1 if has_shape else np.nan
    x, _, z = lift(found, frame_of(figure())).position("left_wrist")
    assert 2 * x / z == pytest.approx(x_m, abs=0.02)
