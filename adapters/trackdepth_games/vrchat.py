"""VRChat's OSC trackers."""

from collections.abc import Iterable

import numpy as np

from trackdepth import AvatarPose, TrackdepthError
from trackdepth_games.axes import POSITION_TO_UNITY, XYZW_TO_UNITY, quaternions_to_euler_degrees
from trackdepth_games.osc import Bundles, Message, OscSender

USUAL_PORT = 9000

# Each tracker's slot, the bone at whose start it lies, and the bone that it turns with.
_TRACKERS = {
    "hip": [("1", "hips", "hips")],
    "chest": [("2", "upper_chest", "upper_chest")],
    "feet": [("3", "left_foot", "left_foot"), ("4", "right_foot", "right_foot")],
    "knees": [("5", "left_lower_leg", "left_upper_leg"), ("6", "right_lower_leg", "right_upper_leg")],
    "elbows": [("7", "left_lower_arm", "left_upper_arm"), ("8", "right_lower_arm", "right_upper_arm")],
    "head": [("head", "head", "head")],
}
TRACKERS = tuple(_TRACKERS)
_YXZ_TO_XYZ = [1, 0, 2]


class VrchatSender(OscSender):
    """Sends `trackers` to `address`, which is HOST:PORT. VRChat lines the others up with its headset by "head"."""

    def __init__(
        self, address: str, *, trackers: Iterable[str] | str = TRACKERS, max_rate: float | None = None
    ) -> None:
        chosen = _checked_trackers(trackers)
        slots, places, turns = zip(*(row for name in chosen for row in _TRACKERS[name]), strict=True)
        super().__init__(address, USUAL_PORT, max_rate)
        self._places, self._turns = ([AvatarPose.names.index(bone) for bone in bones] for bones in (places, turns))
        self._bundles = Bundles(
            [Message(f"/tracking/trackers/{slot}/{part}", "fff") for slot in slots for part in ("position", "rotation")]
        )

    def _datagrams(self, pose: AvatarPose) -> list[memoryview]:
        positions = pose.positions[self._places] * POSITION_TO_UNITY
        degrees = quaternions_to_euler_degrees(pose.world_rotations_xyzw[self._turns] * XYZW_TO_UNITY, "YXZ")
        return self._bundles.fill(np.hstack([positions, degrees[:, _YXZ_TO_XYZ]]).ravel())


def _checked_trackers(trackers: Iterable[str] | str) -> list[str]:
    names = trackers.lower().replace(",", " ").split() if isinstance(trackers, str) else list(trackers)
    if not names or any(name not in TRACKERS for name in names):
        raise TrackdepthError(f"Got the VRChat trackers {names}; choose one or more of {', '.join(TRACKERS)}.")
    return [name for name in TRACKERS if name in names]
