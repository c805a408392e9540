"""From a pose, in a few human terms, to the place and rotation of every joint."""

from typing import NamedTuple

import numpy as np

from trackdepth.synthetic.curves import X_AXIS, Y_AXIS, axes_along, rotvec_to_matrix, unit, yaw_pitch_roll_to_matrix
from trackdepth.synthetic.template import load_template

FINGERS = ("thumb", "index", "middle", "ring", "pinky")
FIST_RADIANS = {"thumb": {"cmc": 0.45, "mcp": 0.7, "ip": 0.9}} | {
    finger: {"mcp": 1.2, "pip": 1.4, "dip": 0.8} for finger in FINGERS[1:]
}
MIRROR = np.array([1.0, -1.0])  # left, right
LONGEST_REACH = 0.995  # of a limb's length; at 1 the middle joint would snap straight


class Pose(NamedTuple):
    """A body at T instants. Angles are radians, and both arms are described as the left one is."""

    position: np.ndarray  # T x 3, on the floor below the pelvis, and below it when the knees bend
    heading: np.ndarray  # T
    trunk: np.ndarray  # T x 3: twist, bend and lean
    head: np.ndarray  # T x 3: yaw, pitch and roll
    arms: np.ndarray  # T x 2 x 11: outward, upward, elbow swivel, reach (0-1), wrist twist, wrist bend, 5 finger curls
    ankles: np.ndarray  # T x 2 x 3, in the room


class _Limbs:
    """A left and a right limb of two segments and a hinge."""

    def __init__(self, upper: np.ndarray, lower: np.ndarray, hinge: np.ndarray) -> None:
        self._upper_m, self._lower_m = np.linalg.norm(upper, axis=-1), np.linalg.norm(lower, axis=-1)
        self._upper_rest, self._lower_rest = axes_along(upper, hinge).mT, axes_along(lower, hinge).mT
        self.length = self._upper_m + self._lower_m

    def reach(self, aim: np.ndarray, fraction: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Both joints' rotations, when the limb ends along the z axis of `aim` and its hinge turns about x."""
        a, b, c = self._upper_m, self._lower_m, np.minimum(fraction, LONGEST_REACH) * self.length
        angles = np.arccos([(a**2 + c**2 - b**2) / (2 * a * c), (b**2 + c**2 - a**2) / (2 * b * c)])
        upper_tilt, lower_tilt = rotvec_to_matrix(angles[..., None] * X_AXIS)
        upper = aim @ upper_tilt @ self._upper_rest
        return upper, upper.mT @ aim @ lower_tilt.mT @ self._lower_rest


class Skeleton:
    """The joints of one body. In the rest pose every joint's rotation is the identity."""

    def __init__(self, rest: np.ndarray) -> None:
        self.rest = rest
        self._template = load_template()
        self._offsets = rest - rest[self._template.parents]
        shoulder, elbow, wrist, hip, knee, ankle = map(self._at, ("shoulder", "elbow", "wrist", "hip", "knee", "ankle"))
        self._arms = _Limbs(elbow - shoulder, wrist - elbow, np.cross(wrist - elbow, elbow - shoulder))
        self._legs = _Limbs(knee - hip, ankle - knee, -X_AXIS)
        self._rotvec_per_hand_value = self._find_hand_axes()

    def _at(self, name: str) -> np.ndarray:
        return self.rest[self._template.pair(name)]

    def _find_hand_axes(self) -> np.ndarray:
        """2 x 7 x J x 3: how wrist twist, wrist bend and each finger's curl turn each joint."""
        pair = self._template.pair
        along, across = self._at("middle_mcp") - self._at("wrist"), unit(self._at("index_mcp") - self._at("pinky_mcp"))
        palm = unit(np.cross(along, across)) * MIRROR[:, None]
        axes = np.zeros((2, 2 + len(FINGERS), *self.rest.shape))
        for joint in ("forearm", "wrist"):
            axes[[0, 1], 0, pair(joint)] = unit(self._at("wrist") - self._at("elbow")) * MIRROR[:, None] / 2
        axes[[0, 1], 1, pair("wrist")] = unit(np.cross(along, palm))
        for value, (finger, knuckles) in enumerate(FIST_RADIANS.items(), 2):
            toward = palm - 2 * across if finger == "thumb" else palm
            axis = unit(np.cross(self._at(f"{finger}_tip") - self._at(f"{finger}_mcp"), toward))
            for knuckle, radians in knuckles.items():
                axes[[0, 1], value, pair(f"{finger}_{knuckle}")] = axis * radians
        return axes

    def place(self, pose: Pose) -> tuple[np.ndarray, np.ndarray]:
        """Every joint's rotation (T x J x 3 x 3) and position (T x J x 3) in the room."""
        rotations = self._rotations_from_parents(pose)
        positions = np.empty(rotations.shape[:-1])
        positions[:, 0] = pose.position + self.rest[0]
        for joint, parent in enumerate(self._template.parents[1:], 1):
            positions[:, joint] = positions[:, parent] + rotations[:, parent] @ self._offsets[joint]
            rotations[:, joint] = rotations[:, parent] @ rotations[:, joint]
        return rotations, positions

    def _rotations_from_parents(self, pose: Pose) -> np.ndarray:
        index, pair = self._template.names.index, self._template.pair
        rotvecs = np.tensordot(pose.arms[..., 4:], self._rotvec_per_hand_value)
        rotvecs[:, 0] = pose.heading[:, None] * Y_AXIS
        for joints, angles in ((("spine", "chest"), pose.trunk), (("neck", "head"), pose.head)):
            rotvecs[:, list(map(index, joints))] = angles[:, None, [1, 0, 2]] / 2
        local = rotvec_to_matrix(rotvecs)

        aim = yaw_pitch_roll_to_matrix(pose.arms[..., :3] * np.stack([MIRROR, [-1, -1], MIRROR], axis=1))
        local[:, pair("shoulder")], local[:, pair("elbow")] = self._arms.reach(aim, pose.arms[..., 3])

        hip_to_ankle = (pose.ankles - pose.position[:, None]) @ local[:, 0] - self._at("hip")
        stretch = np.linalg.norm(hip_to_ankle, axis=-1) / self._legs.length
        hip, knee = self._legs.reach(axes_along(hip_to_ankle, -X_AXIS), stretch)
        local[:, pair("hip")], local[:, pair("knee")], local[:, pair("ankle")] = hip, knee, (hip @ knee).mT
        return local
