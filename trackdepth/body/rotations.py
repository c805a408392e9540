"""From points in space to the rotation of every bone of the humanoid.

A bone first swings, by the shortest arc from where its parent leaves it, to point at its target. It then twists about
itself. Twist is carried on from the last pose, and both turn at a bounded speed, so a bone cannot flip.
"""

import math
from typing import NamedTuple

import numpy as np

from trackdepth.body import quaternions as q
from trackdepth.body.humanoid import BONES, NAMES, PARENTS, Bone
from trackdepth.body.humanoid_points import POINTS, UNSEEN_POINTS
from trackdepth.kernels import inlined, kernel

MAX_RADIANS_PER_S = 30.0  # a quick flick of the wrist or the fingers
MAX_LIMB_RADIANS_PER_S = 120.0  # beyond any real limb, so that a tracker's corrections still show within a frame or two
_SHORTEST_LINE_M = 1e-3
_SHORT_BONE_M = 0.055  # a finger's, which a tracker's small slip would turn right round
_UNTOLD_SINE, _TOLD_SINE = math.sin(math.radians(10)), math.sin(math.radians(30))  # a straight elbow tells no twist
_UNTOLD_SETTLING_S = 0.15
_TREMOR_RADIANS, _TREMOR_SETTLING_S = math.radians(10), 0.04  # smaller changes of twist are smoothed
_DISBELIEF_RADIANS = math.radians(50)  # past a bone's limit, twist fades to none over this much
_NONE, _HIPS = -1, 0


class Solution(NamedTuple):
    """A row for each bone."""

    rotations_xyzw: np.ndarray  # in its parent's axes
    world_rotations_xyzw: np.ndarray
    positions: np.ndarray


_UNROTATED = np.tile(q.IDENTITY, (len(BONES), 1))
_UNROTATED.flags.writeable = False  # as a pose's are, or the kernel would be compiled twice
REST = Solution(_UNROTATED, _UNROTATED, np.zeros((len(BONES), 3)))


def solve_rotations(points: np.ndarray, offsets: np.ndarray, last: Solution, elapsed_s: float) -> Solution:
    """`points` has a row for each of POINTS. A bone whose points are NaN stays as it was to its parent."""
    return Solution(*_solve(points, offsets, last[0], last[1], elapsed_s, PARENTS, _LINKS, _TWISTS))


def _links(bone: Bone) -> tuple[int, ...]:
    """The points that its aim runs from and to, the bone whose offset is that aim at rest, and its twist's points."""
    twist = (POINTS.index(bone.twist.start), POINTS.index(bone.twist.end)) if bone.twist else (_NONE, _NONE)
    if bone.parent is None:
        return POINTS.index("right_hip"), POINTS.index("left_hip"), _NONE, *twist
    if bone.toward is None:
        return _NONE, _NONE, _NONE, *twist
    # No tracker sees the spine or collarbones. They aim from where they are, so the neck and shoulders land true.
    start = _NONE if bone.point in UNSEEN_POINTS else POINTS.index(bone.point)
    target = NAMES.index(bone.toward)
    return start, POINTS.index(BONES[target].point), target, *twist


def _twist(bone: Bone) -> tuple[float, ...]:
    if bone.twist is None:
        return 0.0, 1.0, 0.0, 0.0, 0.0
    return *bone.twist.axis, bone.twist.share, math.radians(bone.twist.limit_degrees)


_LINKS, _TWISTS = np.array([*map(_links, BONES)]), np.array([*map(_twist, BONES)], float)
_PELVIS = POINTS.index("pelvis")


