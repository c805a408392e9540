"""Examples for the "fast" model, made by running its own inference code over a stream.

An example is a square of cells with their features, and a sample of its pixels with their candidates and labels.
"""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from trackdepth.engine.fast.candidates import Offers, candidates_of_pixels
from trackdepth.engine.fast.features import Cells
from trackdepth.engine.fast.predictor import Evidence
from trackdepth.engine.intake import DepthIntake
from trackdepth.engine.predictor import Moment
from trackdepth.engine.stream import Stream
from trackdepth.evaluation.footage import Pair
from trackdepth.evaluation.scores import wrong_pixels
from trackdepth.frames import DepthMeasurement
from trackdepth.training.task import Examples

CROP_CELLS = 40
PIXELS = 1024
_CROPS_PER_FRAME = 2
_BORDER_CELLS = 2  # a pixel's candidates reach this far, so none is sampled nearer to a crop's inner edge
_CALM_CHANCE = 0.06  # of being sampled, beside a pixel that held depth gets wrong or that lies on an edge
_EDGE_SHARE = 0.04


class _Witness(Evidence):
    """Stands where the predictor would, and describes the frames without choosing."""

    def predict(self, picture: np.ndarray, now: Moment) -> tuple[np.ndarray, np.ndarray]:
        self.description = self.describe(now)
        return np.empty(0, np.float32), np.empty(0, np.float32)


class ExampleMaker:
    """Follows one stream, as an engine would."""

    def __init__(self, first: Pair, random: np.random.Generator) -> None:
        size = first.rgb.shape[1], first.rgb.shape[0]
        self._witness, self._random = _Witness(), random
        self._stream = Stream(self._witness, DepthIntake(None, size, None), size, size, first.camera)

    def push(self, rgb: np.ndarray, timestamp: float, arrived: list[DepthMeasurement]) -> bool:
        """Whether there was depth to describe the frame with."""
        return self._stream.advance(rgb, timestamp, arrived) is not None

    def examples(self, label: np.ndarray) -> Iterator[Examples]:
        """Crops of the frame last pushed, placed where its depth is hard to predict.

        `label` is what the sensor reads; in its holes it is 0, or the truth negated.
        """
        cells, offers = self._witness.description
        cell = offers.depth.shape[1] // cells.near.shape[1]
        label = np.pad(label, [(0, full - side) for full, side in zip(offers.depth.shape, label.shape, strict=True)])
        is_scored = (label > 0) & (offers.depth > 0)
        label = np.abs(label) * self._witness.anchor.seen
        hold_wrong = wrong_pixels(np.abs(offers.depth), label) & (label > 0)
        edges = cv2.morphologyEx(np.abs(offers.depth), cv2.MORPH_GRADIENT, np.ones((5, 5))) > _EDGE_SHARE * label
        near_wrong = cv2.dilate(hold_wrong.view(np.uint8), np.ones((9, 9), np.uint8)).view(bool)
        chance = np.where(near_wrong, 1.0, np.where(edges, 0.4, _CALM_CHANCE)) * (label > 0)
        cell_chance = chance[cell // 2 :: cell, cell // 2 :: cell] ** 1.5
        if not cell_chance.any():
            return
        for centre in self._random.choice(cell_chance.size, _CROPS_PER_FRAME, p=(cell_chance / cell_chance.sum()).ravel()):
            corner = np.subtract(np.unravel_index(centre, cell_chance.shape), CROP_CELLS // 2)
            corner += self._random.integers(-CROP_CELLS // 4, CROP_CELLS // 4, 2)
            top, left = np.clip(corner, 0, np.maximum(np.subtract(cell_chance.shape, CROP_CELLS), 0)).tolist()
            yield self._crop(cells, offers, label, chance, hold_wrong, is_scored, top, left)

    def _crop(
        self, cells: Cells, offers: Offers, label: np.ndarray, chance: np.ndarray, hold_wrong: np.ndarray, is_scored: np.ndarray, top: int, left: int
    ) -> Examples:
        rows, columns = cells.near.shape
        cell = label.shape[1] // columns
        inner = np.s_[_inner(top, rows, cell), _inner(left, columns, cell)]
        running = chance[inner].cumsum()
        drawn = running.searchsorted((np.arange(PIXELS) + self._random.random(PIXELS)) / PIXELS * running[-1])
        y, x = np.add(np.unravel_index(drawn, chance[inner].shape), [[inner[0].start], [inner[1].start]])
        weight = 1 / chance[y, x]

        values, measured = candidates_of_pixels(offers, np.zeros((rows, columns), np.float32), y, x)
        # Offering each cell's own number as its change shows which cell's change each candidate takes; 0 is none.
        numbers = (np.arange(rows)[:, None] - top) * CROP_CELLS + np.arange(columns) - left + 1
        movers = np.rint(candidates_of_pixels(offers, numbers.astype(np.float32), y, x)[0] - values)
        around = np.pad(label, 1)
        return {
            "features": _square(cells.features, top, left),
            "cues": _square(cells.cues, top, left),
            "xy": ((np.stack([x, y], axis=1) + 0.5) / cell - [left, top]).astype(np.float32),
            "candidates": values.astype(np.float16),
            "measured": measured.astype(bool),
            "movers": movers.astype(np.int16),
            "labels": np.stack([around[y + j, x + i] for j in range(3) for i in range(3)]).astype(np.float16),
            "weight": (weight / weight.sum()).astype(np.float32),
            "hold_square_error": np.float32(np.mean(np.square(label - offers.depth)[is_scored]) if is_scored.any() else 0),
            "is_scored": is_scored[y, x],
            "hold_wrong": np.float32(np.average(hold_wrong[y, x], weights=weight)),
        }


def stacked(examples: Iterable[Examples]) -> Examples:
    parts = list(examples)
    return {name: np.stack([part[name] for part in parts]) for name in parts[0]} if parts else {}


def _inner(start: int, cells: int, cell: int) -> slice:
    stop = start + CROP_CELLS
    return slice((start + _BORDER_CELLS * (start > 0)) * cell, (stop - _BORDER_CELLS * (stop < cells)) * cell)


def _square(planes: np.ndarray, top: int, left: int) -> np.ndarray:
    square = np.zeros((len(planes), CROP_CELLS, CROP_CELLS), np.float16)
    part = planes[:, top : top + CROP_CELLS, left : left + CROP_CELLS]
    square[:, : part.shape[1], : part.shape[2]] = part
    return square
