"""The 32 joints of Microsoft's tracker, under our names and in our axes and units."""

import numpy as np

from trackdepth.body.detector import MetricJoints
from trackdepth.body.joints import SIDES, Skeleton, parents_along
from trackdepth.sources.source import MILLIMETERS_PER_METER

_CONFIDENCES = np.array([0.0, 0.3, 0.8, 1.0])  # of its levels: out of range, predicted, observed, and one not yet used


def _parents() -> dict[str, str | None]:
    """In the SDK's order."""
    parents = {"pelvis": None} | parents_along("pelvis", "spine", "chest", "neck")
    for side in SIDES:
        parents |= parents_along(
            "chest", "clavicle", "shoulder", "elbow", "wrist", "hand", "hand_tip", prefix=f"{side}_"
        )
        parents[f"{side}_thumb"] = f"{side}_wrist"
    for side in SIDES:
        parents |= parents_along("pelvis", "hip", "knee", "ankle", "foot", prefix=f"{side}_")
    parents |= parents_along("neck", "head", "nose")
    return parents | {f"{side}_{part}": "head" for side in SIDES for part in ("eye", "ear")}


SKELETON = Skeleton(_parents())


def to_metric_joints(person_id: int, joints: np.ndarray, depth_to_color: np.ndarray) -> MetricJoints:
    """`joints` are records with the fields of `sdk.Joint`."""
    from scipy.spatial.transform import Rotation  # It is slow to load.

    turn, shift = depth_to_color[:3, :3], depth_to_color[:3, 3]
    wxyz = joints["orientation_wxyz"].astype(float)
    wxyz[~(np.linalg.norm(wxyz, axis=1) > 0)] = 1, 0, 0, 0  # what a joint that is out of range holds is not documented
    orientations = Rotation.from_matrix(turn) * Rotation.from_quat(np.roll(wxyz, -1, axis=1))
    return MetricJoints(
        positions=joints["position_mm"] @ turn.T / MILLIMETERS_PER_METER + shift,
        confidences=_CONFIDENCES.take(joints["confidence"], mode="clip"),
        id=person_id,
        orientations_xyzw=orientations.as_quat(),
    )
