"""Preparing examples from synthetic scenes and recordings, in several processes."""

from __future__ import annotations

import multiprocessing
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import torch

from trackdepth.errors import TrackdepthError
from trackdepth.training.archive import read_archive, write_archive
from trackdepth.training.task import Examples, Task, Tensors

Origin = int | Path  # a synthetic scene's seed, or a recording


def prepare_examples(
    task: Task, origins: Sequence[Origin], *, workers: int = 1, cache: Path | None = None
) -> Iterator[Examples]:
    """The examples of each origin in turn. Those of synthetic scenes are kept in the folder `cache`, if given."""
    prepare = partial(_examples_of, task, cache)
    if workers == 1 or all(_is_cached(task, cache, origin) for origin in origins):
        yield from map(prepare, origins)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=_use_one_thread)
    try:
        yield from pool.map(prepare, origins)
    finally:
        pool.shutdown(cancel_futures=True)


def gather_examples(parts: Iterable[Examples], device: str) -> Tensors:
    """Join examples on the device that trains on them. Empty if there are none."""
    try:
        moved = [{name: torch.from_numpy(array).to(device) for name, array in part.items()} for part in parts]
        names = list(moved[0]) if moved else []
        return {name: torch.cat([part.pop(name) for part in moved]) for name in names}
    except torch.OutOfMemoryError as error:
        raise TrackdepthError("The examples do not fit in the GPU's memory. Use fewer scenes or recordings.") from error


def _examples_of(task: Task, cache: Path | None, origin: Origin) -> Examples:
    if isinstance(origin, Path):
        return _contiguous(task.recorded_examples(origin))
    if cache is None:
        return _contiguous(task.synthetic_examples(origin))
    path = _cached_path(task, cache, origin)
    if path.exists():
        return read_archive(path)[0]
    examples = _contiguous(task.synthetic_examples(origin))
    write_archive(path, examples, {})
    return examples


def _contiguous(examples: Examples) -> Examples:
    return {name: np.require(array, requirements=["C", "W"]) for name, array in examples.items()}


def _is_cached(task: Task, cache: Path | None, origin: Origin) -> bool:
    return cache is not None and isinstance(origin, int) and _cached_path(task, cache, origin).exists()


def _cached_path(task: Task, cache: Path, seed: int) -> Path:
    return cache / f"{task.examples_name}-{seed}.npz"


def _use_one_thread() -> None:
    """Runs in each worker process, which has one core's share of the machine."""
    import cv2

    cv2.setNumThreads(1)
    torch.set_num_threads(1)
