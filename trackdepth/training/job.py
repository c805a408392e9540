"""One whole training job: from a model's name and some data to a model file."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import torch

from trackdepth.errors import TrackdepthError
from trackdepth.models import choose_device, read_model
from trackdepth.networks.network import Network, build_network
from trackdepth.networks.saving import load_network, save_network
from trackdepth.synthetic import training_seeds
from trackdepth.training.examples import Origin, gather_examples, prepare_examples
from trackdepth.training.processes import join_processes, process_count, process_rank, wait_for_processes
from trackdepth.training.progress import Progress
from trackdepth.training.task import Examples, Task, Tensors, find_task
from trackdepth.training.trainer import Budget, Trainer

VALIDATION_SCENES = 8
SCENES_PER_SEED = 100_000
CHECKPOINT_INTERVAL_S = 60.0
VALIDATION_INTERVAL = 1 / 3  # of the budget

Figures = dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Job:
    """What to train, on what and for how long. docs/training.md explains each field as an option of the command."""

    model: str  # a trainable model's name, or a model file
    budget: Budget
    from_scratch: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    borrow: Path | None = None  # a model file whose weights the new network takes wherever they fit
    scenes: int = 0
    recordings: Sequence[str | Path] = ()
    held_out: Sequence[str | Path] = ()  # validation uses synthetic scenes if there are none
    seed: int = 0
    batch_size: int | None = None
    learning_rate: float | None = None
    device: str = "auto"
    workers: int = 1
    cache: Path | None = None

    def __post_init__(self) -> None:
        if not self.scenes and not self.recordings:
            raise TrackdepthError("There is nothing to train on. Give recordings, synthetic scenes, or both.")
        if (self.options or self.borrow) and not self.from_scratch:
            raise TrackdepthError("--option and --borrow describe a new network. Add --from-scratch.")
        if self.learning_rate is not None and not 0 < self.learning_rate < math.inf:
            raise TrackdepthError(f"The learning rate is {self.learning_rate}; give a number above 0.")


@dataclass(frozen=True)
class Outcome:
    """How training went, with the validation figures on either side of it. The model file keeps this."""

    seed: int
    steps: int
    seconds: float
    before: Figures
    after: Figures


def checkpoint_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.checkpoint.npz")


def fold_path(out: Path, index: int) -> Path:
    return out.with_stem(f"{out.stem}-without-{index + 1}")


def check_output(out: Path, *, resume: bool, overwrite: bool) -> None:
    """Find out before training, and not after it, that the model cannot be written or would replace earlier work."""
    if out.is_dir():
        raise TrackdepthError(f"--out is the folder {out}; name a file, such as {out / 'model.onnx'}.")
    if out.exists() and not overwrite:
        raise TrackdepthError(
            f"{out} already exists. Add --overwrite, or to train it further give it as MODEL with a new --out."
        )
    if checkpoint_path(out).exists() and not (resume or overwrite):
        raise TrackdepthError(
            f"{checkpoint_path(out)} is from an earlier run. Add --resume to continue that, or --overwrite."
        )
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out.parent).close()
    except OSError as error:
        raise TrackdepthError(f"Cannot write to {out.parent}: {error.strerror}. Choose another --out.") from error


def train(
    job: Job,
    out: str | PathLike[str],
    *,
    resume: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Outcome:
    """Train, and write the model to `out`. Until then a checkpoint lies beside it, which `resume` continues."""
    out = Path(out)
    check_output(out, resume=resume, overwrite=overwrite)
    device = choose_device(job.device, gpu_is_faster=True)
    join_processes(device)
    is_first = process_rank() == 0
    progress = progress if progress and is_first else Progress()
    task, network = _starting_point(job)
    training, validation = _origins(job)
    # Validation comes first, so that a mistake in it shows before the long wait for the rest.
    held_out = gather_examples(_prepare(job, task, validation, progress), device)
    trainer = Trainer(task, network, gather_examples(_prepare(job, task, training, progress), device), seed=job.seed)
    before = trainer.validate(held_out)
    progress.validated(0, before)
    if resume and checkpoint_path(out).exists():
        trainer.load_checkpoint(checkpoint_path(out))
    _spend_budget(trainer, job.budget, held_out, checkpoint_path(out) if is_first else None, progress)
    outcome = Outcome(job.seed, trainer.steps, trainer.seconds, before, trainer.validate(held_out))
    progress.validated(trainer.steps, outcome.after)
    if is_first:
        save_network(network, out, task=task.name, training=asdict(outcome))
        checkpoint_path(out).unlink(missing_ok=True)
    wait_for_processes()  # If one failed after leaving, torchrun would kill the first before it had saved.
    return outcome


def leave_one_out(
    job: Job, out: Path, *, resume: bool = False, overwrite: bool = False, progress: Progress | None = None
) -> Iterator[tuple[str | Path, Outcome]]:
    """For each recording, train on the others and validate on it. Each of these models is written beside `out`."""
    if len(job.recordings) < 2:
        raise TrackdepthError(f"Leaving one out needs two recordings or more, and got {len(job.recordings)}.")
    paths = [fold_path(out, index) for index in range(len(job.recordings))]
    for path in paths:
        check_output(path, resume=resume, overwrite=overwrite or resume)
    for index, (recording, path) in enumerate(zip(job.recordings, paths, strict=True)):
        if resume and path.exists():
            yield recording, Outcome(**read_model(path).header.training)
            continue
        fold = replace(job, recordings=[*job.recordings[:index], *job.recordings[index + 1 :]], held_out=[recording])
        yield recording, train(fold, path, resume=resume, overwrite=overwrite, progress=progress)


def fill_cache(job: Job, progress: Progress | None = None) -> None:
    """Render the job's synthetic scenes into its cache, for several later jobs to share."""
    if job.cache is None:
        raise TrackdepthError("There is no folder to keep the scenes in. Add --cache.")
    task, _ = _starting_point(job)
    training, validation = _origins(job)
    scenes = [origin for origin in validation + training if isinstance(origin, int)]
    for _ in _prepare(job, task, scenes, progress or Progress()):
        pass


