"""The GPU back end: a model file's network in torch, in float16, replayed as a CUDA graph."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from trackdepth.models.file import ModelFile
from trackdepth.networks.cuda_graphs import record_graph
from trackdepth.networks.saving import load_network

REMEMBERED_SHAPES = 8

# torch records one graph at a time, and each runner's buffers serve one call at a time.
_gpu_lock = threading.Lock()


def is_available() -> bool:
    return torch.cuda.is_available()


class TorchRunner:
    """Runs a model in torch. Input shapes that come a second time get a CUDA graph of their own."""

    def __init__(self, model: ModelFile, device: str = "cuda") -> None:
        self.device = device
        self._network = load_network(model).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._replays: OrderedDict[tuple[tuple[int, ...], ...], _Replay | None] = OrderedDict()

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        shapes = tuple(array.shape for array in inputs)
        with _gpu_lock, torch.no_grad():
            if self.device == "cuda" and shapes in self._replays:
                replay = self._replays[shapes] = self._replays.pop(shapes) or _Replay(self._forward, inputs)
                return replay(inputs)
            self._replays[shapes] = None
            if len(self._replays) > REMEMBERED_SHAPES:
                self._replays.popitem(last=False)
            return [output.cpu().numpy() for output in self._forward([_to(self.device, array) for array in inputs])]

    def _forward(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        # Only convolutions run in float16: it would round depth to 2 mm at 2 m.
        with torch.autocast("cuda", torch.float16, enabled=self.device == "cuda", cache_enabled=False):
            outputs = self._network(*inputs)
        return [output.float().contiguous() for output in ([outputs] if isinstance(outputs, Tensor) else outputs)]


class _Replay:
    """One shape's CUDA graph, with page-locked host buffers on either side of it."""

    def __init__(self, forward: Callable[[Sequence[Tensor]], list[Tensor]], inputs: Sequence[np.ndarray]) -> None:
        self._device_inputs = [_to("cuda", array) for array in inputs]
        self._host_inputs = [_page_locked_like(tensor) for tensor in self._device_inputs]
        self._host_outputs = [_page_locked_like(tensor) for tensor in forward(self._device_inputs)]
        self._replay = record_graph(lambda: forward(self._device_inputs))

    def __call__(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        for array, on_host, on_device in zip(inputs, self._host_inputs, self._device_inputs, strict=True):
            np.copyto(on_host.numpy(), array)
            on_device.copy_(on_host, non_blocking=True)
        for on_host, on_device in zip(self._host_outputs, self._replay(), strict=True):
            on_host.copy_(on_device, non_blocking=True)
        torch.cuda.current_stream().synchronize()
        return [on_host.numpy().copy() for on_host in self._host_outputs]


def _to(device: str, array: np.ndarray) -> Tensor:
    return torch.from_numpy(array.copy(order="C")).to(device)


def _page_locked_like(tensor: Tensor) -> Tensor:
    return torch.empty(tensor.shape, dtype=tensor.dtype, pin_memory=True)
