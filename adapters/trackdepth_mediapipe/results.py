"""MediaPipe's results as the Landmarks that the core tracks."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from trackdepth.body.detector import Landmarks
from trackdepth.body.joints import HAND_JOINTS, SIDES
from trackdepth.errors import TrackdepthError
from trackdepth_mediapipe.skeletons import BODY, BODY_FROM_LANDMARKS, HAND_NAMES, POSE_LANDMARKS, to_array

_TORSO = BODY.indices(["left_shoulder", "right_shoulder", "right_hip", "left_hip"])
_ARMS = BODY.indices(
    [f"{side}_{name}" for side in SIDES for name in ("elbow", "wrist", "thumb_ip", "index_mcp", "pinky_mcp")]
)
_NOSE, _HEAD = BODY.indices(["nose", "head"])
_FACE = [_NOSE, *np.flatnonzero(BODY.parents == _NOSE)]
_PAIRS = np.array([BODY.indices([f"{side}_{name}" for side in SIDES]) for name in ("shoulder", "hip", "ear")])
_SIDE_ON_SLOPE = 1.0  # of the line through such a pair; when steeper in depth, the body hides the farther one
_BEHIND_M = 0.05
_HIDDEN_CONFIDENCE = 0.1
_OTHER_LANDMARK_SHARE = 0.1  # a joint is as visible as the landmarks that make up more of it than this


def poses_in(result: Any, size: tuple[int, int]) -> list[Landmarks]:
    """The people in a PoseLandmarkerResult for a picture of (width, height), on the skeleton BODY."""
    poses = []
    for pixels, world, visibilities in _subjects(
        result.pose_landmarks, result.pose_world_landmarks, len(POSE_LANDMARKS), size
    ):
        confidences = np.where(BODY_FROM_LANDMARKS > _OTHER_LANDMARK_SHARE, visibilities, 1).min(axis=1)
        poses.append(_with_hidden_parts(Landmarks(_mixed(pixels), _mixed(world), confidences)))
    return poses


def hands_in(result: Any, size: tuple[int, int]) -> list[Landmarks]:
    """The hands in a HandLandmarkerResult for a picture of (width, height), each named for its side."""
    subjects = _subjects(result.hand_landmarks, result.hand_world_landmarks, len(HAND_JOINTS), size)
    return [
        Landmarks(pixels, world, np.ones(len(HAND_JOINTS)), HAND_NAMES[side.category_name.lower()])
        for (pixels, world, _), (side, *_) in zip(subjects, result.handedness, strict=True)
    ]


def _subjects(in_picture: Any, in_world: Any, count: int, size: tuple[int, int]) -> list[tuple[np.ndarray, ...]]:
    subjects = [(to_array(one), to_array(other)) for one, other in zip(in_picture, in_world, strict=False)]
    if len(in_picture) != len(in_world) or any(len(array) != count for pair in subjects for array in pair):
        raise TrackdepthError(f"Got an incomplete result; each subject needs {count} landmarks and world landmarks.")
    return [(picture[:, :2] * size - 0.5, world[:, :3], picture[:, 3]) for picture, world in subjects]


def _mixed(landmarks: np.ndarray) -> np.ndarray:
    """BODY's joints. A landmark that is not finite spoils only the joints that are made from it."""
    is_bad = ~np.isfinite(landmarks).all(axis=1)
    joints = BODY_FROM_LANDMARKS @ np.where(is_bad[:, None], 0, landmarks)
    joints[BODY_FROM_LANDMARKS[:, is_bad].any(axis=1)] = np.nan
    return joints


def _with_hidden_parts(pose: Landmarks) -> Landmarks:
    """MediaPipe often calls a joint visible that its own z puts behind the body."""
    outline, confidences = pose.pixels_xy[_TORSO].astype(np.float32), pose.confidences.copy()
    if pose.shape_m[_NOSE, 2] > pose.shape_m[_HEAD, 2] + _BEHIND_M:
        confidences[_FACE] = _HIDDEN_CONFIDENCE
    across, down, away = (pose.shape_m[_PAIRS[:, 1]] - pose.shape_m[_PAIRS[:, 0]]).T
    farther = np.where(away > 0, _PAIRS[:, 1], _PAIRS[:, 0])
    confidences[farther[np.abs(away) > _SIDE_ON_SLOPE * np.hypot(across, down)]] = _HIDDEN_CONFIDENCE
    if np.isfinite(outline).all():
        for joint in _ARMS[pose.shape_m[_ARMS, 2] > pose.shape_m[_TORSO, 2].mean() + _BEHIND_M]:
            if cv2.pointPolygonTest(outline, pose.pixels_xy[joint].tolist(), measureDist=False) > 0:
                confidences[joint] = min(confidences[joint], _HIDDEN_CONFIDENCE)
    return replace(pose, confidences=confidences)
