"""Rigid things, built of boxes, cylinders and balls."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from trackdepth.synthetic.curves import Y_AXIS, rotvec_to_matrix, unit
from trackdepth.synthetic.mesh import UV, Material, Mesh, join_meshes

Shape = Literal["box", "cylinder", "ball"]
SHAPES: tuple[Shape, ...] = ("box", "cylinder", "ball")
Vector = tuple[float, float, float]
ROUND_SEGMENTS = 16


class Prop(NamedTuple):
    shape: Shape
    center: Vector
    size: Vector
    material: Material
    rotvec: Vector = (0.0, 0.0, 0.0)


class Group(NamedTuple):
    """Props that are placed together: turned by `yaw` about their own origin, which then stands at `place`."""

    props: Sequence[Prop]
    place: Vector = (0.0, 0.0, 0.0)
    yaw: float = 0.0


def groups_to_mesh(groups: Sequence[Group]) -> Mesh:
    meshes = []
    for shape in SHAPES:
        members = [(prop, group) for group in groups for prop in group.props if prop.shape == shape]
        if members:
            meshes.append(_copies(shape, members))
    return join_meshes(meshes)


def _copies(shape: Shape, members: list[tuple[Prop, Group]]) -> Mesh:
    positions, normals, uv_from_size, triangles = _unit_shape(shape)
    rows = [(prop.center, prop.size, prop.rotvec, group.place, group.yaw * Y_AXIS) for prop, group in members]
    centers, sizes, rotvecs, places, yaws = np.array(rows).transpose(1, 0, 2)
    own, shared = rotvec_to_matrix(rotvecs).mT, rotvec_to_matrix(yaws).mT
    looks = np.repeat(np.array([prop.material.to_look() for prop, _ in members])[:, None], len(positions), axis=1)
    looks[..., UV] *= np.tensordot(sizes, uv_from_size, (1, 2)) + centers.sum(axis=1)[:, None, None]
    return Mesh(
        (((positions * sizes[:, None]) @ own + centers[:, None]) @ shared + places[:, None]).reshape(-1, 3),
        (unit(normals / sizes[:, None]) @ own @ shared).reshape(-1, 3),
        looks.reshape(-1, looks.shape[-1]),
        (triangles + len(positions) * np.arange(len(members))[:, None, None]).reshape(-1, 3),
    )


@cache
def _unit_shape(shape: Shape) -> tuple[np.ndarray, ...]:
    """Positions, normals, V x 2 x 3 maps from a prop's size to texture coordinates in metres, and triangles."""
    if shape == "box":
        return _box()
    if shape == "cylinder":
        return _revolve(np.array([0, 1, 1, 1, 1, 0]), np.repeat([-1, 1], 3), np.repeat([-np.pi / 2, 0, np.pi / 2], 2))
    latitudes = np.linspace(-np.pi / 2, np.pi / 2, ROUND_SEGMENTS // 2 + 1)
    return _revolve(np.cos(latitudes), np.sin(latitudes), latitudes)


def _box() -> tuple[np.ndarray, ...]:
    x, y, z = np.eye(3)
    faces = [(x, y), (-x, y), (z, y), (-z, y), (x, z), (x, -z)]
    corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
    normals = np.repeat([np.cross(right, up) for right, up in faces], len(corners), axis=0)
    spans = np.array([(u * right, v * up) for right, up in faces for u, v in corners])
    triangles = np.array([(0, 1, 2), (0, 2, 3)]) + len(corners) * np.arange(len(faces))[:, None, None]
    return spans.sum(axis=1) + normals / 2, normals, spans, triangles.reshape(-1, 3)


def _revolve(radii: np.ndarray, heights: np.ndarray, normal_latitudes: np.ndarray) -> tuple[np.ndarray, ...]:
    angle = np.linspace(0, 2 * np.pi, ROUND_SEGMENTS + 1)
    outward = np.stack([np.sin(angle), 0 * angle, np.cos(angle)], axis=1)
    positions = (radii[:, None, None] * outward + heights[:, None, None] * Y_AXIS) / 2
    normals = np.cos(normal_latitudes)[:, None, None] * outward + np.sin(normal_latitudes)[:, None, None] * Y_AXIS
    uv_from_size = np.zeros((*positions.shape[:2], 2, 3))
    uv_from_size[..., 0, 0] = angle / 2
    uv_from_size[..., 1, 1] = heights[:, None] / 2
    uv_from_size[..., 1, 0] = (np.sign(heights) * (1 - radii))[:, None] / 2
    first = (np.arange(len(radii) - 1)[:, None] * len(angle) + np.arange(ROUND_SEGMENTS)).reshape(-1, 1, 1)
    triangles = first + np.array([(0, 1, len(angle) + 1), (0, len(angle) + 1, len(angle))])
    return positions.reshape(-1, 3), normals.reshape(-1, 3), uv_from_size.reshape(-1, 2, 3), triangles.reshape(-1, 3)
