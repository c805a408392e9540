"""The paper's networks behind the engine: one run for each colour frame, at about 480x270, enlarged by DFN."""

from functools import cache, partial

import numpy as np

from trackdepth.engine.holes import INVENTED_CONFIDENCE, blind_regions, fill_holes
from trackdepth.engine.intake import resize_depth
from trackdepth.engine.predictor import Keyframe, Moment
from trackdepth.geometry.camera import Camera
from trackdepth.models import ModelFile, load_runner
from trackdepth.motion.snapshot import Motion
from trackdepth.motion.view import shrink_image
from trackdepth.superres import SCALES
from trackdepth.superres.sharpener import Sharpener

WORKING_PIXELS = 480 * 270
_HALF_TRUSTED_CHANGE = np.float32(0.05)  # as a share of the depth


def working_size(size: tuple[int, int]) -> tuple[int, int]:
    """The (width, height) at which the network runs: the output's shape, with no more than the paper's area."""
    shrink = max((size[0] * size[1] / WORKING_PIXELS) ** 0.5, 1)
    return round(size[0] / shrink), round(size[1] / shrink)


class PaperPredictor:
    def __init__(self, model: ModelFile, *, device: str, threads: int | None) -> None:
        self._network = load_runner(model, device=device, threads=threads)
        self._load_sharpener = cache(partial(Sharpener, device=device, threads=threads))

    def start(self, camera: Camera) -> None:
        self._size, self._working_size = camera.size, working_size(camera.size)
        shrink = camera.width / self._working_size[0]
        scale = next((scale for scale in SCALES if scale >= shrink), SCALES[-1])
        self._sharpener = self._load_sharpener(scale) if shrink > 1 else None

    def picture(self, now: Moment) -> np.ndarray:
        return shrink_image(now.rgb, self._working_size).copy()

    def measure(self, key: Keyframe, motion: Motion) -> None:
        self._depth_then, self._color_then = fill_holes(resize_depth(key.depth, self._working_size)), key.picture
        self._seen = (~blind_regions(key.depth)).astype(np.float32)
        self._trust = np.where(self._depth_then > 0, np.float32(1), np.float32(INVENTED_CONFIDENCE))

    def predict(self, picture: np.ndarray, now: Moment) -> tuple[np.ndarray, np.ndarray]:
        depth = self._network(self._depth_then[None, None], self._color_then[None], picture[None])[0][0, 0]
        # The network gives no confidence, but it errs most where it changes the depth most.
        change = np.abs(depth - np.abs(self._depth_then)) / (depth + np.float32(1e-6))
        confidence = self._trust / (1 + change / _HALF_TRUSTED_CHANGE)
        enlarged = resize_depth(self._sharpener(depth) if self._sharpener else depth, self._size)
        return enlarged * self._seen, resize_depth(confidence, self._size) * self._seen
