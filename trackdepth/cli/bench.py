"""trackdepth bench: the engine's speed on this machine."""

from dataclasses import asdict
from itertools import islice, product
from typing import Annotated, Any

import typer

from trackdepth.cli.engine_options import DeviceOption, ModelOption, parse_size
from trackdepth.cli.output import JsonOption, print_json, print_table, progress
from trackdepth.engine.engine import DepthEngine
from trackdepth.errors import TrackdepthError
from trackdepth.evaluation.footage import registered_pairs
from trackdepth.evaluation.speed import measure_speed
from trackdepth.sources.opening import open_source

_MOST_PAIRS = 60
_SETTINGS = ((None, 0.0), (None, 0.1), (1, 0.0))  # threads, and the depth's delay in seconds


def bench(
    source: Annotated[str, typer.Argument(help="The footage to time on.")] = "synthetic",
    size: Annotated[
        list[str] | None, typer.Option(metavar="WxH", help="Repeatable. [default: 480x270, 960x540]")
    ] = None,
    frames: Annotated[int, typer.Option(min=8, help="Colour frames timed for each row.")] = 480,
    model: ModelOption = "fast",
    device: DeviceOption = "auto",
    json: JsonOption = False,
) -> None:
    """Time the engine on this computer.

    It runs beside Farneback's optical flow, with depth on every eighth colour frame.
    """
    sizes = [parse_size(text) for text in size or ("480x270", "960x540")]
    with open_source(source) as opened:
        total = min(opened.depth_count or _MOST_PAIRS, _MOST_PAIRS)
        footage = list(progress(islice(registered_pairs(opened), _MOST_PAIRS), "Reading", total))
    if len(footage) < 2:
        raise TrackdepthError(f"{source} has {len(footage)} depth frames with colour; timing needs 2 or more.")
    runs: list[dict[str, Any]] = []
    for fitted, (threads, delay) in progress(product(sizes, _SETTINGS), "Timing", len(sizes) * len(_SETTINGS)):
        pairs = [pair.fitted(fitted) for pair in footage]
        engine = DepthEngine(pairs[0].rig, model, device=device, threads=threads)
        speed = measure_speed(engine, pairs, frames=frames, depth_delay=delay)
        figures = asdict(speed) | {"fps": 1000 / speed.mean_ms, "times_faster": speed.times_faster}
        runs.append({"size": fitted, "threads": threads, "depth_delay_ms": delay * 1000} | figures)
    if json:
        print_json({"source": source, "model": model, "runs": runs})
    else:
        columns = ("Size", "Threads", "Delay", "Mean", "p99", "fps", "Farneback", "Faster by")
        print_table(columns, map(_row, runs), f"{model} on {source}, in ms")


def _row(run: dict[str, Any]) -> list[object]:
    digits = {"depth_delay_ms": 0, "mean_ms": 2, "p99_ms": 2, "fps": 0, "farneback_ms": 1, "times_faster": 1}
    figures = (f"{run[name]:.{places}f}" for name, places in digits.items())
    return ["{}x{}".format(*run["size"]), run["threads"] or "default", *figures]
