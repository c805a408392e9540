"""The points that pose the humanoid, taken from whichever joints a tracker gives."""

from functools import lru_cache

import numpy as np

from trackdepth.body.body import Body, JointState
from trackdepth.body.humanoid import BONES
from trackdepth.body.joints import SIDES
from trackdepth.errors import TrackdepthError

TRUNK_JOINTS = ("pelvis", "neck", "left_hip", "right_hip", "left_shoulder", "right_shoulder")

# Points that lie part of the way from one joint to another.
BLENDS = {
    "waist": ("pelvis", "neck", 0.2),
    "lower_ribs": ("pelvis", "neck", 0.45),
    "upper_ribs": ("pelvis", "neck", 0.7),
    "left_collar": ("left_shoulder", "right_shoulder", 0.42),
    "right_collar": ("right_shoulder", "left_shoulder", 0.42),
}
# Points that are the first of these joints that the tracker has. The Kinect has a hand and a thumb, but no fingers.
_CHOICES = {
    f"{side}_{point}": [f"{side}_{joint}" for joint in joints]
    for side in SIDES
    for point, joints in {
        "face": ("ear", "eye"),
        "palm": ("middle_mcp", "hand"),
        "thumb_side": ("index_mcp", "thumb"),
        "little_side": ("pinky_mcp", "hand"),
    }.items()
}
POINTS = tuple(dict.fromkeys([*(bone.point for bone in BONES), *_CHOICES]))


def humanoid_points(body: Body, mirror: bool) -> np.ndarray:
    """A row for each of POINTS, in the camera's axes; NaN where the body cannot tell. `mirror` swaps its sides."""
    starts, ends, fractions = _recipe(body.names, mirror)
    joints = np.full((len(body.names) + 1, 3), np.nan)
    is_known = (body.states != JointState.LOST.value)[:, None] & np.isfinite(body.positions)
    np.copyto(joints[:-1], body.positions, where=is_known)
    start = joints.take(starts, axis=0)
    return start + fractions * (joints.take(ends, axis=0) - start)


@lru_cache(maxsize=8)
def _recipe(names: tuple[str, ...], mirror: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if missing := [name for name in TRUNK_JOINTS if name not in names]:
        raise TrackdepthError(f"Got a body with no {', '.join(missing)}; an avatar needs a tracker of whole bodies.")
    rows = {_other_side(name) if mirror else name: row for row, name in enumerate(names)}

    def row_of(point: str) -> int:
        return next((rows[joint] for joint in _CHOICES.get(point, [point]) if joint in rows), len(names))

    starts, ends, fractions = zip(*(BLENDS.get(point, (point, point, 0.0)) for point in POINTS), strict=True)
    return np.array([*map(row_of, starts)]), np.array([*map(row_of, ends)]), np.array(fractions)[:, None]


def _other_side(name: str) -> str:
    side, _, joint = name.partition("_")
    return f"{SIDES[1 - SIDES.index(side)]}_{joint}" if side in SIDES else name
