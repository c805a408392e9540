"""Training the network that carries arms' depth on from its last measurement."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from trackdepth.body.arms import ARCHITECTURE
from trackdepth.errors import TrackdepthError
from trackdepth.networks.network import Network
from trackdepth.training.arm_examples import arm_examples
from trackdepth.training.task import Examples, Task, Tensors

_RATE_COUNTS_FOR_S = 0.02  # about as far ahead as a display is
_SMALL_ERROR_M = 0.03


class ArmDepthTask(Task):
    architecture = examples_name = ARCHITECTURE
    batch_size = 512
    learning_rate = 3e-3
    bfloat16 = False

    def synthetic_examples(self, seed: int) -> Examples:
        return arm_examples(seed)

    def recorded_examples(self, path: Path) -> Examples:
        raise TrackdepthError(
            f"{self.name} learns from true joints, which {path} lacks. Leave it out, and use --scenes."
        )

    def draw_batch(self, examples: Tensors, size: int) -> Tensors:
        chosen = torch.randint(len(examples["targets"]), (size,), device=examples["targets"].device)
        return {name: tensor[chosen] for name, tensor in examples.items()}

    def loss(self, network: Network, batch: Tensors) -> Tensor:
        losses = smooth_l1_loss(
            network(batch["features"].float()), batch["targets"], reduction="none", beta=_SMALL_ERROR_M
        )
        return losses[:, :2].mean() + _RATE_COUNTS_FOR_S * losses[:, 2:].mean()

    def validate(self, network: Network, examples: Tensors) -> dict[str, float]:
        changes_m = examples["targets"][:, 1]
        errors_m = network(examples["features"].float())[:, 1] - changes_m
        return {"wrist_mm": 1000 * errors_m.abs().mean().item(), "held_wrist_mm": 1000 * changes_m.abs().mean().item()}
