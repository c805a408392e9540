"""`trackdepth record`: any source to a folder that replays identically."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, pairwise
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from trackdepth.cli.output import JsonOption, note, print_json, progress_bar, refuse_to_overwrite
from trackdepth.cli.source_options import SourceArguments, takes_source
from trackdepth.errors import TrackdepthError
from trackdepth.frames import ColorFrame
from trackdepth.sources.recorder import Recorder
from trackdepth.sources.source import Frame, Source

_GAP_STEPS = 1.5


@takes_source
def record(
    arguments: SourceArguments,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    seconds: Annotated[float | None, typer.Option(help="Stop after this much capture time.")] = None,
    jpeg: Annotated[
        bool, typer.Option("--jpeg", help="Store raw colour as JPEG: quicker and smaller, but not exact.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Save a camera, or any other source, to a folder.

    The folder replays identically. Ctrl-C stops it.
    """
    if seconds is not None and not seconds > 0:
        raise TrackdepthError(f"--seconds is {seconds}. Give a length above 0.")
    refuse_to_overwrite(out)
    color_times: list[float] = []
    with ExitStack() as stack:
        source = stack.enter_context(arguments.open())
        frames = _first_seconds(source, seconds or math.inf)
        # Nothing is written until a frame has come, so that a refused run can simply be repeated.
        if (first := next(frames, None)) is None:
            raise TrackdepthError(f"{arguments.path_or_name} holds no frame that can be read. Record it again.")
        recorder = stack.enter_context(
            Recorder(
                out,
                source.rig,
                depth_units_per_meter=source.depth_units_per_meter,
                color_format="jpg" if jpeg else "png",
            )
        )
        advance = stack.enter_context(progress_bar("Recording", None if seconds else source.color_count))
        try:
            for frame in chain([first], frames):
                recorder.write(frame)
                if isinstance(frame, ColorFrame):
                    color_times.append(frame.timestamp)
                    advance()
        except KeyboardInterrupt:
            if not source.is_live:  # For a camera it is the usual way to end.
                raise

    duration_s = color_times[-1] - color_times[0] if color_times else 0.0
    missing = _missing_frames(color_times)
    if as_json:
        counts = {"color_frames": recorder.color_count, "depth_frames": recorder.depth_count}
        print_json({"out": out, **counts, "seconds": duration_s, "missing_color_frames": missing})
    else:
        print(
            f"Wrote {recorder.color_count} colour and {recorder.depth_count} depth frames, {duration_s:.2f} s, to {out}"
        )
    if missing and source.is_live:
        note(f"About {missing} colour frames were lost on the way. Try --jpeg, a smaller mode or a faster disk.")


def _first_seconds(source: Source, seconds: float) -> Iterator[Frame]:
    """Each stream is timed from its own first frame, since their clocks may differ."""
    starts_s: dict[bool, float] = {}
    for frame in source:
        if frame.timestamp - starts_s.setdefault(isinstance(frame, ColorFrame), frame.timestamp) >= seconds:
            return
        yield frame


def _missing_frames(times_s: list[float]) -> int:
    steps_s = [after - before for before, after in pairwise(times_s) if after > before]
    usual_s = median(steps_s) if steps_s else math.inf
    return sum(round(step_s / usual_s) - 1 for step_s in steps_s if step_s > usual_s * _GAP_STEPS)
