"""Training the real-time DFN on the edge cells of depth that was sampled as a sensor samples it."""

from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from trackdepth.networks.network import Network
from trackdepth.superres import cells
from trackdepth.superres.holes import fill_from_nearest
from trackdepth.superres.layout import PATCH_SIDE
from trackdepth.superres.sharpener import MIN_STEP_SHARE
from trackdepth.synthetic import SyntheticSource
from trackdepth.training.depth_sheets import log_uniform, smooth_noise
from trackdepth.training.dfn_task import Sheets, SheetTask
from trackdepth.training.task import Examples, Tensors

CHANNELS = {2: 16, 4: 32, 8: 32, 16: 48}
_ROOM_SIZE = (640, 480)
_SAMPLINGS_PER_SHEET = 3
_EDGES_PER_SAMPLING = 400
_GENTLE_CELLS_PER_SAMPLING = 30  # slopes and noise, which reach the network when no step is too small for it
_LEVEL_METRES = 150.0  # depth is this over disparity


class RealtimeDFNTask(SheetTask):
    architecture = "dfn-realtime"
    batch_size = 1024
    learning_rate = 1e-2

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.examples_name = name

    def network_options(self) -> dict[str, Any]:
        return {"scale": self.scale, "channels": CHANNELS[self.scale]}

    def synthetic_examples(self, seed: int) -> Examples:
        """Sheets give many outlines, and a rendered room gives people, floors and the faults of each kind of sensor."""
        rng, source = np.random.default_rng(seed), SyntheticSource(seed, "varied", size=_ROOM_SIZE)
        measured, clean = source.measure_at(0.0).depth, source.truth_at(0.0).depth
        parts = [super().synthetic_examples(seed)]
        for _ in range(_SAMPLINGS_PER_SHEET * self.scale // 2):
            parts.append(self._cut_cells(rng, _sample(rng, measured, self.scale), fill_from_nearest(measured)))
            parts.append(self._cut_cells(rng, _sense(rng, clean, self.scale), clean))
        return _joined(parts)

    def examples_from(self, sheets: Sheets, rng: Generator) -> Examples:
        parts = []
        for surface, objects in sheets:
            for _ in range(_SAMPLINGS_PER_SHEET):
                placed = np.rot90(objects, int(rng.integers(4)))
                truth = _LEVEL_METRES / np.maximum(surface * rng.uniform(0.3, 0.9), placed).clip(min=1)
                if self.scale <= 4 and rng.random() < 0.5:
                    truth = truth[::2, ::2]  # things are fewer pixels wide on a depth camera than in a sheet
                parts.append(self._cut_cells(rng, _sense(rng, truth, self.scale), truth))
        return _joined(parts)

    def draw_batch(self, examples: Tensors, size: int) -> Tensors:
        """An eighth of the batch in each of a square's eight orientations."""
        chosen = torch.randint(len(examples["patches"]), (size,), device=examples["patches"].device)
        return {name: _in_all_orientations(squares[chosen].float()) for name, squares in examples.items()}

    def loss(self, network: Network, batch: Tensors) -> Tensor:
        return functional.l1_loss(self._answer(network, batch["patches"]), batch["answers"])

    def validate(self, network: Network, examples: Tensors) -> dict[str, float]:
        """Mean absolute difference within the cells, in halves of each one's step."""
        patches, answers = (examples[name][:100_000].float() for name in ("patches", "answers"))
        own = slice(cells.PADDING_PX - 1, cells.PADDING_PX + 1)
        nearest = functional.interpolate(patches[:, None, own, own], self.scale)[:, 0]
        guesses = {"mad": self._answer(network, patches), "nearest_mad": nearest}
        return {name: functional.l1_loss(guess, answers).item() for name, guess in guesses.items()}

    def _answer(self, network: Network, patches: Tensor) -> Tensor:
        side_by_side = network(patches.reshape(1, 1, -1, PATCH_SIDE**2).permute(0, 3, 1, 2))
        return side_by_side.reshape(self.scale, -1, self.scale).transpose(0, 1)

    def _cut_cells(self, rng: Generator, coarse: np.ndarray, truth: np.ndarray) -> Examples:
        scale, padded = self.scale, cells.pad(coarse)
        found = []
        for min_step_share, most in ((MIN_STEP_SHARE, _EDGES_PER_SAMPLING), (0.0, _GENTLE_CELLS_PER_SAMPLING)):
            uneven, _ = cells.find_cells(padded, min_step_share)
            found.append(uneven[rng.choice(len(uneven), min(most, len(uneven)), replace=False)])
        chosen = np.concatenate(found)
        blocks = np.pad(truth, scale // 2, mode="edge").reshape(len(coarse) + 1, scale, -1, scale)
        rows, columns = (chosen - (cells.PADDING_PX - 1)).T
        middles, half_spans = (values[:, None, None] for values in cells.cell_ranges(padded, chosen))
        answers = ((blocks[rows, :, columns] - middles) / half_spans).clip(-1, 1)
        patches = cells.gather_patches(padded, chosen).T.reshape(-1, PATCH_SIDE, PATCH_SIDE)
        return {"patches": patches.astype(np.float16), "answers": answers.astype(np.float16)}


def _sample(rng: Generator, depth: np.ndarray, scale: int) -> np.ndarray:
    """One pixel of each block, mostly from its middle."""
    row, column = rng.integers(scale, size=2) if rng.random() < 0.25 else scale // 2 - rng.integers(2, size=2)
    return depth[row::scale, column::scale].copy()


def _sense(rng: Generator, truth: np.ndarray, scale: int) -> np.ndarray:
    """Samples with noise that grows with distance, often with holes, and at times with edges as soft as a network's."""
    depth = _sample(rng, truth, scale)
    if rng.random() < 0.12:
        return cv2.GaussianBlur(depth, (5, 5), rng.uniform(0.3, 1.0))
    depth *= 1 + rng.standard_normal(depth.shape, np.float32) * log_uniform(rng, 1e-4, 2e-3) * depth.clip(max=5)
    if rng.random() < 0.6:
        is_edge = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 2 * MIN_STEP_SHARE * depth
        patchiness = smooth_noise(rng, max(depth.shape), log_uniform(rng, 1, 10))[: depth.shape[0], : depth.shape[1]]
        depth[patchiness > np.where(is_edge, rng.uniform(0, 2), rng.uniform(1.5, 3))] = 0
    return depth


def _joined(parts: list[Examples]) -> Examples:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _in_all_orientations(squares: Tensor) -> Tensor:
    parts = squares.tensor_split(8)
    return torch.cat([(part.mT if index < 4 else part).rot90(index % 4, (1, 2)) for index, part in enumerate(parts)])
