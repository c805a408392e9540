"""How the paper's variant is trained: from a keyframe straight to one of the frames after it."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from trackdepth.networks.network import Network
from trackdepth.training.task import Examples, Tensors
from trackdepth_vos.history import Stretch
from trackdepth_vos.networks.autodepthnet import MaskAutoDepthNet
from trackdepth_vos.tracks import PAPER, whole_frame
from trackdepth_vos.training.mask_task import MAX_VALIDATION_RUNS, RUN_FRAMES, MaskTask, coins, jaccard, jaccard_loss
from trackdepth_vos.windows import Layer, Window, box_of

SIDE = 128  # of the square cut round the object
ZOOMS_OUT = (1.0, 2.2)  # of frames that are no larger than the network sees them


class PaperTask(MaskTask):
    architecture = examples_name = PAPER
    batch_size = 4
    learning_rate = 1.6e-3
    weight_decay = 0.3  # with no normalisation layers, this keeps training from diverging
    fine_tuning_rate_factor = 0.05

    def example(self, run: Stretch, insides: list[np.ndarray], random: np.random.Generator) -> Examples:
        left, top, right, bottom = box_of(insides[0])
        scale = max(whole_frame(run.pictures[0].size).scale, random.uniform(*ZOOMS_OUT))
        x, y = (random.triangular(low, (low + high) / 2, high) for low, high in ((left, right), (top, bottom)))
        window = Window(x - scale * SIDE / 2, y - scale * SIDE / 2, scale, SIDE, SIDE)
        return {
            "color": np.array([picture.level_for(window).crop(window) for picture in run.pictures]),
            "masks": np.array([Layer.of_mask(inside, window).image for inside in insides]),
        }

    def draw_batch(self, examples: Tensors, size: int) -> Tensors:
        color, masks = examples["color"], examples["masks"]
        runs = torch.randint(len(masks), (size, 1), device=masks.device)
        ages = torch.randint(1, RUN_FRAMES, (size, 1), device=masks.device)
        then = (torch.rand(size, 1, device=masks.device) * (RUN_FRAMES - ages)).long()
        frames = torch.cat([then, then + ages], dim=1)
        pairs = torch.cat([color[runs, frames], masks[runs, frames][..., None]], dim=4)
        for axis in (2, 3):
            pairs = torch.where(coins(size, pairs), pairs.flip(axis), pairs)
        color = torch.where(coins(size, pairs), pairs[..., :3].flip(4), pairs[..., :3])
        return {"color": color, "masks": pairs[..., 3]}

    def loss(self, network: Network, batch: Tensors) -> Tensor:
        return jaccard_loss(_logits(network, batch, 1), batch["masks"][:, 1:] / 255)

    def validate(self, network: Network, examples: Tensors) -> dict[str, float]:
        runs = {name: values[:MAX_VALIDATION_RUNS] for name, values in examples.items()}
        masks, ages = runs["masks"][:, :, None] / 255, range(1, RUN_FRAMES)
        return {
            "J": float(np.mean([jaccard(_logits(network, runs, age).sigmoid(), masks[:, age]) for age in ages])),
            "J of hold": float(np.mean([jaccard(masks[:, 0], masks[:, age]) for age in ages])),
        }


def _logits(network: Network, runs: Tensors, frame: int) -> Tensor:
    assert isinstance(network, MaskAutoDepthNet)
    return network.logits(runs["masks"][:, :1] / 255, runs["color"][:, 0], runs["color"][:, frame])
