"""What the trainer needs to know about one model, and the table that finds that by the model's name."""

from __future__ import annotations

from abc import ABC, abstractmethod
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal

import numpy as np
from torch import Tensor

from trackdepth.errors import TrackdepthError
from trackdepth.networks.network import Network
from trackdepth.superres import SCALES

ENTRY_POINT_GROUP = "trackdepth.tasks"
TASKS = {
    "fast": "trackdepth.training.fast_task:FastTask",
    "arm-depth": "trackdepth.training.arm_task:ArmDepthTask",
    "autodepthnet": "trackdepth.training.autodepthnet_task:AutoDepthNetTask",
    "autodepthnet-separable": "trackdepth.training.autodepthnet_task:AutoDepthNetTask",
    **{f"dfn-x{scale}": "trackdepth.training.dfn_task:DFNTask" for scale in SCALES},
    **{f"dfn-paper-x{scale}": "trackdepth.training.dfn_task:PaperDFNTask" for scale in SCALES},
    **{f"dfn-realtime-x{scale}": "trackdepth.training.realtime_dfn_task:RealtimeDFNTask" for scale in SCALES},
}

# Named arrays whose first axis counts examples. Their other axes are the same for every scene and recording.
Examples = dict[str, np.ndarray]
Tensors = dict[str, Tensor]


class Task(ABC):
    """One model's network, examples, loss and validation. A class may serve several names."""

    architecture: str
    examples_name: str  # tasks with the same name here share cached examples
    batch_size = 16
    optimizer: Literal["adamw", "muon"] = "adamw"
    learning_rate = 1e-3
    fine_tuning_rate_factor = 0.3
    weight_decay = 0.0  # with Muon, only on the layers that it takes
    max_gradient_norm = 1.0
    bfloat16 = True  # whether `loss` runs under autocast on a GPU

    def __init__(self, name: str) -> None:
        self.name = name

    def network_options(self) -> dict[str, Any]:
        """The constructor arguments of a new network for this name."""
        return {}

    @abstractmethod
    def synthetic_examples(self, seed: int) -> Examples:
        """The examples of one synthetic scene. Runs in a worker process."""

    @abstractmethod
    def recorded_examples(self, path: Path) -> Examples:
        """The examples of one of the user's recordings or folders. Runs in a worker process."""

    @abstractmethod
    def draw_batch(self, examples: Tensors, size: int) -> Tensors:
        """Choose and augment `size` examples on their own device, with torch's global random numbers.

        This and `loss` are recorded in a CUDA graph. So shapes are fixed, no value is read back to Python, no tensor
        is made from Python data, and Python's and NumPy's random numbers are not used.
        """

    @abstractmethod
    def loss(self, network: Network, batch: Tensors) -> Tensor:
        """The number to minimise."""

    @abstractmethod
    def validate(self, network: Network, examples: Tensors) -> dict[str, float]:
        """Named figures on held-out examples. Runs without gradients."""


def known_tasks() -> dict[str, str]:
    """Where each trainable model's task is: the built-in ones, and those that installed packages add."""
    return {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)} | TASKS


def find_task(name: str) -> Task:
    known = known_tasks()
    if name not in known:
        raise TrackdepthError(f"There is no way to train {name!r}; the trainable models are {', '.join(known)}.")
    return resolve_name(known[name])(name)
