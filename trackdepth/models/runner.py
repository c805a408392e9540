"""Running a model file: NumPy arrays in, NumPy arrays out."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from trackdepth.models.devices import checked_threads, choose_device
from trackdepth.models.file import ModelFile
from trackdepth.models.session import open_session

# A smaller network takes about a millisecond on the CPU, too little to repay a trip to the GPU and loading torch.
GPU_WORTHY_PARAMETERS = 100_000


class Runner(Protocol):
    """A loaded model. It takes the arguments of its network's `forward`, and returns new arrays, one per output."""

    device: str

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]: ...


class CpuRunner:
    """Runs a model in onnxruntime."""

    device = "cpu"

    def __init__(self, model: ModelFile, threads: int | None = None) -> None:
        self._session = open_session(model.content, threads=threads)
        self._input_names = [argument.name for argument in self._session.get_inputs()]
        self._output_names = [output.name for output in self._session.get_outputs()]

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        return self._session.run(self._output_names, dict(zip(self._input_names, inputs, strict=True)))


def load_runner(model: ModelFile, *, device: str = "auto", threads: int | None = None) -> Runner:
    """Load a model onto a device. `threads` limits the CPU threads of one call; the default is one per core."""
    checked_threads(threads)
    if choose_device(device, gpu_is_faster=model.header.parameters >= GPU_WORTHY_PARAMETERS) == "cpu":
        return CpuRunner(model, threads)
    from trackdepth.networks.gpu import TorchRunner

    return TorchRunner(model)
