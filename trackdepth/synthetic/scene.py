"""Everything that there is to see, and where it is seen from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trackdepth.synthetic.curves import STILL, Y_AXIS, Wobble, axes_along, rotvec_to_matrix
from trackdepth.synthetic.mesh import OBJECT_ID, join_meshes
from trackdepth.synthetic.objects import MovingObject
from trackdepth.synthetic.person import Person
from trackdepth.synthetic.props import Group, groups_to_mesh
from trackdepth.synthetic.rooms import Finish, Room, build_shell


def look_along(eye: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """The 4x4 transform from the room to an upright camera with OpenCV's axes."""
    view = np.eye(4)
    view[:3, :3] = axes_along(direction, np.cross(direction, Y_AXIS)).T
    view[:3, 3] = -view[:3, :3] @ eye
    return view


class Viewpoint:
    """A camera's pose, which may turn (radians) and shift (metres) about where it points."""

    def __init__(self, eye: np.ndarray, target: np.ndarray, turn: Wobble = STILL, shift: Wobble = STILL) -> None:
        self.target, self.distance_m = target, float(np.linalg.norm(target - eye))
        self._rest, self._turn, self._shift = look_along(eye, target - eye), turn, shift

    def __call__(self, times: np.ndarray) -> np.ndarray:
        """T x 4 x 4 transforms from the room to the camera."""
        moves = np.tile(np.eye(4), (len(times), 1, 1))
        moves[:, :3, :3], moves[:, :3, 3] = rotvec_to_matrix(self._turn(times)), self._shift(times)
        return moves @ self._rest


@dataclass(frozen=True, eq=False)
class Light:
    """One distant lamp that casts shadows, and light from all round. Strengths are linear RGB."""

    toward_lamp: np.ndarray
    lamp: np.ndarray
    ambient: np.ndarray


class Scene:
    """One mesh, whose first vertices move. Object ids count from 1: the people, then the objects."""

    def __init__(
        self,
        *,
        room: Room,
        finish: Finish,
        furniture: Sequence[Group],
        people: Sequence[Person],
        objects: Sequence[MovingObject] = (),
        light: Light,
        viewpoint: Viewpoint,
    ) -> None:
        self.room, self.people, self.light, self.viewpoint = room, people, light, viewpoint
        self._actors: list[Person | MovingObject] = [*people, *objects]
        shell = groups_to_mesh([build_shell(room, finish)])
        # Near things come first, so that what they hide is never shaded.
        self.mesh = join_meshes([*(actor.mesh for actor in self._actors), groups_to_mesh(furniture), shell])
        ids = np.repeat(np.arange(len(self._actors)) + 1, [len(actor.mesh.positions) for actor in self._actors])
        self.mesh.looks[: len(ids), OBJECT_ID] = ids
        self.shadow_triangles = len(self.mesh.triangles) - len(shell.triangles)

    def moving_vertices(self, shutter: np.ndarray) -> list[np.ndarray]:
        """For each actor, V x 3 x 3: its vertices when the shutter opens and when it closes, and their normals."""
        return [actor.vertices_at(shutter) for actor in self._actors]
