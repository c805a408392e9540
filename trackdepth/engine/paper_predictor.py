"""The paper's networks behind the engine: one run for each colour frame, at about 480x270, enlarged by DFN."""

from collections.abc import Callable
from functools import cache, partial

import cv2
import numpy as np

from trackdepth.engine.holes import INVENTED_CONFIDENCE, blind_regions, fill_holes
from trackdepth.engine.intake import resize_depth
from trackdepth.engine.predictor import Keyframe, Model, Moment
from trackdepth.geometry.camera import Camera
from trackdepth.models import Device, ModelFile, Runner, load_runner
from trackdepth.motion.snapshot import Motion
from trackdepth.motion.view import shrink_image
from trackdepth.superres import SCALES, Sharpener

WORKING_PIXELS = 480 * 270
_NOTABLE_CHANGE = np.float32(0.03)  # as a share of the depth
_BOLD_SHARPENING = np.float32(0.08)  # likewise
_ON_THE_SAMPLE = np.float32(0.002)  # likewise
_TINY_M = np.float32(1e-6)


def working_size(size: tuple[int, int]) -> tuple[int, int]:
    """The (width, height) at which the network runs: the output's shape, with no more than the paper's area."""
    shrink = max((size[0] * size[1] / WORKING_PIXELS) ** 0.5, 1)
    return round(size[0] / shrink), round(size[1] / shrink)


def load_paper_network(file: ModelFile, device: Device, threads: int | None) -> Model:
    network = load_runner(file, device=device, threads=threads)
    # The real-time DFN is quickest on the CPU, wherever the network runs.
    load_sharpener = cache(partial(Sharpener, device="cpu", threads=threads))
    return lambda camera, halves: PaperPredictor(network, load_sharpener, camera)


class PaperPredictor:
    def __init__(self, network: Runner, load_sharpener: Callable[[int], Sharpener], camera: Camera) -> None:
        self._network = network
        self._size, self._working_size = camera.size, working_size(camera.size)
        scale = next((scale for scale in SCALES if scale * self._working_size[0] >= camera.width), SCALES[-1])
        self._sharpener = None if self._working_size == self._size else load_sharpener(scale)

    def picture(self, now: Moment) -> np.ndarray:
        return shrink_image(now.rgb, self._working_size).copy()

    def measure(self, key: Keyframe, motion: Motion) -> None:
        self._depth_then, self._color_then = fill_holes(resize_depth(key.depth, self._working_size)), key.picture
        self._held, self._measured = np.abs(self._depth_then), key.depth
        step_nearby = cv2.morphologyEx(self._held, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        self._whole_change = step_nearby + _NOTABLE_CHANGE * self._held + _TINY_M
        self._trust = np.where(self._depth_then > 0, np.float32(1), np.float32(INVENTED_CONFIDENCE))
        self._is_blind = blind_regions(key.depth)

    def predict(self, picture: np.ndarray, now: Moment, freshness: float) -> tuple[np.ndarray, np.ndarray]:
        depth = self._network(self._depth_then[None, None], self._color_then[None], picture[None])[0][0, 0]
        change = np.abs(depth - self._held)
        # The network gives no confidence, but it errs most where it changes the depth most.
        doubt = 1 + change / (_NOTABLE_CHANGE * depth + _TINY_M)
        confidence = resize_depth(self._trust * np.float32(freshness) / doubt, self._size)
        if self._sharpener:
            depth = self._with_measured_detail(_hedged(resize_depth(self._sharpener(depth), self._size), depth), change)
        depth[self._is_blind] = confidence[self._is_blind] = 0
        return depth, confidence

    def _with_measured_detail(self, enlarged: np.ndarray, change: np.ndarray) -> np.ndarray:
        """Where the network left the depth nearly as it was, the measurement has detail that shrinking it lost."""
        kept = cv2.resize(np.maximum(1 - change / self._whole_change, 0), self._size, interpolation=cv2.INTER_LINEAR)
        return enlarged + np.square(np.square(kept)) * (self._measured > 0) * (self._measured - enlarged)


def _hedged(sharpened: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """The network blurs an edge where it is unsure of it. Amid such a blur, DFN's choice of side is only a guess."""
    size = sharpened.shape[1], sharpened.shape[0]
    smooth, nearest = cv2.resize(depth, size, interpolation=cv2.INTER_LINEAR), resize_depth(depth, size)
    is_bold = cv2.absdiff(sharpened, smooth) > _BOLD_SHARPENING * smooth
    return np.where(is_bold & (cv2.absdiff(sharpened, nearest) > _ON_THE_SAMPLE * smooth), smooth, sharpened)
