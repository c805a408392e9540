"""From the avatar's axes and quaternions to what other programs take."""

from typing import Literal

import numpy as np

# Unity is left-handed. Its avatars face +z as ours does, but have their left at -x.
POSITION_TO_UNITY = np.array([-1.0, 1.0, 1.0])
XYZW_TO_UNITY = np.array([1.0, -1.0, -1.0, 1.0])


def quaternions_to_euler_degrees(xyzw: np.ndarray, order: Literal["ZXY", "YXZ"]) -> np.ndarray:
    """...x4 to ...x3 angles, in `order`, each about an axis that those before it have turned.

    SciPy's `as_euler` warns whenever the middle angle is 90 degrees, which a seated player's knees are. Found from
    their half sum and half difference, the outer angles need no special case there.
    """
    first, middle, last, w = (xyzw[..., "XYZW".index(axis)] for axis in f"{order}W")
    sign = 1 if order == "ZXY" else -1
    half_sum = np.arctan2(first + last, w + sign * middle)
    half_difference = np.arctan2(first - last, w - sign * middle)
    tilt = 2 * np.arctan2(np.hypot(first + last, w + sign * middle), np.hypot(first - last, w - sign * middle))
    radians = np.stack([half_sum + half_difference, sign * (tilt - np.pi / 2), half_sum - half_difference], axis=-1)
    return wrapped_degrees(np.degrees(radians))


def wrapped_degrees(degrees: np.ndarray) -> np.ndarray:
    return (degrees + 180) % 360 - 180


def unity_name(bone: str) -> str:
    """As in Unity's HumanBodyBones: left_upper_arm is LeftUpperArm."""
    return bone.title().replace("_", "")
