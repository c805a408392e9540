"""A dressed, skinned and moving person."""

import numpy as np

from trackdepth.kernels import kernel
from trackdepth.synthetic.choreography import Choreography, Style
from trackdepth.synthetic.curves import unit
from trackdepth.synthetic.mesh import UV, Mesh
from trackdepth.synthetic.skeleton import Skeleton
from trackdepth.synthetic.template import STATURE_M, load_template
from trackdepth.synthetic.wardrobe import dress

STATURES_M = (1.6, 1.85)


class Person:
    def __init__(self, style: Style, rng: np.random.Generator) -> None:
        template = load_template()
        corners = template.corner_vertices
        build = rng.dirichlet(np.full(len(template.vertices), 0.5)) * rng.uniform(*STATURES_M) / STATURE_M
        self._skeleton = Skeleton(np.tensordot(build, template.joints, 1))
        self._choreography = Choreography(style, self._skeleton, rng)

        looks, thickness_m = dress(rng)
        looks = looks[corners]
        looks[:, UV] *= template.corner_uv
        skin, triangles = np.tensordot(build, template.vertices, 1), corners[template.triangles]
        surface = skin + thickness_m[:, None] * vertex_normals(skin, triangles)
        positions, normals = (
            part.astype(np.float32)[corners] for part in (surface, vertex_normals(surface, triangles))
        )
        self.mesh = Mesh(positions, normals, looks, template.triangles)
        self._bones, self._weights = template.bones[corners], template.weights[corners]

    def joints_at(self, times: np.ndarray) -> np.ndarray:
        """T x J x 3 in the room, in the order of the template's names."""
        return self._skeleton.place(self._choreography(times))[1]

    def joint_path(self, name: str, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One joint's rotations and positions."""
        rotations, positions = self._skeleton.place(self._choreography(times))
        joint = load_template().names.index(name)
        return rotations[:, joint], positions[:, joint]

    def vertices_at(self, shutter: np.ndarray) -> np.ndarray:
        rotations, positions = self._skeleton.place(self._choreography(shutter))
        shifts = positions[..., None] - rotations @ self._skeleton.rest[..., None]
        transforms = np.concatenate([rotations, shifts], axis=-1, dtype=np.float32)
        return blend_skin(self.mesh.positions, self.mesh.normals, self._bones, self._weights, transforms)


def vertex_normals(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    a, b, c = vertices.take(triangles.T, axis=0)
    areas = np.cross(b - a, c - a)
    return unit(np.stack([np.bincount(triangles.ravel(), np.repeat(axis, 3)) for axis in areas.T], axis=1))


@kernel
def blend_skin(
    positions: np.ndarray, normals: np.ndarray, bones: np.ndarray, weights: np.ndarray, transforms: np.ndarray
) -> np.ndarray:
    """V x 3 x 3: each vertex under the first and the second of 2 x J x 3 x 4 transforms, and its normal."""
    moved = np.zeros((len(positions), 3, 3), np.float32)
    for vertex in range(len(positions)):
        x, y, z = positions[vertex, 0], positions[vertex, 1], positions[vertex, 2]
        nx, ny, nz = normals[vertex, 0], normals[vertex, 1], normals[vertex, 2]
        for k in range(bones.shape[1]):
            weight, bone = weights[vertex, k], bones[vertex, k]
            if weight == 0:
                continue
            for axis in range(3):
                a, b = transforms[0, bone, axis], transforms[1, bone, axis]
                moved[vertex, 0, axis] += weight * (a[0] * x + a[1] * y + a[2] * z + a[3])
                moved[vertex, 1, axis] += weight * (b[0] * x + b[1] * y + b[2] * z + b[3])
                moved[vertex, 2, axis] += weight * (a[0] * nx + a[1] * ny + a[2] * nz)
    return moved
