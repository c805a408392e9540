"""What is known of a joint from its name alone."""

from typing import NamedTuple

import numpy as np

from trackdepth.body.joints import FINGERS, Skeleton


class _Kind(NamedTuple):
    inset_m: float  # from the skin or clothes to the joint's centre, in an adult
    agility: float  # how sharply its speed can change, against a wrist's
    step_noise_m: float  # how far off a detector's guess at its depth from its parent's is


_KINDS = {
    "pelvis": _Kind(0.125, 0.1, 0.1),
    "spine": _Kind(0.12, 0.1, 0.05),
    "chest": _Kind(0.12, 0.1, 0.05),
    "hip": _Kind(0.125, 0.1, 0.025),
    "neck": _Kind(0.095, 0.1, 0.15),
    "clavicle": _Kind(0.06, 0.1, 0.03),
    "head": _Kind(0.1, 0.12, 0.04),
    "nose": _Kind(0.0, 0.12, 0.04),
    "eye": _Kind(0.01, 0.12, 0.012),
    "ear": _Kind(0.02, 0.12, 0.02),
    "mouth": _Kind(0.005, 0.12, 0.012),
    "shoulder": _Kind(0.095, 0.12, 0.035),
    "elbow": _Kind(0.05, 0.7, 0.11),
    "wrist": _Kind(0.028, 1.0, 0.11),
    "hand": _Kind(0.015, 1.0, 0.04),
    "knee": _Kind(0.065, 0.3, 0.15),
    "ankle": _Kind(0.07, 0.45, 0.13),
    "heel": _Kind(0.04, 0.45, 0.03),
    "foot": _Kind(0.005, 0.45, 0.08),
}
_KNUCKLE = _Kind(0.014, 0.3, 0.008)  # these two move against their wrist
_FINGER = _Kind(0.008, 0.5, 0.008)
_UNKNOWN = _Kind(0.02, 1.0, 0.1)


class Anatomy:
    """A row for each joint of a skeleton.

    A finger joint is kept as an offset from its wrist, its anchor, so that a hand moves as one. Others have anchor -1.
    """

    def __init__(self, skeleton: Skeleton) -> None:
        self.names, self.parents = skeleton.names, skeleton.parents
        self.anchors = np.full(len(self.names), -1)
        kinds = []
        for joint, (name, parent) in enumerate(zip(self.names, self.parents, strict=True)):
            words = name.removeprefix("left_").removeprefix("right_").split("_")
            if words[0] in FINGERS and parent >= 0:
                self.anchors[joint] = self.anchors[parent] if self.anchors[parent] >= 0 else parent
                kinds.append(_KNUCKLE if words[-1] in ("cmc", "mcp") else _FINGER)
            else:
                kinds.append(_KINDS.get(words[0], _UNKNOWN))
        self.insets_m, self.agilities, self.step_noises_m = np.array(kinds).T.copy()
        self.is_finger = self.anchors >= 0
        self.is_arm = np.array([name.endswith(("elbow", "wrist")) for name in self.names])
        self.is_trunk = self.agilities <= _KINDS["head"].agility  # with the head
        self.carriers = np.where(self.is_finger, self.anchors, np.arange(len(self.names)))
        self._bone_starts = np.maximum(self.parents, 0)

    def bones(self, values: np.ndarray) -> np.ndarray:
        """Each joint's row less its parent's; zero for the root."""
        return values - values[self._bone_starts]

    def at_both_ends(self, flags: np.ndarray) -> np.ndarray:
        return flags & flags[self._bone_starts]
