"""Examples for the "fast" model, made by running its own inference code over a stream.

An example is a square of cells with their features, and a sample of its pixels with their candidates and labels.
"""

from collections.abc import Iterable, Iterator
from typing import cast

import cv2
import numpy as np

from trackdepth.engine.fast.blocks import DEPTH
from trackdepth.engine.fast.candidates import candidates_of_pixels
from trackdepth.engine.fast.evidence import Description, Evidence
from trackdepth.engine.fast.neighbours import REACH
from trackdepth.engine.intake import DepthIntake
from trackdepth.engine.predictor import Moment
from trackdepth.engine.stream import Stream
from trackdepth.evaluation.enlarging import nearest
from trackdepth.evaluation.scores import wrong_pixels
from trackdepth.frames import DepthMeasurement
from trackdepth.geometry.camera import Camera
from trackdepth.training.task import Examples

CROP_CELLS = 48
_PIXELS = 1024
_CROPS_PER_FRAME = 2
# The chance of a pixel being sampled, beside one that is close to where holding the old depth is wrong.
_EDGE_CHANCE = 0.4
_CALM_CHANCE = 0.06
_EDGE_SHARE = 0.04


class _Witness(Evidence):
    """Stands where the predictor would, and describes the frames without choosing."""

    def predict(self, picture: np.ndarray, now: Moment, freshness: float) -> tuple[np.ndarray, np.ndarray]:
        self.description = self.describe(now)
        return np.empty(0, np.float32), np.empty(0, np.float32)


def describing_stream(size: tuple[int, int], camera: Camera | None) -> tuple[Stream, _Witness]:
    stream = Stream(_Witness, DepthIntake(None, size, None), size, size, camera)
    return stream, cast(_Witness, stream.predictor)


class ExampleMaker:
    """Follows one stream, as an engine would."""

    def __init__(self, size: tuple[int, int], camera: Camera | None, random: np.random.Generator) -> None:
        self._stream, self._witness = describing_stream(size, camera)
        self._random = random

    def push(self, rgb: np.ndarray, timestamp: float, arrived: list[DepthMeasurement]) -> bool:
        """Whether there was depth to describe the frame with."""
        return self._stream.advance(rgb, timestamp, arrived) is not None

    def examples(self, label: np.ndarray) -> Iterator[Examples]:
        """Of the frame last pushed. `label` is what the sensor reads; in its holes it is 0, or the truth negated."""
        frame = _LabelledFrame(self._witness.description, label)
        if frame.chance.any():
            yield from (frame.crop(self._random) for _ in range(_CROPS_PER_FRAME))


class _LabelledFrame:
    def __init__(self, description: Description, label: np.ndarray) -> None:
        self._description, maps = description, description.offers.maps
        self._cell = maps.shape[2] // description.features.shape[2]
        label = np.pad(label, [(0, full - side) for full, side in zip(maps.shape[1:], label.shape, strict=True)])
        held, self._is_scored = np.abs(maps[DEPTH]), (label > 0) & (maps[DEPTH] > 0)
        is_blind = nearest(description.offers.is_blind.reshape(description.features.shape[1:]), self._cell)
        self._label = np.abs(label) * (~is_blind | (maps[DEPTH] > 0))
        self._hold_wrong = wrong_pixels(held, self._label) & (self._label > 0)
        self._hold_square_error = np.square((label - held) * self._is_scored).sum() / max(self._is_scored.sum(), 1)
        edges = cv2.morphologyEx(held, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) > _EDGE_SHARE * held
        near_wrong = cv2.dilate(self._hold_wrong.view(np.uint8), np.ones((9, 9), np.uint8)).view(bool)
        self.chance = np.where(near_wrong, 1.0, np.where(edges, _EDGE_CHANCE, _CALM_CHANCE)) * (self._label > 0)

    def crop(self, random: np.random.Generator) -> Examples:
        """A square placed where depth is hard to predict."""
        features, cues, offers = self._description
        rows, columns = features.shape[1:]
        centre = np.concatenate(_draw(self.chance**1.5, 1, random)) // self._cell
        corner = centre - CROP_CELLS // 2 + random.integers(-CROP_CELLS // 4, CROP_CELLS // 4, 2)
        top, left = np.clip(corner, 0, np.maximum(np.subtract((rows, columns), CROP_CELLS), 0)).tolist()
        inner = self._inner(top, rows), self._inner(left, columns)
        y, x = (
            drawn + span.start for drawn, span in zip(_draw(self.chance[inner], _PIXELS, random), inner, strict=True)
        )
        weight = 1 / self.chance[y, x]

        values, measured = candidates_of_pixels(offers, np.zeros((rows, columns), np.float32), y, x)
        # Offering each cell's own number as its change shows which cell's change each candidate takes; 0 is none.
        numbers = (np.arange(rows)[:, None] - top) * CROP_CELLS + np.arange(columns) - left + 1
        movers = np.rint(candidates_of_pixels(offers, numbers.astype(np.float32), y, x)[0] - values)
        around = np.pad(self._label, 1)
        return {
            "features": _square(features, top, left),
            "cues": _square(cues, top, left),
            "xy": ((np.stack([x, y], axis=1) + 0.5) / self._cell - [left, top]).astype(np.float32),
            "candidates": values.astype(np.float16),
            "measured": measured.astype(bool),
            "movers": movers.astype(np.int16),
            "labels": np.stack([around[y + j, x + i] for j in range(3) for i in range(3)]).astype(np.float16),
            "is_scored": self._is_scored[y, x],
            "weight": (weight / weight.sum()).astype(np.float32),
            "hold_wrong": np.array(np.average(self._hold_wrong[y, x], weights=weight), np.float32),
            "hold_square_error": np.array(self._hold_square_error, np.float32),
        }

    def _inner(self, start: int, cells: int) -> slice:
        """The pixels of a crop whose candidates all come from its own cells."""
        stop = start + CROP_CELLS
        return slice((start + REACH * (start > 0)) * self._cell, (stop - REACH * (stop < cells)) * self._cell)


def stacked(examples: Iterable[Examples]) -> Examples:
    parts = list(examples)
    return {name: np.stack([part[name] for part in parts]) for name in parts[0]} if parts else {}


def _draw(chance: np.ndarray, count: int, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """The rows and columns of evenly spread draws."""
    running = chance.cumsum()
    shares = (np.arange(count) + random.random(count)) / count
    return np.unravel_index(running.searchsorted(shares * running[-1], "right"), chance.shape)


def _square(planes: np.ndarray, top: int, left: int) -> np.ndarray:
    square = np.zeros((len(planes), CROP_CELLS, CROP_CELLS), np.float16)
    part = planes[:, top : top + CROP_CELLS, left : left + CROP_CELLS]
    square[:, : part.shape[1], : part.shape[2]] = part
    return square
