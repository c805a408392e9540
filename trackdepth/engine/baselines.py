"""The methods to beat: holding the old depth, and warping it along one of OpenCV's flows."""

from collections.abc import Callable

import cv2
import numpy as np

from trackdepth.engine.predictor import Keyframe, Model, Moment
from trackdepth.geometry.camera import Camera
from trackdepth.motion.snapshot import Motion
from trackdepth.motion.view import shrink_image

Flow = Callable[[np.ndarray, np.ndarray], np.ndarray]


def farneback_flow(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return cv2.calcOpticalFlowFarneback(a, b, None, 0.5, 3, 15, 3, 5, 1.2, 0)


def dis_flow() -> Flow:
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    return lambda a, b: dis.calc(a, b, None)  # type: ignore[call-overload]


class Hold:
    """The last measurement, unchanged."""

    def picture(self, now: Moment) -> np.ndarray:
        return np.empty(0)

    def measure(self, key: Keyframe, motion: Motion) -> None:
        self._key = key

    def predict(self, picture: np.ndarray, now: Moment, freshness: float) -> tuple[np.ndarray, np.ndarray]:
        depth = self._depth(picture)
        return depth, (depth > 0) * np.float32(freshness)

    def _depth(self, picture: np.ndarray) -> np.ndarray:
        return self._key.depth.copy()


class FlowWarp(Hold):
    """The last measurement, sampled at the nearest pixel along one long flow, and held where that lands in a hole."""

    def __init__(self, flow: Flow, camera: Camera) -> None:
        self._flow, self._size = flow, camera.size
        self._pixels = np.dstack(np.meshgrid(np.arange(camera.width), np.arange(camera.height))).astype(np.float32)

    def picture(self, now: Moment) -> np.ndarray:
        return cv2.cvtColor(shrink_image(now.rgb, self._size), cv2.COLOR_RGB2GRAY)

    def _depth(self, picture: np.ndarray) -> np.ndarray:
        sources = self._pixels + self._flow(picture, self._key.picture)
        warped = cv2.remap(self._key.depth, sources, None, cv2.INTER_NEAREST)
        return np.where(warped > 0, warped, self._key.depth)


BASELINES: dict[str, Model] = {
    "hold": lambda camera, halves: Hold(),
    "farneback": lambda camera, halves: FlowWarp(farneback_flow, camera),
    "dis": lambda camera, halves: FlowWarp(dis_flow(), camera),
}
