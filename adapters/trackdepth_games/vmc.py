"""The Virtual Motion Capture protocol, which avatar apps and receivers for Unity, Unreal and Godot take."""

import numpy as np

from trackdepth import AvatarPose
from trackdepth.body.humanoid import NAMES, TIPS
from trackdepth_games.axes import POSITION_TO_UNITY, XYZW_TO_UNITY, unity_name
from trackdepth_games.osc import Bundles, Message, OscSender

USUAL_PORT = 39539
_BONES = np.array([row for row, name in enumerate(NAMES) if name not in TIPS])
_TRANSFORM = "fffffff"  # a position and an xyzw quaternion
_TO_UNITY = np.concatenate([POSITION_TO_UNITY, XYZW_TO_UNITY])
_ROOT = (0, 0, 0, 0, 0, 0, 1)  # the play space itself; the hips move within it
_LOADED, _CALIBRATED, _NORMAL_MODE = 1, 3, 0


class VmcSender(OscSender):
    """Sends all 55 bones to `address`, which is HOST:PORT, at most `max_rate` times a second of the poses' time."""

    def __init__(self, address: str, *, max_rate: float | None = None) -> None:
        super().__init__(address, USUAL_PORT, max_rate)
        self._bundles = Bundles(
            [
                Message("/VMC/Ext/Root/Pos", _TRANSFORM, "root"),
                *(Message("/VMC/Ext/Bone/Pos", _TRANSFORM, unity_name(NAMES[row])) for row in _BONES),
                Message("/VMC/Ext/OK", "iiii"),
                Message("/VMC/Ext/T", "f"),
            ]
        )
        self._started_s: float | None = None

    def _datagrams(self, pose: AvatarPose) -> list[memoryview]:
        if self._started_s is None:
            self._started_s = pose.timestamp  # A camera's own clock may be too large for 32 bits.
        transforms = np.hstack([pose.offsets, pose.rotations_xyzw]).take(_BONES, axis=0)
        transforms[0, :3] = pose.positions[0]
        floats = np.concatenate([_ROOT, (transforms * _TO_UNITY).ravel(), [pose.timestamp - self._started_s]])
        return self._bundles.fill(floats, (_LOADED, _CALIBRATED, _NORMAL_MODE, pose.is_tracked))
