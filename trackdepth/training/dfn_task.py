"""Training DFN to undo an averaging shrink. Scenes are laid together from sheets anew for every batch."""

import zlib
from abc import abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from trackdepth.networks.dfn import PAPER
from trackdepth.networks.network import Network
from trackdepth.training.depth_sheets import SHEET_SIDE_PX, object_sheet, surface_sheet
from trackdepth.training.recorded_sheets import recorded_sheets
from trackdepth.training.task import Examples, Task, Tensors

SIZES: dict[int, dict[str, Any]] = {
    2: {"stages": 3, "channels": 64, "hidden": 64, "median": True},
    4: {"stages": 3, "channels": 96, "hidden": 192, "median": True},
    8: {"stages": 3, "channels": 96, "hidden": 192, "median": True},
    16: {"stages": 3, "channels": 96, "hidden": 192, "median": True},
}
_INPUT_SIDES_PX = {2: 64, 4: 48, 8: 40, 16: 32}
_SHEETS_PER_SCENE = 8
_STEPS_PER_LEVEL = 64  # sheets are stored as int16
_GRADIENT_GAIN = 2048.0  # keeps gradients above float16's smallest numbers
_MOST_VALIDATED = 10

Sheets = Iterable[tuple[np.ndarray, np.ndarray]]


class SheetTask(Task):
    """A task whose examples are made from pairs of sheets. Its name ends in its scale, as in dfn-x4."""

    optimizer: Literal["adamw", "muon"] = "muon"
    bfloat16 = False

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.scale = int(name.rpartition("-x")[2])

    @abstractmethod
    def examples_from(self, sheets: Sheets, rng: Generator) -> Examples: ...

    def synthetic_examples(self, seed: int) -> Examples:
        rng = np.random.default_rng(seed)
        return self.examples_from(((surface_sheet(rng), object_sheet(rng)) for _ in range(_SHEETS_PER_SCENE)), rng)

    def recorded_examples(self, path: Path) -> Examples:
        rng = np.random.default_rng(zlib.crc32(path.name.encode(errors="replace")))
        return self.examples_from(recorded_sheets(path, rng), rng)


