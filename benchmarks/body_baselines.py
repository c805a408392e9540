"""Simpler ways from MediaPipe's landmarks to metres, on the very landmarks that the tracker gets."""

import numpy as np

import trackdepth as td
from trackdepth.body.detector import Detection, Detector, Landmarks
from trackdepth.body.lifting import color_camera

HIP_INSET_M = 0.13


class Watched:
    """A detector that keeps its last detection."""

    def __init__(self, detector: Detector) -> None:
        self._detector, self.skeleton, self.close = detector, detector.skeleton, detector.close
        self.people: list[Landmarks] = []

    def detect(self, frame: td.DepthFrame) -> list[Detection]:
        (detection,) = self._detector.detect(frame)
        self.people = detection.people
        return [detection]


def under_landmarks(landmarks: Landmarks, depth: np.ndarray, frame: td.DepthFrame) -> np.ndarray:
    """NaN in a hole or outside the picture."""
    camera = color_camera(frame)
    x, y = np.floor((landmarks.pixels_xy + 0.5) * depth.shape[1] / camera.width).astype(int).T
    is_inside = (x >= 0) & (x < depth.shape[1]) & (y >= 0) & (y < depth.shape[0])
    z = depth[y * is_inside, x * is_inside] * is_inside
    return camera.unproject(landmarks.pixels_xy, np.where(z > 0, z, np.nan))


class Baselines:
    """Where a baseline has no depth, it keeps the joint's last place."""

    def __init__(self) -> None:
        self._last: dict[str, np.ndarray] = {}

    def place(self, landmarks: Landmarks, frame: td.DepthFrame, pelvis: int) -> dict[str, np.ndarray]:
        held = under_landmarks(landmarks, frame.measurement.depth, frame)
        world = landmarks.shape_m - landmarks.shape_m[pelvis] + held[pelvis]
        placed = {
            "Held sensor depth under each landmark": held,
            "World landmarks at the measured hips": world,
            "The same, moved from the skin to inside the hips": world + held[pelvis] / held[pelvis, 2] * HIP_INSET_M,
            "The paper's: predicted depth under each landmark": under_landmarks(landmarks, frame.depth, frame),
        }
        self._last = {name: np.where(np.isnan(new), self._last.get(name, new), new) for name, new in placed.items()}
        return self._last
