"""The "fast" predictor: evidence, a small network, and one pass that chooses each pixel's depth."""

from functools import partial

import cv2
import numpy as np

from trackdepth.engine.fast.choice import choose_depth
from trackdepth.engine.fast.evidence import Evidence
from trackdepth.engine.fast.weights import tents
from trackdepth.engine.fast.yielding import YieldingRunner
from trackdepth.engine.predictor import Model, Moment
from trackdepth.geometry.camera import Camera
from trackdepth.halves import Halves, usable_threads
from trackdepth.kernels import float32
from trackdepth.models import Device, ModelFile, Runner, load_runner

_CHANGE_SIGMA_CELLS = 1.8  # neighbours move toward the camera alike, and each one's own speed is noisy


def load_fast(file: ModelFile, device: Device, threads: int | None) -> Model:
    network = load_runner(file, device=device, threads=1)
    if network.device != "cpu" or usable_threads(threads) == 1:
        return partial(FastPredictor, network)
    shared = load_runner(file, device="cpu", threads=2)
    return lambda camera, halves: FastPredictor(YieldingRunner(shared, network), camera, halves)


class FastPredictor(Evidence):
    def __init__(self, network: Runner, camera: Camera, halves: Halves) -> None:
        super().__init__(camera, halves)
        self._network = network

    def predict(self, picture: np.ndarray, now: Moment, freshness: float) -> tuple[np.ndarray, np.ndarray]:
        features, cues, offers = self.describe(now)
        logits, change = self._network(features[None], cues[None])
        grid, shape = self._grid, offers.maps.shape[1:]
        depth, confidence = np.empty(shape, np.float32), np.empty(shape, np.float32)
        change = cv2.GaussianBlur(change[0, 0], (7, 7), _CHANGE_SIGMA_CELLS)
        verdict = logits[0], change.ravel(), float32(freshness)
        self._halves.run(choose_depth, grid.shape[0], offers, *verdict, tents(grid.cell), depth, confidence)
        output = np.s_[: grid.height, : grid.width]
        return np.ascontiguousarray(depth[output]), np.ascontiguousarray(confidence[output])
