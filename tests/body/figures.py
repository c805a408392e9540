"""A flat stick figure before a wall, and a detector that reports what a test tells it to."""

import cv2
import numpy as np

import trackdepth as td
from trackdepth.body.detector import Detection, Landmarks
from trackdepth.body.joints import Skeleton, body_parents

CAMERA = td.Camera(320, 240, 200.0, 200.0, 159.5, 119.5)
SKELETON = Skeleton(body_parents())
WALL_M = 4.0
_MIDDLE = {"pelvis": (0, 0), "neck": (0, -0.52), "head": (0, -0.65), "nose": (0, -0.7)}
_LEFT = {
    "shoulder": (0.18, -0.45),
    "elbow": (0.45, -0.35),
    "wrist": (0.7, -0.4),
    "hip": (0.1, 0.02),
    "knee": (0.12, 0.42),
    "ankle": (0.13, 0.82),
    "foot": (0.2, 0.88),
}
_POSE = _MIDDLE | {
    f"{side}_{name}": (sign * x, y) for side, sign in (("left", 1), ("right", -1)) for name, (x, y) in _LEFT.items()
}


def figure(x=0.0, z=2.0, **moved):
    """Joints on the plane at depth `z`; `moved` ones are given from the pelvis."""
    return np.array([moved.get(name) or (*_POSE[name], 0) for name in SKELETON.names]) + np.array([x, 0, z])


def landmarks(joints, **changes):
    fields = {"pixels_xy": CAMERA.project(joints), "shape_m": joints - joints[0], "confidences": np.ones(len(joints))}
    return Landmarks(**fields | changes)


def picture(*figures, colors=((200, 40, 40), (40, 40, 200))):
    """Colour and depth. Each limb has the depth of its outer joint, and nearer things are drawn last."""
    rgb, depth = np.full((240, 320, 3), 128, np.uint8), np.full((240, 320), WALL_M, np.float32)
    strokes = [
        (joints[joint], joints[parent], 30 if SKELETON.names[joint] == "neck" else 7, color)
        for joints, color in zip(figures, colors, strict=False)
        for joint, parent in enumerate(SKELETON.parents[1:], 1)
    ]
    for end, start, width, color in sorted(strokes, key=lambda stroke: -stroke[0][2]):
        points = CAMERA.project([start, end]).round().astype(int).tolist()
        cv2.line(rgb, *points, color, width)
        cv2.line(depth, *points, float(end[2]), width)
    return rgb, depth


def frame_of(*figures, time=0.0, **options):
    return td.DepthFrame.from_rgbd(*picture(*figures, **options), time, CAMERA)


class Scripted:
    """Finds `people_at(time)`, and hands that over `late` calls afterwards."""

    def __init__(self, people_at, skeleton=SKELETON, late=0):
        self.skeleton, self.times, self.closings = skeleton, [], 0
        self._people_at, self._late = people_at, late

    def detect(self, frame):
        self.times.append(frame.timestamp)
        return [
            Detection(time, self._people_at(time))
            for time in self.times[-1 - self._late :][:1]
            if len(self.times) > self._late
        ]

    def close(self):
        self.closings += 1


def lift(found, frame, skeleton=SKELETON):
    (body,) = td.Tracker(Scripted(lambda time: [found], skeleton)).track(frame)
    return body
