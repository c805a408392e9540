"""Vectors and xyzw quaternions as tuples, which kernels keep in registers."""

import math

import numpy as np

from trackdepth.kernels import inlined

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]

IDENTITY = (0.0, 0.0, 0.0, 1.0)
_OPPOSITE = 1e-12  # one plus the cosine between directions that count as opposite


@inlined
def vector_at(rows: np.ndarray, row: int) -> Vector:
    return rows[row, 0], rows[row, 1], rows[row, 2]


@inlined
def quaternion_at(rows: np.ndarray, row: int) -> Quaternion:
    return rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]


@inlined
def store(rows: np.ndarray, row: int, values: tuple[float, ...]) -> None:
    for column in range(len(values)):
        rows[row, column] = values[column]


@inlined
def add_scaled(a: Vector, scale: float, b: Vector) -> Vector:
    return a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def length(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@inlined
def unit(a: Vector) -> Vector:
    scale = 1 / length(a)
    return a[0] * scale, a[1] * scale, a[2] * scale


@inlined
def inverse(q: Quaternion) -> Quaternion:
    return -q[0], -q[1], -q[2], q[3]


@inlined
def multiply(p: Quaternion, q: Quaternion) -> Quaternion:
    """The rotation `q`, and then `p`."""
    x, y, z = add_scaled(add_scaled(cross(p[:3], q[:3]), p[3], q[:3]), q[3], p[:3])
    return x, y, z, p[3] * q[3] - dot(p[:3], q[:3])


@inlined
def rotate(q: Quaternion, a: Vector) -> Vector:
    return add_scaled(a, 2.0, cross(q[:3], add_scaled(cross(q[:3], a), q[3], a)))


@inlined
def about(axis: Vector, radians: float) -> Quaternion:
    sine = math.sin(radians / 2)
    return axis[0] * sine, axis[1] * sine, axis[2] * sine, math.cos(radians / 2)


@inlined
def shortest_arc(start: Vector, end: Vector) -> Quaternion:
    """The least rotation that takes one unit vector to another."""
    (x, y, z), w = cross(start, end), 1 + dot(start, end)
    if w < _OPPOSITE:
        (x, y, z), w = cross(start, (0.0, 0.0, 1.0) if abs(start[2]) < 0.5 else (1.0, 0.0, 0.0)), 0.0
    scale = 1 / math.sqrt(x * x + y * y + z * z + w * w)
    return x * scale, y * scale, z * scale, w * scale


@inlined
def angle_about(axis: Vector, start: Vector, end: Vector) -> float:
    """Radians from `start` to `end`, as seen along a unit axis."""
    return math.atan2(dot(cross(start, end), axis), dot(start, end) - dot(start, axis) * dot(end, axis))
