"""The "fast" predictor: evidence, a small network, and one pass that chooses each pixel's depth."""

import numpy as np

from trackdepth.engine.fast.choice import choose_depth
from trackdepth.engine.fast.evidence import Evidence
from trackdepth.engine.fast.weights import tents
from trackdepth.engine.predictor import Moment
from trackdepth.halves import Halves
from trackdepth.models import ModelFile, load_runner


class FastPredictor(Evidence):
    def __init__(self, model: ModelFile, *, device: str, threads: int | None) -> None:
        super().__init__(Halves(threads))
        self._network = load_runner(model, device=device, threads=self._halves.threads)

    def predict(self, picture: np.ndarray, now: Moment) -> tuple[np.ndarray, np.ndarray]:
        features, cues, offers = self.describe(now)
        logits, change = self._network(features[None], cues[None])
        grid, shape = self._grid, offers.maps.shape[1:]
        depth, confidence = np.empty(shape, np.float32), np.empty(shape, np.float32)
        self._halves.run(
            choose_depth, grid.shape[0], offers, logits[0], change.ravel(), tents(grid.cell), depth, confidence
        )
        output = np.s_[: grid.height, : grid.width]
        return np.ascontiguousarray(depth[output]), np.ascontiguousarray(confidence[output])
