"""Reading MediaPipe's results, with no model."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from trackdepth_mediapipe.hands import with_hands
from trackdepth_mediapipe.results import poses_in
from trackdepth_mediapipe.skeletons import BODY, BODY_WITH_HANDS, HAND_NAMES, POSE_LANDMARKS

import trackdepth as td
from trackdepth.body.detector import Landmarks

_LEFT = {"shoulder": (0.2, -0.5, 0), "hip": (0.12, 0, 0), "ear": (0.07, -0.7, 0), "elbow": (0.3, -0.3, 0)}


def pose(yaw=0.0, left_hand=(0.5, -0.2, 0), right_hand=(-0.5, -0.2, 0)):
    """A figure at 300 px a metre, in which MediaPipe calls everything visible."""
    joints = dict.fromkeys(POSE_LANDMARKS, (0, -0.7, -0.1))
    for side, sign, hand in (("left", 1, left_hand), ("right", -1, right_hand)):
        joints |= {f"{side}_{name}": (sign * x, y, z) for name, (x, y, z) in _LEFT.items()}
        joints |= {f"{side}_{name}": hand for name in ("wrist", "index_mcp", "pinky_mcp", "thumb_ip")}
    turn = np.array([(np.cos(yaw), 0, np.sin(yaw)), (0, 1, 0), (-np.sin(yaw), 0, np.cos(yaw))])
    world = np.array([joints[name] for name in sorted(joints, key=POSE_LANDMARKS.get)]) @ turn
    marks = [
        [[SimpleNamespace(x=x, y=y, z=z, visibility=1.0) for x, y, z in rows]] for rows in (0.3 * world + 0.5, world)
    ]
    return poses_in(SimpleNamespace(pose_landmarks=marks[0], pose_world_landmarks=marks[1]), (1000, 1000))[0]


@pytest.mark.parametrize(
    ("options", "name", "is_hidden"),
    [
        ({"left_hand": (0.05, -0.2, 0.2)}, "left_wrist", True),
        ({"left_hand": (0.05, -0.2, -0.2)}, "left_wrist", False),
        ({"left_hand": (0.5, -0.2, 0.2)}, "left_wrist", False),
        ({"yaw": 1.4}, "left_shoulder", True),
        ({"yaw": 1.4}, "right_shoulder", False),
        ({"yaw": np.pi}, "nose", True),
        ({}, "nose", False),
    ],
)
def test_what_the_body_hides_is_not_called_visible(options, name, is_hidden):
    assert (pose(**options).confidences[BODY.names.index(name)] < 0.5) == is_hidden


def test_a_hand_joins_one_wrist_and_only_if_it_is_near():
    person = pose(left_hand=(0.02, -0.2, -0.3), right_hand=(-0.02, -0.2, -0.3))
    hand = Landmarks(np.full((21, 2), (500.0, 440.0)), np.zeros((21, 3)), np.ones(21), HAND_NAMES["right"])
    tips = BODY_WITH_HANDS.indices(["left_index_tip", "right_index_tip"])
    for hands, expected in (
        ([hand, replace(hand)], [False, True]),
        ([replace(hand, pixels_xy=hand.pixels_xy + 90)], [False] * 2),
    ):
        joined = with_hands(person, hands)
        assert (joined.confidences[tips] == 1).tolist() == expected
        assert np.isfinite(joined.shape_m).all()


def test_a_result_without_world_landmarks_is_refused():
    with pytest.raises(td.TrackdepthError, match="33 landmarks and world landmarks"):
        poses_in(SimpleNamespace(pose_landmarks=[[]], pose_world_landmarks=[]), (10, 10))
