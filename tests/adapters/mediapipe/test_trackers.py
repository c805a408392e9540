"""The real MediaPipe, on the synthetic person and on recordings."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from trackdepth_mediapipe import BodyTracker, HandTracker, ResultConverter, bodies_from_result, model_files
from trackdepth_mediapipe.landmarker import Landmarker
from trackdepth_mediapipe.skeletons import HAND_NAMES, POSE_LANDMARKS

import trackdepth as td
from trackdepth.body.joints import BODY_JOINTS
from trackdepth.evaluation.joints import joint_errors
from trackdepth.synthetic import SyntheticSource

pytestmark = pytest.mark.usefixtures("mediapipe_models")
FINGERS = (*HAND_NAMES["left"], *HAND_NAMES["right"])


@pytest.fixture(scope="module")
def scene():
    """A frame of the reference scene, and its true joints."""
    source = SyntheticSource(2, size=(1280, 720))
    rgb, depth = source.color_at(0.5).rgb, source.measure_at(0.5).depth
    return td.DepthFrame.from_rgbd(rgb, depth, 0.0, source.rig.color), source.people_at(0.5)[0]


def result_of(model, rgb, most=1):
    landmarker = Landmarker(model, None, most)
    result = landmarker.find(rgb)
    landmarker.close()
    return result


def test_a_body_and_its_hands_are_found_across_a_room_and_then_leave(scene):
    frame, truth = scene
    with BodyTracker() as tracker:
        (body,) = tracker.track(frame)
        empty = [replace(frame, color=np.zeros_like(frame.color), timestamp=time) for time in (0.1, 0.4)]
        assert [len(tracker.track(each)) for each in empty] == [1, 0]
    assert {*POSE_LANDMARKS, *FINGERS} < set(body.names)
    assert joint_errors(body, truth, BODY_JOINTS).mean() < 0.045
    assert joint_errors(body, truth, FINGERS).mean() < 0.04
    assert body.state("left_index_mcp") == body.state("right_index_mcp") == "measured"


def test_a_users_own_result_is_lifted(scene):
    frame, truth = scene
    pose, no_hands = result_of(model_files.POSE, frame.color), result_of(model_files.HAND, frame.color[:64, :64])
    (body,), (handed,) = bodies_from_result(pose, frame), bodies_from_result(pose, frame, hands=no_hands)
    assert joint_errors(body, truth, BODY_JOINTS).mean() < 0.045
    assert joint_errors(handed, truth, FINGERS).mean() < 0.12
    assert handed.state("left_index_tip") == "inferred"
    assert bodies_from_result(no_hands, frame) == []

    converter = ResultConverter()
    assert converter.convert(None, frame) == []
    converter.convert(pose, frame)
    pose.pose_landmarks[0][POSE_LANDMARKS["left_wrist"]].x = float("nan")
    for result, time in ((None, 0.01), (pose, 0.02)):
        (later,) = converter.convert(result, replace(frame, timestamp=time))
        np.testing.assert_allclose(later.positions, body.positions, atol=0.03)
    for wrong, message in ((no_hands, "another kind"), ([1, 2], "give a PoseLandmarkerResult")):
        with pytest.raises(td.TrackdepthError, match=message):
            converter.convert(wrong, replace(frame, timestamp=1.0))


def test_a_tracker_that_is_never_closed_exits_quietly():
    script = "from trackdepth_mediapipe import HandTracker; tracker = HandTracker()"
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "Traceback" not in finished.stderr


@pytest.mark.parametrize("count", [0, 1.5, 1000])
def test_a_bad_number_of_people_is_refused(count):
    with pytest.raises(td.TrackdepthError, match="max_people"):
        BodyTracker(max_people=count)


def test_two_real_people_keep_their_ids_and_have_human_shoulders(real_data):
    with td.open_source(real_data / "people/two_people_moving") as source, BodyTracker(max_people=2) as tracker:
        first, second = [tracker.track(frame) for frame in td.DepthEngine(model="hold").run(source)]
    for before, body in zip(first, second, strict=True):
        assert np.linalg.norm(body.position("neck") - before.position("neck")) < 0.15
        assert 0.25 < np.linalg.norm(body.position("left_shoulder") - body.position("right_shoulder")) < 0.5
    assert [body.id for body in second] == [0, 1]


def test_real_hands_with_no_body_in_view(real_data):
    with td.open_source(real_data / "rgbd/hands_toys") as source, HandTracker(detection_rate=10) as tracker:
        hands = [hand for frame in td.DepthEngine(model="hold").run(source) for hand in tracker.track(frame)]
    assert {hand.names for hand in hands} == set(HAND_NAMES.values())
    assert len(hands) > 40
    assert all(np.linalg.norm(hand.positions - hand.positions[0], axis=1).max() < 0.27 for hand in hands)
