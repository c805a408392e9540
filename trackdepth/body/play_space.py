"""Where the avatar stands: upright on the floor, and if asked, centred and mirrored."""

import math
import warnings

import numpy as np

from trackdepth.body.floor import Floor, find_floor
from trackdepth.body.humanoid import SOLE_M, STANDING_HIPS_M
from trackdepth.body.humanoid_points import POINTS
from trackdepth.errors import TrackdepthWarning
from trackdepth.frames import DepthFrame

_SEARCH_EVERY_S = 1.0
_PELVIS, _LEFT_HIP, _RIGHT_HIP = map(POINTS.index, ("pelvis", "left_hip", "right_hip"))
_FEET = [POINTS.index("left_foot"), POINTS.index("right_foot")]


class PlaySpace:
    """Takes the humanoid's points out of the camera's axes. It looks for the floor until it has one."""

    def __init__(self, floor: Floor | None, mirror: bool) -> None:
        self.floor = floor
        self._flip = np.diag([-1.0 if mirror else 1.0, 1, 1, 1])
        self._assumed_floor: Floor | None = None
        self._searched_at_s = -math.inf
        self._centre: np.ndarray | None = None  # the player's points at the moment of recentring
        self.transform = np.eye(4)  # from the camera's axes

    def place(self, points: np.ndarray, frame: DepthFrame | None, recenter: bool) -> np.ndarray:
        if recenter:
            self._centre = points
        if self._seek_floor(points, frame) or recenter or self._assumed_floor is None:
            self._assumed_floor = self.floor or _level_floor(points)
            self.transform = self._flip @ self._assumed_floor.camera_to_room()
            if self._centre is not None:
                self.transform = _centring(self._moved(self._centre)) @ self.transform
        return self._moved(points)

    def _moved(self, points: np.ndarray) -> np.ndarray:
        return points @ self.transform[:3, :3].T + self.transform[:3, 3]

    def _seek_floor(self, points: np.ndarray, frame: DepthFrame | None) -> bool:
        """Whether it has just been found."""
        if self.floor or frame is None or abs(frame.timestamp - self._searched_at_s) < _SEARCH_EVERY_S:
            return False
        is_first_search = self._searched_at_s == -math.inf
        self.floor, self._searched_at_s = find_floor(frame, points[_PELVIS]), frame.timestamp
        if is_first_search and not self.floor:
            warnings.warn(
                "No floor is in view, so the camera is taken as level and the player as standing on the ground."
                " For a tilted camera, let it see some floor.",
                TrackdepthWarning,
                stacklevel=1,
            )
        return self.floor is not None


def _level_floor(points: np.ndarray) -> Floor:
    lowest_m = np.fmax(*points[_FEET, 1]) + SOLE_M
    return Floor.level(float(points[_PELVIS, 1] + STANDING_HIPS_M if np.isnan(lowest_m) else lowest_m))


def _centring(points: np.ndarray) -> np.ndarray:
    """The turn and the shift along the floor that put the pelvis over the origin, facing +z."""
    x, _, z = points[_LEFT_HIP] - points[_RIGHT_HIP]
    heading = math.atan2(z, x)
    cosine, sine = math.cos(heading), math.sin(heading)
    transform = np.eye(4)
    transform[:3, :3] = (cosine, 0, sine), (0, 1, 0), (-sine, 0, cosine)
    transform[:3, 3] = -transform[:3, :3] @ (points[_PELVIS] * (1, 0, 1))
    return transform
