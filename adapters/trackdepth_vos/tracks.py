"""One object on its way through a video, and the models that move it on by a frame."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from typing import Protocol

import cv2
import numpy as np

from trackdepth.kernels import kernel
from trackdepth.models import Runner, load_runner, read_model
from trackdepth_vos.evidence import ANCHOR_MASK_PLANE, HALF, Anchor, Evidence, gather
from trackdepth_vos.masks import overlap
from trackdepth_vos.pictures import Hop, Picture
from trackdepth_vos.shifts import expected_shift
from trackdepth_vos.windows import Box, Layer, Window, box_of

REFINER, PAPER = "mask-refiner", "mask-autodepthnet"
PAPER_PIXELS = 448 * 256  # the size at which the paper's network sees a whole frame

_ANCHOR_FRAMES = 6  # an anchor is kept at least this long,
_ANCHOR_MIN_OVERLAP = 0.85  # and then for as long as its mask still fits the object this well


@dataclass(frozen=True, eq=False)
class Track:
    """Immutable, so a late mask can catch up on another thread."""

    mask: Layer  # soft, 0 to 255
    box: Box
    anchor: Anchor
    age: int = 0  # frames since the anchor
    trust: float = 1.0  # the confidence at the anchor
    confidence: float = 1.0

    @classmethod
    def of_keyframe(cls, picture: Picture, inside: np.ndarray, window_for: Callable[[Box], Window]) -> Track:
        box = box_of(inside)
        mask = Layer.of_mask(inside, window_for(box))
        return cls(mask, box, Anchor.at(picture, mask))

    def observe(self, hop: Hop, was: Window) -> Evidence:
        window = was.moved(*expected_shift(self.mask, self.box, hop))
        return gather(self.mask, self.anchor, hop, was, window)

    def moved_to(self, mask: Layer, anchor: Anchor, picture: Picture) -> Track | None:
        """None if nothing of the object is left in the frame."""
        box = mask.box(HALF, picture.size)
        return box and Track(mask, box, anchor, self.age + 1, self.trust, self.trust * expected_overlap(mask.image))

    def anchored_at(self, picture: Picture) -> Track:
        """With its own mask as the anchor. The object's colours stay those of the keyframe."""
        anchor = Anchor.at(picture, self.mask, self.anchor.table)
        return Track(self.mask, self.box, anchor, trust=self.confidence, confidence=self.confidence)


class Carrier(Protocol):
    """`pixels` is the detail that the object may have."""

    def start(self, picture: Picture, inside: np.ndarray, pixels: float) -> Track: ...

    def advance(self, track: Track, hop: Hop, pixels: float) -> Track | None: ...


class Refiner:
    """Carries the soft mask along the flow in a window round the object, and lets a small network correct it."""

    def __init__(self, run: Runner) -> None:
        self._run = run

    def start(self, picture: Picture, inside: np.ndarray, pixels: float) -> Track:
        return Track.of_keyframe(picture, inside, lambda box: Window.around(box, pixels))

    def advance(self, track: Track, hop: Hop, pixels: float) -> Track | None:
        evidence = track.observe(hop, Window.around(track.box, pixels))
        (chances,) = self._run(evidence.planes[None].astype(np.float32))
        mask = _soft_mask(chances, evidence.window)
        moved = track.moved_to(mask, evidence.anchor, hop.picture)
        if moved is None or moved.age < _ANCHOR_FRAMES:
            return moved
        fit = overlap(mask.image > HALF, evidence.planes[ANCHOR_MASK_PLANE] > HALF)
        return moved if fit >= _ANCHOR_MIN_OVERLAP else moved.anchored_at(hop.picture)


class PaperCarrier:
    """The paper's way: one network sees the keyframe's mask and the whole frame then and now, with no flow."""

    def __init__(self, run: Runner) -> None:
        self._run, self._lock = run, threading.Lock()  # a GPU runner serves one thread at a time

    def start(self, picture: Picture, inside: np.ndarray, pixels: float) -> Track:
        return Track.of_keyframe(picture, inside, lambda _: whole_frame(picture.size))

    def advance(self, track: Track, hop: Hop, pixels: float) -> Track | None:
        anchor, window = track.anchor, track.mask.window
        then, now = anchor.color.crop(window), hop.picture.level_for(window).crop(window)
        with self._lock:
            (chances,) = self._run(anchor.mask.image[None, None] / np.float32(255), then[None], now[None])
        moved = track.moved_to(_soft_mask(chances, window), anchor, hop.picture)
        return moved if moved is None or moved.age < _ANCHOR_FRAMES else moved.anchored_at(hop.picture)


def load_carrier(model: str | PathLike[str], *, device: str, threads: int | None) -> Carrier:
    file = read_model({"refiner": REFINER, "autodepthnet": PAPER}.get(str(model), model))
    file.require_architecture(REFINER, PAPER)
    if file.header.architecture == PAPER:
        return PaperCarrier(load_runner(file, device=device, threads=threads))
    # The refiner takes less time than a trip to the GPU.
    return Refiner(load_runner(file, device="cpu" if device == "auto" else device, threads=threads))


def whole_frame(size: tuple[int, int]) -> Window:
    scale = max((size[0] * size[1] / PAPER_PIXELS) ** 0.5, 1.0)
    return Window(0, 0, scale, *(2 * int(np.ceil(side / scale / 2)) for side in size))


@kernel
def expected_overlap(soft: np.ndarray) -> float:
    """The J that a soft mask expects of its own upper half, if its values are true chances."""
    shared = union = 0
    for value in soft.ravel():
        chance = int(value)
        shared += chance if chance > HALF else 0
        union += 255 if chance > HALF else chance
    return shared / union


def _soft_mask(chances: np.ndarray, window: Window) -> Layer:
    return Layer(cv2.convertScaleAbs(chances[0, 0], alpha=255), window, is_mask=True)
