"""`trackdepth train`."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from trackdepth.cli.output import note
from trackdepth.errors import TrackdepthError
from trackdepth.models import Device, choose_device, require_torch

DEFAULT_MINUTES = 5.0
DEFAULT_SCENES = 100
MAX_SCENES = 100_000
MAX_BATCH_SIZE = 65_536
MAX_WORKERS = 61  # Windows allows no more


def train(
    model: Annotated[str, Argument(metavar="MODEL", help="A model's name, such as fast or autodepthnet, or its file.")],
    out: Annotated[Path, Option(metavar="FILE", help="The model file to write.")],
    recordings: Annotated[list[Path] | None, Argument(metavar="RECORDING", help="Recordings to train on.")] = None,
    scenes: Annotated[
        int | None,
        Option(min=0, max=MAX_SCENES, help=f"Synthetic scenes to train on; {DEFAULT_SCENES} if there is no recording."),
    ] = None,
    from_scratch: Annotated[bool, Option("--from-scratch", help="Start from an untrained network.")] = False,
    option: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="An argument for the new network; repeatable.")
    ] = None,
    borrow: Annotated[
        Path | None, Option(metavar="FILE", help="A model whose weights the new network takes where they fit.")
    ] = None,
    minutes: Annotated[float | None, Option(help=f"Time to train for; {DEFAULT_MINUTES:g} without --steps.")] = None,
    steps: Annotated[int | None, Option(min=1, help="Steps to train for.")] = None,
    hold_out: Annotated[
        list[Path] | None, Option(metavar="RECORDING", help="Validate on this, and do not train on it; repeatable.")
    ] = None,
    leave_one_out: Annotated[bool, Option("--leave-one-out", help="First validate on each recording in turn.")] = False,
    resume: Annotated[bool, Option("--resume", help="Continue from the checkpoint beside --out.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace --out and its checkpoint.")] = False,
    seed: Annotated[int, Option(min=0, max=2**32, help="Chooses the scenes, first weights and batches.")] = 0,
    batch_size: Annotated[
        int | None, Option(min=1, max=MAX_BATCH_SIZE, help="Examples a step, in each process.")
    ] = None,
    learning_rate: Annotated[float | None, Option(help="The peak learning rate.")] = None,
    device: Annotated[Device, Option(help="Where to train; auto takes a GPU if there is one.")] = "auto",
    workers: Annotated[int, Option(min=1, max=MAX_WORKERS, help="Processes that prepare examples.")] = 1,
    cache: Annotated[Path | None, Option(metavar="DIR", help="Keep rendered scenes here for later runs.")] = None,
    prepare_only: Annotated[bool, Option("--prepare-only", help="Fill --cache, and stop.")] = False,
) -> None:
    """Fine-tune a model, or train a new one.

    It learns from synthetic scenes or from your own recordings, which need no annotation.
    """
    require_torch("Training")
    from trackdepth.training import job as jobs
    from trackdepth.training.processes import process_rank
    from trackdepth.training.progress import PrintedProgress, describe_figures
    from trackdepth.training.trainer import Budget

    held_out = hold_out or []
    recorded = [path for path in recordings or [] if path.resolve() not in map(Path.resolve, held_out)]
    job = jobs.Job(
        model=model,
        budget=Budget(steps, DEFAULT_MINUTES if minutes is None and steps is None else minutes),
        from_scratch=from_scratch,
        options=dict(map(_parse_option, option or [])),
        borrow=borrow,
        scenes=DEFAULT_SCENES if scenes is None and not recordings else scenes or 0,
        recordings=recorded,
        held_out=held_out,
        seed=seed,
        batch_size=batch_size,
        learning_rate=learning_rate,
        device=choose_device(device, gpu_is_faster=not prepare_only),
        workers=workers,
        cache=cache,
    )
    if prepare_only:
        jobs.fill_cache(job, PrintedProgress())
        return
    jobs.check_output(out, resume=resume, overwrite=overwrite)
    begun = [jobs.checkpoint_path(out), jobs.fold_path(out, 0), jobs.checkpoint_path(jobs.fold_path(out, 0))]
    if resume and not any(map(Path.exists, begun)):
        note(f"There is no checkpoint beside {out}, so training starts from the beginning.")
    how: dict[str, Any] = {"resume": resume, "overwrite": overwrite, "progress": PrintedProgress()}
    left_out = list(jobs.leave_one_out(job, out, **how)) if leave_one_out else []
    jobs.train(job, out, **how)
    if process_rank() == 0:
        for recording, outcome in left_out:
            print(f"Left out {recording}")
            print(f"  before: {describe_figures(outcome.before)}\n  after:  {describe_figures(outcome.after)}")
        print(f"Wrote {out}")


def _parse_option(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), json.loads(value)
    except ValueError:
        raise TrackdepthError(
            f"--option is {text!r}; give NAME=VALUE with a JSON value, as in cascades=3 or separable=true."
        ) from None
