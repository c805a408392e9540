"""The points that pose the humanoid, taken from whichever joints a tracker gives."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from trackdepth.body.body import Body, JointState
from trackdepth.body.humanoid import BONES
from trackdepth.body.joints import SIDES
from trackdepth.errors import TrackdepthError

TRUNK_JOINTS = ("pelvis", "neck", "left_hip", "right_hip", "left_shoulder", "right_shoulder")
_LEG_JOINTS = ("_knee", "_ankle", "_foot")
_LEAST_LEG_CONFIDENCE = 0.2  # a tracker makes up the legs of somebody at a desk, and they flail


class Blend(NamedTuple):
    """The point that lies `fraction` of the way from one joint to another."""

    start: str
    end: str
    fraction: float


UNSEEN_POINTS = {
    "waist": Blend("pelvis", "neck", 0.2),
    "lower_ribs": Blend("pelvis", "neck", 0.45),
    "upper_ribs": Blend("pelvis", "neck", 0.7),
    "left_collar": Blend("left_shoulder", "right_shoulder", 0.42),
    "right_collar": Blend("right_shoulder", "left_shoulder", 0.42),
}
# Each is the first choice that the tracker has; two joints stand for their middle. The Kinect has no knuckles.
_CHOICES = {
    f"{side}_{point}": [Blend(f"{side}_{joints[0]}", f"{side}_{joints[-1]}", 0.5) for joints in choices]
    for side in SIDES
    for point, choices in {
        "face": [["ear"], ["eye"]],
        "palm": [["middle_mcp"], ["index_mcp", "pinky_mcp"], ["hand"]],
        "thumb_side": [["index_mcp"], ["thumb"]],
        "little_side": [["pinky_mcp"], ["hand"]],
    }.items()
} | {point: [blend] for point, blend in UNSEEN_POINTS.items()}
POINTS = tuple(dict.fromkeys([*(bone.point for bone in BONES), *_CHOICES]))


def humanoid_points(body: Body, mirror: bool) -> np.ndarray:
    """A row for each of POINTS, in the camera's axes; NaN where the body cannot tell. `mirror` swaps its sides."""
    starts, ends, fractions, is_leg = _recipe(body.names, mirror)
    joints = np.full((len(body.names) + 1, 3), np.nan)
    is_known = (body.states != JointState.LOST.value) & ~(is_leg & (body.confidences < _LEAST_LEG_CONFIDENCE))
    np.copyto(joints[:-1], body.positions, where=is_known[:, None] & np.isfinite(body.positions))
    start = joints.take(starts, axis=0)
    return start + fractions * (joints.take(ends, axis=0) - start)


@lru_cache(maxsize=8)
def _recipe(names: tuple[str, ...], mirror: bool) -> tuple[np.ndarray, ...]:
    if missing := [name for name in TRUNK_JOINTS if name not in names]:
        raise TrackdepthError(f"Got a body with no {', '.join(missing)}; an avatar needs a tracker of whole bodies.")
    rows = {_other_side(name) if mirror else name: row for row, name in enumerate(names)}

    def source_of(point: str) -> tuple[int, int, float]:
        for start, end, fraction in _CHOICES.get(point, [Blend(point, point, 0.0)]):
            if start in rows and end in rows:
                return rows[start], rows[end], fraction
        return len(names), len(names), 0.0  # the row of NaN

    starts, ends, fractions = map(np.array, zip(*map(source_of, POINTS), strict=True))
    return starts, ends, fractions[:, None], np.array([name.endswith(_LEG_JOINTS) for name in names])


def _other_side(name: str) -> str:
    side, _, joint = name.partition("_")
    return f"{SIDES[1 - SIDES.index(side)]}_{joint}" if side in SIDES else name
