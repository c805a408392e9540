"""People made of joints alone, for the avatar and its outputs."""

from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

import trackdepth as td
from trackdepth.body.humanoid import BONES
from trackdepth.body.joints import FINGERS

CAMERA_HEIGHT_M, DISTANCE_M = 1.02, 2.25  # as in the synthetic reference scene
FLOOR = td.Floor.level(CAMERA_HEIGHT_M)
JOINT_OF_BONE = {bone.name: bone.point.replace("palm", "middle_mcp") for bone in BONES}


def t_pose(fingers=True):
    """Joints by name, standing at the origin of a room: y up, facing +z, the left at +x."""
    joints = {"pelvis": (0, 0.95, 0), "neck": (0, 1.45, 0), "head": (0, 1.6, 0.01), "nose": (0, 1.58, 0.12)}
    left = {"shoulder": (0.19, 1.42, 0), "elbow": (0.48, 1.42, 0), "wrist": (0.73, 1.42, 0), "ear": (0.07, 1.6, 0.01)}
    left |= {"hip": (0.1, 0.95, 0), "knee": (0.1, 0.5, 0), "ankle": (0.1, 0.08, 0), "foot": (0.1, 0.02, 0.15)}
    for row, (finger, knuckles) in enumerate(FINGERS.items() if fingers else ()):
        for step, knuckle in enumerate(knuckles):
            thumb = (0.755 + 0.022 * step, 1.41, 0.025 + 0.022 * step)
            left[f"{finger}_{knuckle}"] = thumb if finger == "thumb" else (0.82 + 0.026 * step, 1.42, 0.04 - 0.02 * row)
    for name, (x, y, z) in left.items():
        joints |= {f"left_{name}": (x, y, z), f"right_{name}": (-x, y, z)}
    return {name: np.array(position, float) for name, position in joints.items()}


def turned(joints, pivot, axis, degrees):
    """`joints` with the arm beyond `pivot` turned about it, or the whole person if that is the pelvis."""
    side, _, joint = pivot.partition("_")
    arm = ("shoulder", "elbow", "wrist")
    parts = (
        ("",) if pivot == "pelvis" else tuple(f"{side}_{part}" for part in (*arm[arm.index(joint) :], "hand", *FINGERS))
    )
    rotation, centre = Rotation.from_euler(axis, degrees, degrees=True), joints[pivot]
    return {name: centre + rotation.apply(at - centre) if name.startswith(parts) else at for name, at in joints.items()}


def body_of(joints, timestamp=0.0, id=1, lost=()):
    """From joints in the camera's axes."""
    count, states = len(joints), ["lost" if name in lost else "measured" for name in joints]
    return td.Body(id, timestamp, tuple(joints), list(joints.values()), np.zeros((count, 3)), np.ones(count), states)


def filmed(joints, timestamp=0.0, **options):
    """From joints in the room, seen by a level camera in front of them."""
    camera = np.array([0, CAMERA_HEIGHT_M, DISTANCE_M])
    return body_of({name: (at - camera) * (1, -1, -1) for name, at in joints.items()}, timestamp, **options)


def pose_of(joints, **options):
    return td.Avatar(floor=FLOOR, **options).update(filmed(joints))


def in_play_space(body, name):
    return body.position(name) * (1, -1, -1) + (0, CAMERA_HEIGHT_M, 0)


@cache
def exercising(seed=0, seconds=4.0, fps=120):
    """The synthetic person's true bodies."""
    from trackdepth.synthetic import SyntheticSource

    source = SyntheticSource(seed)
    return tuple(body_of(source.people_at(time)[0], time) for time in np.arange(round(seconds * fps)) / fps)


def posed(bodies, **options):
    avatar = td.Avatar(floor=FLOOR, **options)
    return [avatar.update(body) for body in bodies]


def degrees_of(xyzw):
    return np.degrees(2 * np.arctan2(np.linalg.norm(xyzw[..., :3], axis=-1), abs(xyzw[..., 3])))
