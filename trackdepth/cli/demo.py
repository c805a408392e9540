"""trackdepth demo: the engine on a synthetic person, with no camera and no download."""

import time
from dataclasses import asdict
from importlib.metadata import entry_points
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from PIL import Image

from trackdepth.cli.engine_options import DeviceOption, ModelOption, parse_size
from trackdepth.cli.evaluate import SCORE_COLUMNS, score_cells
from trackdepth.cli.output import (
    JsonOption,
    OverwriteOption,
    free_name,
    print_json,
    print_table,
    progress_bar,
    refuse_to_overwrite,
)
from trackdepth.cli.panels import ShowOption, SideBySide, Window
from trackdepth.engine.engine import DepthEngine
from trackdepth.errors import TrackdepthError
from trackdepth.evaluation.truth import TruthResult, TruthScorer
from trackdepth.frames import ColorFrame

_VIDEO_FPS = 60  # a quarter of the true speed
_UNTIMED_FRAMES = 16  # the kernels load or compile during these
DEMOS_GROUP = "trackdepth.demos"

app = typer.Typer()
for point in entry_points(group=DEMOS_GROUP):
    app.command(point.name)(point.load())


@app.callback(invoke_without_command=True)
def demo(
    context: typer.Context,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The video. [default: a new trackdepth-demo*.mp4 here]")
    ] = None,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save the frame at which the sensor is furthest behind.")
    ] = None,
    show: ShowOption = False,
    seconds: Annotated[float, typer.Option(min=0.2, max=600, help="The scene's length.")] = 2.0,
    seed: Annotated[int, typer.Option(min=0, help="Which person, room and moves.")] = 0,
    size: Annotated[str, typer.Option(metavar="WxH")] = "480x270",
    model: ModelOption = "fast",
    device: DeviceOption = "auto",
    overwrite: OverwriteOption = False,
    json: JsonOption = False,
) -> None:
    """See it work, with no camera and no download.

    Makes a slow-motion video of 240 fps colour, the sensor's late 30 fps depth and trackdepth's, and scores it.
    """
    if name := context.invoked_subcommand:
        if any(getattr(context.get_parameter_source(option), "name", "") == "COMMANDLINE" for option in context.params):
            raise TrackdepthError(f"Options go after the demo's name. See `trackdepth demo {name} --help`.")
        return
    from trackdepth.sources.video_writer import VideoWriter
    from trackdepth.synthetic import SyntheticSource

    out = out or free_name("trackdepth-demo")
    for path in filter(None, (out, picture)):
        refuse_to_overwrite(path, overwrite)
    if picture and Image.registered_extensions().get(picture.suffix.lower()) not in ("PNG", "JPEG"):
        raise TrackdepthError(f"Cannot write a picture named {picture}. End it in .png or .jpg.")
    window = Window("trackdepth") if show else None
    scorer, costs, worst = TruthScorer(), [], (-1.0, np.empty(0))
    with SyntheticSource(seed, size=parse_size(size), duration=seconds) as source:
        engine, panels = DepthEngine(source.rig, model, device=device), SideBySide()
        with (
            VideoWriter(out, _VIDEO_FPS, overwrite=overwrite) as video,
            progress_bar("Rendering", source.color_count) as advance,
        ):
            for item in source:
                started = time.perf_counter()
                frame = engine.push(item)
                cost = time.perf_counter() - started
                advance(isinstance(item, ColorFrame))
                if frame is None:
                    continue
                costs.append(cost)
                truth = source.truth_at(frame.timestamp)
                held = scorer.add(frame, truth.depth)
                drawn = panels.draw(frame, outline=(truth.mask > 0) & (truth.mask <= len(truth.people)))
                video.write(drawn)
                worst = max(worst, (held.rmse if held else 0.0, drawn), key=lambda scored: scored[0])
                if window and not window.show(drawn):
                    break
    if picture:
        Image.fromarray(worst[1]).save(picture)
    result, engine_ms = scorer.result(), 1000 * float(np.mean(costs[_UNTIMED_FRAMES:] or costs))
    if json:
        print_json({"video": out, "picture": picture, "model": model, "engine_ms": engine_ms} | asdict(result))
    else:
        _print_figures(result, model)
        print(f"The engine took {engine_ms:.1f} ms a frame beside the renderer; `trackdepth bench` times it alone.")
        print(f"Wrote {out}. The white outline is where the person really is.")


def _print_figures(result: TruthResult, model: str) -> None:
    rows = [
        ("sensor", *score_cells(result.hold, result.hold.ratio_to(result.hold))),
        (model, *score_cells(result.error, result.ratio)),
    ]
    print_table(("Depth", *SCORE_COLUMNS), rows, f"Against the truth, over {result.frames} frames")
    print(
        f"{result.holes_filled:.0%} of the sensor's holes were filled, {result.in_holes.wrong:.0%} of them wrongly."
        f" Confidence finds wrong pixels with an area under the ROC curve of {result.confidence_auc:.2f}."
    )