@kernel
def _solve(
    points: np.ndarray,
    offsets: np.ndarray,
    last_local: np.ndarray,
    last_world: np.ndarray,
    elapsed_s: float,
    parents: np.ndarray,
    links: np.ndarray,
    twists: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    local, world, positions = np.empty(last_local.shape), np.empty(last_world.shape), np.empty(offsets.shape)
    for bone, parent in enumerate(parents):
        start, end, target, twist_start, twist_end = links[bone]
        above, here = q.IDENTITY, q.vector_at(points, _PELVIS)
        if parent != _NONE:
            above = q.quaternion_at(world, parent)
            here = q.add_scaled(q.vector_at(positions, parent), 1.0, q.rotate(above, q.vector_at(offsets, bone)))
        relative = q.quaternion_at(last_local, bone)
        aim = q.add_scaled(q.vector_at(points, end), -1.0, here if start == _NONE else q.vector_at(points, start))
        if parent == _HIPS and not q.length(aim) > _SHORTEST_LINE_M:  # an unseen thigh must not swing with the trunk
            aim = q.rotate(q.quaternion_at(last_world, bone), q.vector_at(offsets, target))
        if end != _NONE and q.length(aim) > _SHORTEST_LINE_M:
            aim, rest = q.unit(aim), (1.0, 0.0, 0.0) if target == _NONE else q.unit(q.vector_at(offsets, target))
            untwisted = _swung(above, rest, aim)
            goal, certainty = 0.0, 1.0
            if twist_end != _NONE:
                line = q.add_scaled(q.vector_at(points, twist_end), -1.0, q.vector_at(points, twist_start))
                axis = q.rotate(untwisted, q.vector_at(twists, bone))
                goal, certainty = _twist_told_by(line, aim, axis, twists[bone, 3], twists[bone, 4])
            # A twist that is plainly seen carries on in the room, whatever the parent does. Any other goes with it.
            is_seen = certainty * twists[bone, 3] == 1
            carried = q.quaternion_at(last_world, bone) if is_seen else q.multiply(above, relative)
            twist = _twist_between(untwisted, _swung(carried, rest, aim), aim)
            twist += _twist_step(goal - twist, certainty, elapsed_s)
            solved = q.multiply(q.inverse(above), q.multiply(q.about(aim, twist), untwisted))
            is_short = target != _NONE and q.length(q.vector_at(offsets, target)) < _SHORT_BONE_M
            most_radians = elapsed_s * (MAX_RADIANS_PER_S if is_short else MAX_LIMB_RADIANS_PER_S)
            relative = _toward(relative, _on_the_side_of(relative, solved), most_radians)
        q.store(local, bone, relative)
        q.store(world, bone, q.multiply(above, relative))
        q.store(positions, bone, here)
    return local, world, positions


@inlined
def _swung(rotation: q.Quaternion, rest: q.Vector, aim: q.Vector) -> q.Quaternion:
    return q.multiply(q.shortest_arc(q.rotate(rotation, rest), aim), rotation)


@inlined
def _twist_between(start: q.Quaternion, end: q.Quaternion, aim: q.Vector) -> float:
    turn = q.multiply(end, q.inverse(start))
    return 2 * math.atan2(q.dot(turn[:3], aim), turn[3])


@inlined
def _twist_told_by(line: q.Vector, aim: q.Vector, axis: q.Vector, share: float, limit: float) -> tuple[float, float]:
    """The twist that `line` asks for, and how clearly it tells it, from 0 to 1."""
    if not q.length(line) > _SHORTEST_LINE_M:
        return 0.0, 0.0
    radians = q.angle_about(aim, axis, line)
    certainty = _ramp(q.length(q.cross(aim, q.unit(line))), _UNTOLD_SINE, _TOLD_SINE)
    certainty *= 1 - _ramp(abs(radians), limit, limit + _DISBELIEF_RADIANS)
    return share * certainty * radians, certainty


@inlined
def _twist_step(remaining: float, certainty: float, elapsed_s: float) -> float:
    remaining = (remaining + math.pi) % math.tau - math.pi
    settling_s = (1 - certainty) * _UNTOLD_SETTLING_S
    settling_s += (1 - _ramp(abs(remaining), 0.0, _TREMOR_RADIANS)) * _TREMOR_SETTLING_S
    if settling_s > 0:
        remaining *= 1 - math.exp(-elapsed_s / settling_s)
    most = MAX_RADIANS_PER_S * elapsed_s
    return min(max(remaining, -most), most)


@inlined
def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)


@inlined
def _toward(start: q.Quaternion, end: q.Quaternion, most_radians: float) -> q.Quaternion:
    turn = q.multiply(end, q.inverse(start))
    if 2 * math.atan2(q.length(turn[:3]), turn[3]) <= most_radians:
        return end
    return q.multiply(q.about(q.unit(turn[:3]), most_radians), start)


@inlined
def _on_the_side_of(last: q.Quaternion, new: q.Quaternion) -> q.Quaternion:
    """`new` at unit length, and with the sign that is nearer to `last`, for receivers that blend the two."""
    scale = math.copysign(1.0, q.dot(last[:3], new[:3]) + last[3] * new[3]) / math.hypot(q.length(new[:3]), new[3])
    return new[0] * scale, new[1] * scale, new[2] * scale, new[3] * scale
