"""MediaPipe's landmarks as trackdepth's joints."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from trackdepth.body.joints import HAND_JOINTS, SIDES, Skeleton, body_parents, hand_parents

# Left, then right.
_POSE_PAIRS = {
    "eye_inner": (1, 4),
    "eye": (2, 5),
    "eye_outer": (3, 6),
    "ear": (7, 8),
    "mouth": (9, 10),
    "shoulder": (11, 12),
    "elbow": (13, 14),
    "wrist": (15, 16),
    "pinky_mcp": (17, 18),
    "index_mcp": (19, 20),
    "thumb_ip": (21, 22),
    "hip": (23, 24),
    "knee": (25, 26),
    "ankle": (27, 28),
    "heel": (29, 30),
    "foot": (31, 32),
}
POSE_LANDMARKS = {"nose": 0} | {
    f"{side}_{name}": index for name, pair in _POSE_PAIRS.items() for side, index in zip(SIDES, pair, strict=True)
}
PALM_JOINTS = ("wrist", "index_mcp", "pinky_mcp")

# MediaPipe marks what shows on the outside. A joint's centre is this share of the way from there to another landmark.
# The shares were fitted on synthetic people, whose true joints are known.
_CENTRES = {
    "shoulder": ("hip", 0.06),
    "elbow": ("shoulder", -0.04),
    "hip": ("shoulder", 0.02),
    "ankle": ("knee", -0.04),
    "foot": ("ankle", -0.09),
}
_PELVIS_TOWARD_SHOULDERS = 0.05
_NECK_TOWARD_EARS = 0.3
_HEAD_TOWARD_SHOULDERS = 0.18
_SPINE_BEHIND_EARS = 0.18  # of the way from the nose back to them


def _pose_parents(*, with_fingers: bool) -> dict[str, str | None]:
    parents = body_parents()
    for side in SIDES:
        parents |= {f"{side}_{name}": "nose" for name in ("eye_inner", "eye", "eye_outer", "mouth")}
        parents |= {f"{side}_ear": "head", f"{side}_heel": f"{side}_ankle"}
    for side in SIDES:
        knuckles = {f"{side}_{name}": f"{side}_wrist" for name in ("thumb_ip", "index_mcp", "pinky_mcp")}
        parents |= hand_parents(f"{side}_") if with_fingers else knuckles
    return parents


BODY = Skeleton(_pose_parents(with_fingers=False))
BODY_WITH_HANDS = Skeleton(_pose_parents(with_fingers=True))
HAND = Skeleton({"wrist": None} | hand_parents())
HAND_NAMES = {side: tuple(f"{side}_{name}" for name in HAND_JOINTS) for side in SIDES}


def _body_from_landmarks() -> np.ndarray:
    """The matrix that takes the 33 landmarks to BODY's joints."""
    marks = {name: np.eye(len(POSE_LANDMARKS))[index] for name, index in POSE_LANDMARKS.items()}
    hips, shoulders, ears = (
        (marks[f"left_{name}"] + marks[f"right_{name}"]) / 2 for name in ("hip", "shoulder", "ear")
    )
    backward = _SPINE_BEHIND_EARS * (ears - marks["nose"])
    mixes = marks | {
        "pelvis": hips + _PELVIS_TOWARD_SHOULDERS * (shoulders - hips),
        "neck": shoulders + _NECK_TOWARD_EARS * (ears - shoulders) + backward,
        "head": ears + _HEAD_TOWARD_SHOULDERS * (shoulders - ears) + backward,
    }
    for side in SIDES:
        for name, (toward, share) in _CENTRES.items():
            mixes[f"{side}_{name}"] = (1 - share) * marks[f"{side}_{name}"] + share * marks[f"{side}_{toward}"]
    return np.array([mixes[name] for name in BODY.names])


BODY_FROM_LANDMARKS = _body_from_landmarks()


def to_array(landmarks: Sequence[Any]) -> np.ndarray:
    """Nx4: x, y, z and visibility, which is 1 where MediaPipe gives none."""
    rows = [(mark.x, mark.y, mark.z, getattr(mark, "visibility", None)) for mark in landmarks]
    array = np.array(rows, float).reshape(-1, 4)
    array[np.isnan(array[:, 3]), 3] = 1
    return array
