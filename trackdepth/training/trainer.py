"""The training loop, for any task: a seeded run with a budget, which can stop and resume."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from trackdepth.errors import TrackdepthError
from trackdepth.networks.cuda_graphs import record_graph
from trackdepth.networks.network import Network
from trackdepth.training.archive import read_archive, write_archive
from trackdepth.training.optimizers import build_optimizers
from trackdepth.training.processes import agree_on, average_across_processes, process_count, process_rank
from trackdepth.training.task import Task, Tensors

WARM_UP_SHARE = 0.03  # of the budget, over which the learning rate rises
COOL_DOWN_SHARE = 0.6  # of the budget, over which it falls to 0
STEPS_BEFORE_GRAPH = 3


@dataclass(frozen=True)
class Budget:
    """Training ends when either is spent. Only a budget in steps gives the same weights twice."""

    steps: int | None = None
    minutes: float | None = None

    def __post_init__(self) -> None:
        given = {name: value for name, value in vars(self).items() if value is not None}
        if not given or not all(0 < value < math.inf for value in given.values()):
            raise TrackdepthError(f"The budget is {given or 'empty'}; give steps or minutes, above 0.")

    def share_spent(self, steps: int, seconds: float) -> float:
        return max(steps / self.steps if self.steps else 0, seconds / (60 * self.minutes) if self.minutes else 0)


def learning_rate_factor(share_spent: float) -> float:
    return min(0.01 + share_spent / WARM_UP_SHARE, 1.0, (1 - share_spent) / COOL_DOWN_SHARE)


class Trainer:
    """Trains a network in place, on the device that holds the examples."""

    def __init__(self, task: Task, network: Network, examples: Tensors, *, seed: int = 0) -> None:
        self._device = next(iter(examples.values())).device.type
        self._task, self._examples, self._seed = task, examples, seed
        self.network = network.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.steps = 0
        self.seconds = 0.0
        self._learning_rate = torch.zeros((), device=self._device)
        self._optimizers = build_optimizers(task, network, self._learning_rate)

    def run(self, budget: Budget) -> Iterator[float]:
        """Take steps until the budget is spent, and yield the loss of each."""
        step: Callable[[], Tensor] = self._step
        first_step, started = self.steps, time.perf_counter() - self.seconds
        while (spent := budget.share_spent(self.steps, self.seconds)) < 1:
            if self.steps == first_step + STEPS_BEFORE_GRAPH and self._device == "cuda" and process_count() == 1:
                step = record_graph(self._step)
            # Seeding each step lets a resumed run draw the batches that an unbroken one would.
            seeds = np.random.SeedSequence([self._seed, process_rank(), self.steps])
            torch.manual_seed(seeds.generate_state(1).item())
            self._learning_rate.fill_(self._task.learning_rate * learning_rate_factor(spent))
            try:
                loss = step().item()
            except torch.OutOfMemoryError as error:
                raise TrackdepthError(
                    f"A batch of {self._task.batch_size} does not fit in the GPU's memory. Lower --batch-size."
                ) from error
            self.steps += 1
            self.seconds = agree_on(time.perf_counter() - started, self._device)
            yield loss

    def validate(self, examples: Tensors) -> dict[str, float]:
        with torch.no_grad():
            return self._task.validate(self.network.eval(), examples)

    def save_checkpoint(self, path: Path) -> None:
        tensors = {f"network/{name}": weight for name, weight in self.network.state_dict().items()}
        for number, optimizer in enumerate(self._optimizers):
            for index, state in optimizer.state_dict()["state"].items():
                tensors |= {f"optimizer/{number}/{index}/{name}": value for name, value in state.items()}
        notes = {"run": self._identity(), "steps": self.steps, "seconds": self.seconds}
        write_archive(path, {name: tensor.cpu().numpy() for name, tensor in tensors.items()}, notes)

    def load_checkpoint(self, path: Path) -> None:
        arrays, notes = read_archive(path)
        if notes.get("run") != self._identity():
            raise TrackdepthError(
                f"{path} is a checkpoint of {notes.get('run')}, and this run is {self._identity()}. "
                "Resume with the command that began it."
            )
        self.network.load_state_dict(
            {name: torch.tensor(arrays[f"network/{name}"]) for name in self.network.state_dict()}
        )
        for name, array in arrays.items():
            if name.startswith("optimizer/"):
                _, number, index, key = name.split("/")
                optimizer = self._optimizers[int(number)]
                weight = optimizer.param_groups[0]["params"][int(index)]
                value = torch.tensor(array, device=self._device)
                # A fused optimiser needs its state laid out in memory as the weight is.
                optimizer.state[weight][key] = (
                    torch.empty_like(weight).copy_(value) if value.shape == weight.shape else value
                )
        self.steps, self.seconds = notes["steps"], notes["seconds"]

    def _identity(self) -> str:
        return f"{self._task.name} with options {self.network.options} and seed {self._seed}"

    def _step(self) -> Tensor:
        self.network.train().zero_grad()
        batch = self._task.draw_batch(self._examples, self._task.batch_size)
        in_bfloat16 = self._task.bfloat16 and self._device == "cuda" and torch.cuda.is_bf16_supported()
        with torch.autocast("cuda", torch.bfloat16, enabled=in_bfloat16, cache_enabled=False):
            loss = self._task.loss(self.network, batch)
        loss.backward()
        gradients = [weight.grad for weight in self.network.parameters() if weight.grad is not None]
        average_across_processes(gradients)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), self._task.max_gradient_norm)
        for gradient in gradients:
            gradient.nan_to_num_(0.0)  # one bad batch must not end a long run
        for optimizer in self._optimizers:
            optimizer.step()
        return loss.detach()
