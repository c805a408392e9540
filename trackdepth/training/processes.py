"""Data-parallel training under torchrun: each process draws its own batches, and they average their gradients."""

import atexit
import os
from collections.abc import Sequence
from importlib import import_module

import torch
from torch import Tensor, distributed


def join_processes(device: str) -> None:
    """Join the other processes that torchrun started, if it started this one, and take this one's GPU.

    They stay joined until Python exits, since a group that is made again reads the last one's addresses.
    """
    if not distributed.is_available() or not distributed.is_torchelastic_launched() or distributed.is_initialized():
        return
    # Imported later, as optimizers do, this module keeps the group alive, and the group's threads can abort the exit.
    import_module("torch.distributed.nn")
    if device == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl" if device == "cuda" and distributed.is_nccl_available() else "gloo")
    atexit.register(lambda: distributed.is_initialized() and distributed.destroy_process_group())


def wait_for_processes() -> None:
    if process_count() > 1:
        distributed.barrier()


def process_count() -> int:
    return distributed.get_world_size() if distributed.is_available() and distributed.is_initialized() else 1


def process_rank() -> int:
    return distributed.get_rank() if process_count() > 1 else 0


def average_across_processes(tensors: Sequence[Tensor]) -> None:
    """Replace each tensor with its mean over the processes, in one exchange."""
    if process_count() == 1:
        return
    flat = torch.cat([tensor.flatten() for tensor in tensors])
    distributed.all_reduce(flat)
    for tensor, total in zip(tensors, flat.split([tensor.numel() for tensor in tensors]), strict=True):
        tensor.copy_(total.view(tensor.shape) / process_count())


def agree_on(value: float, device: str) -> float:
    """The first process's value, so that all of them take the same decision."""
    if process_count() == 1:
        return value
    shared = torch.tensor(value, dtype=torch.float64, device=device)
    distributed.broadcast(shared, src=0)
    return shared.item()
