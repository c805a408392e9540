"""The names of joints, and the bones between them. Left and right are the person's own."""

from collections.abc import Mapping, Sequence

import numpy as np

from trackdepth.errors import TrackdepthError

SIDES = ("left", "right")
FINGERS = {"thumb": ("cmc", "mcp", "ip", "tip")} | {
    finger: ("mcp", "pip", "dip", "tip") for finger in ("index", "middle", "ring", "pinky")
}
HAND_JOINTS = ("wrist", *(f"{finger}_{knuckle}" for finger, knuckles in FINGERS.items() for knuckle in knuckles))
_LIMBS = (("neck", "shoulder", "elbow", "wrist"), ("pelvis", "hip", "knee", "ankle", "foot"))


def parents_along(root: str, *chain: str, prefix: str = "") -> dict[str, str | None]:
    """Each joint of a chain, named with `prefix`, as the child of the one before it."""
    names = [f"{prefix}{joint}" for joint in chain]
    return dict(zip(names, [root, *names], strict=False))


def hand_parents(prefix: str = "") -> dict[str, str | None]:
    """Each finger joint's parent. `prefix` is "left_" or "right_" for a hand on a body."""
    parents: dict[str, str | None] = {}
    for finger, knuckles in FINGERS.items():
        parents |= parents_along(f"{prefix}wrist", *knuckles, prefix=f"{prefix}{finger}_")
    return parents


def body_parents() -> dict[str, str | None]:
    """The parent of each joint that every body tracker gives."""
    parents = {"pelvis": None} | parents_along("pelvis", "neck", "head", "nose")
    for side in SIDES:
        for limb in _LIMBS:
            parents |= parents_along(*limb, prefix=f"{side}_")
    return parents


BODY_JOINTS = tuple(body_parents())


class Skeleton:
    """A tree of joints, from each joint's name to its parent's. The root comes first, and parents before children."""

    def __init__(self, parents: Mapping[str, str | None]) -> None:
        self.names = tuple(parents)
        self.parents = np.full(len(self.names), -1)
        for index, (name, parent) in enumerate(parents.items()):
            if parent not in (self.names[:index] if index else (None,)):
                raise TrackdepthError(
                    f"Got {parent!r} as the parent of {name!r}; list the root first, with None, and then each joint"
                    " after its parent."
                )
            self.parents[index] = self.names.index(parent) if parent else -1

    def indices(self, names: Sequence[str]) -> np.ndarray:
        return np.array([self.names.index(name) for name in names], np.intp)