def _spend_budget(
    trainer: Trainer, budget: Budget, held_out: Tensors, checkpoint: Path | None, progress: Progress
) -> None:
    next_checkpoint_s = trainer.seconds + CHECKPOINT_INTERVAL_S
    next_validation = budget.share_spent(trainer.steps, trainer.seconds) + VALIDATION_INTERVAL
    try:
        for loss in trainer.run(budget):
            spent = budget.share_spent(trainer.steps, trainer.seconds)
            progress.stepped(trainer.steps, spent, loss)
            if checkpoint and trainer.seconds >= next_checkpoint_s:
                trainer.save_checkpoint(checkpoint)
                next_checkpoint_s = trainer.seconds + CHECKPOINT_INTERVAL_S
            if next_validation <= spent < 1:
                progress.validated(trainer.steps, trainer.validate(held_out))
                next_validation = spent + VALIDATION_INTERVAL
    except KeyboardInterrupt:
        if checkpoint:
            trainer.save_checkpoint(checkpoint)
        raise


def _starting_point(job: Job) -> tuple[Task, Network]:
    torch.manual_seed(job.seed)
    if job.from_scratch:
        task = find_task(job.model)
        network = build_network(task.architecture, task.network_options() | job.options)
        if job.borrow:
            _borrow_weights(network, load_network(read_model(job.borrow)))
    else:
        model = read_model(job.model)
        task, network = find_task(model.header.task), load_network(model)
        task.learning_rate *= task.fine_tuning_rate_factor
    task.batch_size = job.batch_size or task.batch_size
    task.learning_rate = job.learning_rate or task.learning_rate
    return task, network


def _borrow_weights(network: Network, lender: Network) -> None:
    shapes = {name: weight.shape for name, weight in network.state_dict().items()}
    fitting = {name: weight for name, weight in lender.state_dict().items() if weight.shape == shapes.get(name)}
    if not fitting:
        raise TrackdepthError(f"No weight of the {lender.architecture!r} network to borrow from fits the new one.")
    network.load_state_dict(fitting, strict=False)


def _origins(job: Job) -> tuple[list[Origin], list[Origin]]:
    """What this process trains on, which is its share of the scenes and every recording, and what it validates on."""
    share = math.ceil(job.scenes / process_count())
    first = VALIDATION_SCENES + job.seed * SCENES_PER_SEED + process_rank() * share
    training: list[Origin] = [*map(Path, job.recordings), *training_seeds(share, first)]
    return training, [*map(Path, job.held_out)] or [*training_seeds(VALIDATION_SCENES)]


def _prepare(job: Job, task: Task, origins: Sequence[Origin], progress: Progress) -> Iterator[Examples]:
    for done, examples in enumerate(prepare_examples(task, origins, workers=job.workers, cache=job.cache), 1):
        progress.prepared(done, len(origins))
        yield examples
