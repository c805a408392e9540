"""Hands at room distance: looked for in a crop round the pose's own hand, then joined to the body."""

from dataclasses import replace

import cv2
import numpy as np

from trackdepth.body.detector import Landmarks
from trackdepth.body.joints import HAND_JOINTS, SIDES
from trackdepth_mediapipe.landmarker import Landmarker
from trackdepth_mediapipe.model_files import HAND, Folder
from trackdepth_mediapipe.results import hands_in
from trackdepth_mediapipe.skeletons import BODY, BODY_WITH_HANDS, HAND_NAMES, PALM_JOINTS

_CROP_M, _CROP_PX = 0.45, 192
_LEAST_WRIST_CONFIDENCE = 0.15
_FARTHEST_WRIST_M = 0.12  # from the pose's; a hand beyond is somebody else's, or the other one
_WRONG_SIDE_FACTOR = 2
_SAME_HAND_M = 0.015
_GUESS_CONFIDENCE = 0.2
_PALMS = {side: BODY.indices([f"{side}_{name}" for name in PALM_JOINTS]) for side in SIDES}
_HANDS = {side: BODY_WITH_HANDS.indices(HAND_NAMES[side]) for side in SIDES}
_SHARED = BODY_WITH_HANDS.indices(BODY.names)
# A relaxed hand, for one that was not found: metres from the wrist toward the fingers, and toward the thumb.
_RELAXED_HAND_M = np.array(
    [
        (0, 0),
        *((0.03, 0.025), (0.055, 0.04), (0.08, 0.048), (0.1, 0.05)),
        *((0.09, 0.025), (0.12, 0.027), (0.138, 0.027), (0.152, 0.026)),
        *((0.092, 0.004), (0.125, 0.004), (0.145, 0.004), (0.16, 0.004)),
        *((0.087, -0.015), (0.117, -0.016), (0.135, -0.016), (0.15, -0.015)),
        *((0.078, -0.032), (0.102, -0.035), (0.116, -0.035), (0.128, -0.034)),
    ]
)


class HandFinder:
    """Follows the two hands of one person."""

    def __init__(self, folder: Folder) -> None:
        self._landmarkers = {side: Landmarker(HAND, folder, 1) for side in SIDES}

    def find(self, rgb: np.ndarray, pose: Landmarks) -> list[Landmarks]:
        pixels_per_m = _pixels_per_m(pose)
        return [hand for side in SIDES for hand in self._find(rgb, pose, side, pixels_per_m)]

    def close(self) -> None:
        for landmarker in self._landmarkers.values():
            landmarker.close()

    def _find(self, rgb: np.ndarray, pose: Landmarks, side: str, pixels_per_m: float) -> list[Landmarks]:
        centre, scale = pose.pixels_xy[_PALMS[side]].mean(axis=0), _CROP_M * pixels_per_m / _CROP_PX
        is_inside = ((centre >= 0) & (centre < rgb.shape[1::-1])).all()
        if not (is_inside and scale > 0 and pose.confidences[_PALMS[side][0]] > _LEAST_WRIST_CONFIDENCE):
            return []
        corner = centre - scale * (_CROP_PX - 1) / 2
        to_picture = np.column_stack([scale * np.eye(2), corner])
        crop = cv2.warpAffine(rgb, to_picture, (_CROP_PX, _CROP_PX), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        hands = hands_in(self._landmarkers[side].find(crop), (_CROP_PX, _CROP_PX))
        return [replace(hand, pixels_xy=hand.pixels_xy * scale + corner) for hand in hands]


def with_hands(pose: Landmarks, hands: list[Landmarks]) -> Landmarks:
    """The pose on the skeleton BODY_WITH_HANDS. Each wrist takes the hand that fits it best, or else a guess."""
    count, pixels_per_m = len(BODY_WITH_HANDS.names), _pixels_per_m(pose)
    joined = Landmarks(np.empty((count, 2)), np.empty((count, 3)), np.empty(count))
    joined.pixels_xy[_SHARED], joined.shape_m[_SHARED] = pose.pixels_xy, pose.shape_m
    joined.confidences[_SHARED] = pose.confidences
    matches = _match(pose, hands, pixels_per_m)
    for side, rows in _HANDS.items():
        hand = matches.get(side) or _guessed_hand(pose, side, pixels_per_m)
        joined.pixels_xy[rows], joined.confidences[rows] = hand.pixels_xy, hand.confidences
        joined.shape_m[rows] = hand.shape_m - hand.shape_m[0] + pose.shape_m[_PALMS[side][0]]
    return joined


def _match(pose: Landmarks, hands: list[Landmarks], pixels_per_m: float) -> dict[str, Landmarks]:
    palm = [HAND_JOINTS.index(name) for name in PALM_JOINTS]
    offers = []
    for side in SIDES:
        for hand in hands:
            offset_m = np.linalg.norm(hand.pixels_xy[palm] - pose.pixels_xy[_PALMS[side]], axis=1).mean() / pixels_per_m
            cost = offset_m * (1 if hand.names == HAND_NAMES[side] else _WRONG_SIDE_FACTOR)
            if cost < _FARTHEST_WRIST_M:
                offers.append((cost, side, hand))
    matches: dict[str, Landmarks] = {}
    for _, side, hand in sorted(offers, key=lambda offer: offer[0]):
        # Two crops may both have found one hand.
        gaps_m = (np.abs(hand.pixels_xy - taken.pixels_xy).mean() / pixels_per_m for taken in matches.values())
        if side not in matches and min(gaps_m, default=1) > _SAME_HAND_M:
            matches[side] = hand
    return matches


def _guessed_hand(pose: Landmarks, side: str, pixels_per_m: float) -> Landmarks:
    wrist, index, pinky = _PALMS[side]
    points_m = np.column_stack([pose.pixels_xy / pixels_per_m, pose.shape_m[:, 2]])
    axes = np.array([(points_m[index] + points_m[pinky]) / 2 - points_m[wrist], points_m[index] - points_m[pinky]])
    axes[1] -= axes[0] * (axes[0] @ axes[1]) / max(axes[0] @ axes[0], 1e-12)
    shape_m = _RELAXED_HAND_M @ (axes / np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-6))
    confidences = np.full(len(HAND_JOINTS), min(_GUESS_CONFIDENCE, pose.confidences[wrist]))
    confidences[0] = pose.confidences[wrist]
    return Landmarks(pose.pixels_xy[wrist] + shape_m[:, :2] * pixels_per_m, shape_m, confidences)


def _pixels_per_m(pose: Landmarks) -> float:
    is_found = np.isfinite(pose.pixels_xy + pose.shape_m[:, :2]).all(axis=1)
    spread_px, spread_m = (np.std(points[is_found, :2], axis=0) for points in (pose.pixels_xy, pose.shape_m))
    return float(np.hypot(*spread_px) / max(np.hypot(*spread_m), 1e-6))
