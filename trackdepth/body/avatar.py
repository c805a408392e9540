"""One player as a humanoid that a game can animate: constant bones, a rotation for each, and feet on the floor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from reprlib import repr as brief
from typing import ClassVar

import numpy as np

from trackdepth.body.body import Body
from trackdepth.body.floor import Floor
from trackdepth.body.humanoid import NAMES, PARENTS, STANDING_HIPS_M
from trackdepth.body.humanoid_points import POINTS, TRUNK_JOINTS, humanoid_points
from trackdepth.body.play_space import PlaySpace
from trackdepth.body.proportions import Proportions
from trackdepth.body.rotations import REST, solve_rotations
from trackdepth.errors import TrackdepthError
from trackdepth.frames import DepthFrame
from trackdepth.inputs import checked_time

WAIT_FOR_PLAYER_S = 1.0  # before somebody else may take the avatar over
_TRUNK = np.array([POINTS.index(name) for name in TRUNK_JOINTS])


@dataclass(frozen=True, eq=False)
class AvatarPose:
    """A read-only row for each of `names`, in metres, in the play space: right-handed, y up, the floor at y = 0.

    With no rotation anywhere, it is a T-pose that faces +z and has its left at +x.
    """

    names: ClassVar[tuple[str, ...]] = NAMES
    parents: ClassVar[tuple[int, ...]] = tuple(PARENTS.tolist())  # -1 for the hips; a parent precedes its children

    timestamp: float
    is_tracked: bool  # False while the player is lost, and the last pose is held
    offsets: np.ndarray  # from each bone's parent, in the parent's axes; the hips' is 0
    rotations_xyzw: np.ndarray  # in the parent's axes
    world_rotations_xyzw: np.ndarray
    positions: np.ndarray  # where each bone begins, by forward kinematics

    def __post_init__(self) -> None:
        for array in (self.offsets, self.rotations_xyzw, self.world_rotations_xyzw, self.positions):
            array.flags.writeable = False

    def index(self, name: str) -> int:
        if name not in NAMES:
            raise TrackdepthError(f"An avatar has no bone {name!r}; it has {', '.join(NAMES)}.")
        return NAMES.index(name)

    def position(self, name: str) -> np.ndarray:
        return self.positions[self.index(name)].copy()

    def rotation_xyzw(self, name: str) -> np.ndarray:
        return self.rotations_xyzw[self.index(name)].copy()


class Avatar:
    """Turns any tracker's bodies into poses, following the player who is nearest at first.

    The origin is on the floor below the camera, and a player who faces the camera faces +z. With `recenter` it is
    where the player first stands instead, and +z is the way they face then. `mirror` swaps left and right.
    `floor` is one that you know already; otherwise it is looked for in the frames that `update` is given.
    """

    def __init__(self, *, mirror: bool = False, recenter: bool = False, floor: Floor | None = None) -> None:
        if not isinstance(floor, Floor | None):
            raise TrackdepthError(f"Got {brief(floor)} as the floor; give a Floor, such as Floor.level(1.2), or None.")
        self._mirror, self._must_recenter = mirror, recenter
        self._space, self._proportions = PlaySpace(floor, mirror), Proportions()
        self._solution = REST
        self._pose: AvatarPose | None = None
        self._player_id: int | None = None
        self._seen_at_s = -math.inf
        _compile_kernels()

    @property
    def floor(self) -> Floor | None:
        """None while no floor has been found, and the camera is taken as level."""
        return self._space.floor

    @property
    def camera_to_play_space(self) -> np.ndarray:
        """4x4, as of the last pose. With `mirror` it includes the reflection."""
        return self._space.transform.copy()

    def recenter(self) -> None:
        """Make the player's next place and heading the origin and +z."""
        self._must_recenter = True

    def update(self, bodies: Body | Sequence[Body], frame: DepthFrame | None = None) -> AvatarPose | None:
        """The player's pose, or the last one while they are lost. None until somebody has been seen."""
        bodies = _checked_bodies(bodies)
        if player := self._player_among(bodies):
            self._pose = self._pose_of(*player, frame)
        elif self._pose:
            timestamp = bodies[0].timestamp if bodies else frame.timestamp if frame else self._pose.timestamp
            self._pose = replace(self._pose, timestamp=max(timestamp, self._pose.timestamp), is_tracked=False)
        return self._pose

    def _player_among(self, bodies: Sequence[Body]) -> tuple[Body, np.ndarray] | None:
        def rank(body: Body) -> tuple[bool, float]:
            return body.id != self._player_id, float(body.positions[:, 2].mean())

        for body in sorted(bodies, key=rank) if len(bodies) > 1 else bodies:
            if body.id == self._player_id or abs(checked_time(body.timestamp) - self._seen_at_s) > WAIT_FOR_PLAYER_S:
                points = humanoid_points(body, self._mirror)
                if math.isfinite(points.take(_TRUNK, axis=0).sum()):
                    return body, points
        return None

    def _pose_of(self, body: Body, points: np.ndarray, frame: DepthFrame | None) -> AvatarPose:
        timestamp = checked_time(body.timestamp)
        points = self._space.place(points, frame, self._must_recenter)
        # Time that stands still or goes back, as when a clip starts again, tells nothing about speed.
        elapsed_s = timestamp - self._seen_at_s if timestamp > self._seen_at_s else math.inf
        solution = solve_rotations(points, self._proportions.offsets, self._solution, elapsed_s)
        if self._proportions.learn(points, solution.world_rotations_xyzw, timestamp):
            solution = solve_rotations(points, self._proportions.offsets, self._solution, elapsed_s)
        self._solution, self._player_id, self._seen_at_s, self._must_recenter = solution, body.id, timestamp, False
        return AvatarPose(timestamp, True, self._proportions.offsets, *solution)


def t_pose() -> AvatarPose:
    """A typical adult standing at the origin, flagged as not tracked."""
    points, offsets = np.full((len(POINTS), 3), np.nan), Proportions().offsets
    points[POINTS.index("pelvis")] = 0, STANDING_HIPS_M, 0
    return AvatarPose(0.0, False, offsets, *solve_rotations(points, offsets, REST, math.inf))


def _compile_kernels() -> None:
    """Now, and not in the game's first frame."""
    Proportions().learn(np.zeros((len(POINTS), 3)), t_pose().world_rotations_xyzw.copy(), 0.0)


def _checked_bodies(bodies: Body | Sequence[Body]) -> Sequence[Body]:
    bodies = [bodies] if isinstance(bodies, Body) else bodies
    if not isinstance(bodies, Sequence) or not all(isinstance(body, Body) for body in bodies):
        raise TrackdepthError(f"Got {brief(bodies)} as bodies; give a tracker's list of Body, which may be empty.")
    return bodies
