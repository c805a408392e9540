"""The avatar's skeleton: the 55 bones of a Unity or VRM humanoid, and the tips beyond the last of them.

Its axes are right-handed, with y up. In the T-pose it faces +z, its left is +x, its palms are down, and no bone is
rotated.
"""

from enum import Enum
from typing import NamedTuple

import numpy as np

from trackdepth.body.joints import FINGERS, SIDES
from trackdepth.body.quaternions import Vector

_LEFT, _UP, _FORWARD, _BACK = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0), (0.0, 0.0, -1.0)
_SEGMENTS = ("proximal", "intermediate", "distal", "tip")
_FINGER_M = {  # from the wrist to the knuckle, and the three lengths beyond it
    "thumb": ((0.025, -0.015, 0.025), (0.034, 0.034, 0.028)),
    "index": ((0.09, 0.0, 0.026), (0.034, 0.024, 0.024)),
    "middle": ((0.092, 0.0, 0.0), (0.038, 0.028, 0.025)),
    "ring": ((0.087, 0.0, -0.019), (0.034, 0.026, 0.024)),
    "pinky": ((0.08, 0.0, -0.037), (0.025, 0.018, 0.02)),
}


class Fit(Enum):
    """What is learned of a bone's offset from its parent."""

    LENGTH = "its length"
    SLOPE = "its length and its slope, which differ from one tracker to another"
    PLACE = "all of it, since the two do not move against each other"


class Twist(NamedTuple):
    """Turns a bone about itself, so that its `axis` leans the way that the line between two points does."""

    axis: Vector
    start: str
    end: str
    share: float = 1.0  # of that turn; the bones beyond take the rest
    limit_degrees: float = 180.0  # more than a body can turn there, so a line beyond it is disbelieved


class Bone(NamedTuple):
    name: str
    parent: str | None
    point: str  # where it begins: a tracker's joint, or a point that humanoid_points makes from them
    offset: Vector  # metres from the parent, for a typical adult in the T-pose
    fit: Fit = Fit.LENGTH
    toward: str | None = None  # the bone or tip that it points at; with none, it only follows its parent
    twist: Twist | None = None


def _trunk() -> list[Bone]:
    def spine_twist(share: float) -> Twist:
        return Twist(_LEFT, "right_shoulder", "left_shoulder", share, 100)

    return [
        Bone("hips", None, "pelvis", (0, 0, 0), twist=Twist(_UP, "pelvis", "neck")),
        Bone("spine", "hips", "waist", (0, 0.1, 0), Fit.LENGTH, "neck", spine_twist(1 / 3)),
        Bone("chest", "spine", "lower_ribs", (0, 0.125, 0), Fit.LENGTH, "neck", spine_twist(1 / 2)),
        Bone("upper_chest", "chest", "upper_ribs", (0, 0.125, 0), Fit.LENGTH, "neck", spine_twist(1)),
        Bone("neck", "upper_chest", "neck", (0, 0.15, 0), Fit.LENGTH, "head", Twist(_FORWARD, "head", "nose", 0.5, 90)),
        Bone(
            "head", "neck", "head", (0, 0.13, 0.02), Fit.SLOPE, "nose", Twist(_LEFT, "right_face", "left_face", 1, 60)
        ),
        Bone("jaw", "head", "jaw", (0, -0.03, 0.02), Fit.PLACE),
        Bone("nose", "head", "nose", (0, -0.01, 0.11), Fit.SLOPE),
    ]


def _left_side() -> list[Bone]:
    elbow_bend, knee_bend = Twist(_FORWARD, "elbow", "wrist", 1, 125), Twist(_BACK, "knee", "ankle", 1, 70)
    palm = Twist(_FORWARD, "little_side", "thumb_side")
    bones = [
        Bone("eye", "head", "eye", (0.03, 0.03, 0.08), Fit.PLACE),
        Bone("shoulder", "upper_chest", "collar", (0.03, 0.1, 0), Fit.PLACE, "upper_arm"),
        Bone("upper_arm", "shoulder", "shoulder", (0.15, 0, 0), Fit.LENGTH, "lower_arm", elbow_bend),
        Bone("lower_arm", "upper_arm", "elbow", (0.28, 0, 0), Fit.LENGTH, "hand", Twist(*palm[:3], 0.5, 90)),
        Bone("hand", "lower_arm", "wrist", (0.25, 0, 0), Fit.LENGTH, "middle_proximal", palm),
        Bone("upper_leg", "hips", "hip", (0.1, 0, 0), Fit.PLACE, "lower_leg", knee_bend),
        Bone("lower_leg", "upper_leg", "knee", (0, -0.42, 0), Fit.LENGTH, "foot"),
        Bone("foot", "lower_leg", "ankle", (0, -0.42, 0), Fit.LENGTH, "toes"),
        Bone("toes", "foot", "foot", (0, -0.06, 0.16), Fit.SLOPE),
    ]
    for finger, (knuckle, lengths) in _FINGER_M.items():
        names = [f"{finger.replace('pinky', 'little')}_{segment}" for segment in _SEGMENTS]
        along = np.array([1, 0, 1]) / np.sqrt(2) if finger == "thumb" else np.array(_LEFT)
        offsets = [knuckle, *(tuple(along * length) for length in lengths)]
        points = ["palm" if (finger, joint) == ("middle", "mcp") else f"{finger}_{joint}" for joint in FINGERS[finger]]
        fits = [Fit.LENGTH if finger == "middle" else Fit.PLACE, *[Fit.LENGTH] * 3]
        bones += map(Bone, names, ["hand", *names], points, offsets, fits, [*names[1:], None])
    return bones


def _on_side(bone: Bone, side: str) -> Bone:
    x, y, z = bone.offset
    return Bone(
        f"{side}_{bone.name}",
        bone.parent if bone.parent in ("hips", "upper_chest", "head") else f"{side}_{bone.parent}",
        f"{side}_{bone.point}",
        (x if side == "left" else -x, y, z),
        bone.fit,
        bone.toward and f"{side}_{bone.toward}",
        bone.twist and bone.twist._replace(start=f"{side}_{bone.twist.start}", end=f"{side}_{bone.twist.end}"),
    )


BONES = (*_trunk(), *(_on_side(bone, side) for side in SIDES for bone in _left_side()))  # parents come first
NAMES = tuple(bone.name for bone in BONES)
PARENTS = np.array([NAMES.index(bone.parent) if bone.parent else -1 for bone in BONES])
TYPICAL_OFFSETS = np.array([bone.offset for bone in BONES], float)
TIPS = frozenset(name for name in NAMES if name == "nose" or name.endswith("_tip"))
STANDING_HIPS_M = 0.92
SOLE_M = 0.02  # from the joint of the toes to the ground