class DFNTask(SheetTask):
    architecture = "dfn"
    examples_name = "dfn-sheets"
    batch_size = 32
    learning_rate = 2.5e-3
    weight_decay = 0.02

    def network_options(self) -> dict[str, Any]:
        return {"scale": self.scale} | SIZES[self.scale]

    def input_side(self) -> int:
        return _INPUT_SIDES_PX[self.scale]

    def examples_from(self, sheets: Sheets, rng: Generator) -> Examples:
        stored = np.stack([np.rint(np.clip(pair, 0, 500) * _STEPS_PER_LEVEL).astype(np.int16) for pair in sheets])
        return {"surfaces": stored[:, 0], "objects": stored[:, 1]}

    def draw_batch(self, examples: Tensors, size: int) -> Tensors:
        truth = _draw_scenes(examples, size, self.input_side() * self.scale)
        coarse = shrink(truth, self.scale)
        # Some users' maps were shrunk by plain averaging, stored as whole numbers, or are a little noisy.
        coarse = torch.where(_sometimes(truth, 0.05), functional.avg_pool2d(truth, self.scale), coarse)
        coarse = coarse + _sometimes(truth, 0.03) * _uniform(truth, 0, 1) * torch.randn_like(coarse)
        return {"coarse": torch.where(_sometimes(truth, 0.05), coarse.round(), coarse), "truth": truth}

    def loss(self, network: Network, batch: Tensors) -> Tensor:
        with _reduced_precision(batch["coarse"].device):
            enlarged = network(batch["coarse"])
        loss = functional.l1_loss(enlarged, batch["truth"])
        loss.register_hook(lambda gradient: gradient * _GRADIENT_GAIN)
        return loss

    def validate(self, network: Network, examples: Tensors) -> dict[str, float]:
        """Mean absolute difference in levels, on whole sheets of surface."""
        surfaces, errors = examples["surfaces"], []
        for sheet in surfaces[:: -(-len(surfaces) // _MOST_VALIDATED)]:
            truth = (sheet[None, None] / _STEPS_PER_LEVEL).round()
            coarse = shrink(truth, self.scale)
            bicubic = functional.interpolate(coarse, scale_factor=self.scale, mode="bicubic")
            errors.append([(guess.round() - truth).abs().mean().item() for guess in (network(coarse), bicubic)])
        return dict(zip(("mad", "bicubic_mad"), np.mean(errors, axis=0).tolist(), strict=True))


class PaperDFNTask(DFNTask):
    """The paper's network, optimiser and batches of 15x15 patches."""

    batch_size = 16
    optimizer = "adamw"
    learning_rate = 1e-4
    weight_decay = 0.0

    def network_options(self) -> dict[str, Any]:
        return {"scale": self.scale} | PAPER

    def input_side(self) -> int:
        return 15


def shrink(depth: Tensor, scale: int) -> Tensor:
    """Antialiased bicubic, as two products with the matrix that torch's own resize gives: much faster on a GPU."""
    side = depth.shape[-1]
    identity = torch.eye(side, device=depth.device)[None, None]
    matrix = functional.interpolate(identity, (side // scale, side), mode="bicubic", antialias=True)[0, 0]
    return matrix @ (depth @ matrix.T)


def _reduced_precision(device: torch.device) -> torch.autocast:
    """bfloat16 rounds a step of 100 levels to half a level, so it serves only where nothing finer is fast."""
    if device.type == "cuda":
        return torch.autocast("cuda", torch.float16, cache_enabled=False)
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.backends.cpu.get_cpu_capability() == "AVX512")


def _draw_scenes(examples: Tensors, size: int, side: int) -> Tensor:
    """size x 1 x side x side: a surface and up to two sheets of objects, most of them rounded to whole levels."""
    surfaces = _draw_crops(examples["surfaces"], size, side)
    # Part of a level moves the contours of a smooth sheet, and leaves those of a recorded 8-bit map where they are.
    scene = surfaces / _STEPS_PER_LEVEL + _uniform(surfaces, -0.49, 0.49)
    ground = scene.mean(dim=(2, 3), keepdim=True)
    for share in (0.55, 0.25):
        objects = _draw_crops(examples["objects"], size, side)
        is_object = objects > 0
        farthest = torch.where(is_object, objects, objects.amax((2, 3), keepdim=True)).amin((2, 3), keepdim=True)
        gain = _uniform(scene, -0.7, 0.4).exp() / _STEPS_PER_LEVEL
        placed = objects * gain + (ground + _uniform(scene, -15, 30) - farthest * gain)
        scene = torch.where(is_object & _sometimes(scene, share), placed.maximum(scene), scene)
    softened = size // 16  # as where holes were filled
    scene[:softened] = functional.avg_pool2d(scene[: softened + 1], 3, 1, 1, count_include_pad=False)[:softened]
    scene = torch.where(_sometimes(scene, 0.92), scene.round(), scene)
    return scene * (1 - 2 * _sometimes(scene, 0.12))  # in depth, unlike disparity, nearer is less


def _draw_crops(sheets: Tensor, size: int, side: int) -> Tensor:
    """Random crops, mirrored at the sheet's border, and flipped at random. A quarter of them are transposed."""
    device, last = sheets.device, SHEET_SIDE_PX - 1
    starts = torch.randint(-side // 8, SHEET_SIDE_PX - side + side // 8, (2, size, 1), device=device)
    lines = last - (last - (starts + torch.arange(side, device=device)).abs()).abs()
    rows, columns = torch.where(torch.rand(2, size, 1, device=device) < 0.5, lines, last - lines)
    chosen = torch.randint(len(sheets), (size, 1, 1), device=device)
    crops = sheets[chosen, rows[:, :, None], columns[:, None, :]][:, None]
    return torch.cat([crops[size // 4 :], crops[: size // 4].mT])


def _uniform(batch: Tensor, low: float, high: float) -> Tensor:
    """One number for each example."""
    return low + (high - low) * torch.rand(len(batch), 1, 1, 1, device=batch.device)


def _sometimes(batch: Tensor, share: float) -> Tensor:
    return _uniform(batch, 0, 1) < share
