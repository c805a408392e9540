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
from trackdepth.superres.layout import PATCH_SIDE
from trackdepth.superres.sharpener import MIN_STEP_SHARE
from trackdepth.training.depth_sheets import log_uniform, smooth_noise
from trackdepth.training.dfn_task import Sheets, SheetTask
from trackdepth.training.task import Examples, Tensors

CHANNELS = {2: 16, 4: 32, 8: 32, 16: 48}
_SAMPLINGS_PER_SHEET = 3
_EDGES_PER_SAMPLING = 500
_GENTLE_CELLS_PER_SAMPLING = 60  # slopes and noise, which reach the network when no step is too small for it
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

    def examples_from(self, sheets: Sheets, rng: Generator) -> Examples:
        parts = []
        for surface, objects in sheets:
            for _ in range(_SAMPLINGS_PER_SHEET):
                placed = np.rot90(objects, rng.integers(4))
                truth = _LEVEL_METRES / np.maximum(surface * rng.uniform(0.3, 0.9), placed).clip(min=1)
                if self.scale <= 4 and rng.random() < 0.5:
                    truth = truth[::2, ::2]  # things are fewer pixels wide on a depth camera than in a sheet
                parts.append(self._cut_cells(rng, truth))
        patches, answers = map(np.concatenate, zip(*parts, strict=True))
        return {"patches": patches.astype(np.float16), "answers": answers.astype(np.float16)}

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

    def _cut_cells(self, rng: Generator, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scale, padded = self.scale, cells.pad(_sense(rng, truth, self.scale))
        found = []
        for min_step_share, most in ((MIN_STEP_SHARE, _EDGES_PER_SAMPLING), (0.0, _GENTLE_CELLS_PER_SAMPLING)):
            uneven, _ = cells.find_cells(padded, min_step_share)
            found.append(uneven[rng.choice(len(uneven), min(most, len(uneven)), replace=False)])
        chosen = np.concatenate(found)
        across = len(truth) // scale + 1
        blocks = np.pad(truth, scale // 2, mode="edge").reshape(across, scale, across, scale)
        rows, columns = (chosen - (cells.PADDING_PX - 1)).T
        middles, half_spans = (values[:, None, None] for values in cells.cell_ranges(padded, chosen))
        answers = ((blocks[rows, :, columns] - middles) / half_spans).clip(-1, 1)
        return cells.gather_patches(padded, chosen).T.reshape(-1, PATCH_SIDE, PATCH_SIDE), answers


def _sense(rng: Generator, truth: np.ndarray, scale: int) -> np.ndarray:
    """One pixel of each block, mostly from its middle, with noise that grows with distance, and holes."""
    row, column = rng.integers(scale, size=2) if rng.random() < 0.15 else scale // 2 - rng.integers(2, size=2)
    depth = truth[row::scale, column::scale]
    side = len(depth)
    noise = rng.standard_normal(depth.shape, np.float32) * log_uniform(rng, 1e-4, 4e-3)
    depth = depth * (1 + noise * depth.clip(max=5))
    if rng.random() < 0.6:
        is_edge = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 2 * MIN_STEP_SHARE * depth
        patchiness = smooth_noise(rng, side, log_uniform(rng, 1, 10))
        depth[patchiness > np.where(is_edge, rng.uniform(0, 2), rng.uniform(1.5, 3))] = 0
    return depth


def _in_all_orientations(squares: Tensor) -> Tensor:
    parts = squares.tensor_split(8)
    return torch.cat([(part.mT if index < 4 else part).rot90(index % 4, (1, 2)) for index, part in enumerate(parts)])
