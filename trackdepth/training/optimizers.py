"""The optimisers, in forms that a CUDA graph can hold: the learning rate is a tensor that the trainer refills."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from trackdepth.training.task import Task

MIN_MUON_WIDTH = 8  # thinner weights (biases, depthwise filters, a head) are left to AdamW
MUON_MOMENTUM = 0.95
ADAM_BETAS = (0.9, 0.99)
ADAM_UPDATE_RMS = 0.2  # Muon's updates are scaled to this, so that one learning rate serves both optimisers
NEWTON_SCHULZ_STEPS = 5
NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.7750, 2.0315)


def build_optimizers(task: Task, network: nn.Module, learning_rate: Tensor) -> list[Optimizer]:
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    matrices = [p for p in trained if task.optimizer == "muon" and _is_wide_matrix(p)]
    others = [p for p in trained if not any(p is matrix for matrix in matrices)]
    optimizers: list[Optimizer] = []
    if others:
        on_gpu, decay = learning_rate.is_cuda, 0.0 if matrices else task.weight_decay
        optimizers.append(AdamW(others, learning_rate, ADAM_BETAS, weight_decay=decay, fused=on_gpu, capturable=on_gpu))
    if matrices:
        optimizers.append(Muon(matrices, {"lr": learning_rate, "weight_decay": task.weight_decay}))
    return optimizers


class Muon(Optimizer):
    """Nesterov momentum with each layer's update orthogonalised (Jordan et al., 2024).

    torch's own takes no convolutions, and cannot be recorded in a graph.
    """

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        alike = defaultdict(list)  # layers of one shape are orthogonalised together
        for weight in group["params"]:
            if weight.grad is not None:
                alike[weight.shape].append(weight)
        for weights in alike.values():
            gradients = torch.stack([weight.grad for weight in weights]).flatten(2)
            state = self.state[weights[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            momentum = state["momentum"].lerp_(gradients, 1 - MUON_MOMENTUM)
            directions = orthogonalize(gradients.lerp(momentum, MUON_MOMENTUM))
            updates = directions * (group["lr"] * ADAM_UPDATE_RMS * max(directions.shape[1:]) ** 0.5)
            kept = 1 - group["lr"] * group["weight_decay"]
            for weight, update in zip(weights, updates, strict=True):
                weight.mul_(kept).sub_(update.reshape(weight.shape))


def orthogonalize(matrices: Tensor) -> Tensor:
    """The BxMxN matrices with the same singular vectors, and every singular value near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalize(matrices.mT).mT
    a, b, c = NEWTON_SCHULZ_COEFFICIENTS
    x = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12)
    x = x.bfloat16() if x.is_cuda else x
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.float()


def _is_wide_matrix(weight: Tensor) -> bool:
    return weight.ndim > 1 and min(weight.shape[:2]) >= MIN_MUON_WIDTH
