"""trackdepth evaluate: how much better than holding the old depth a model is."""

from dataclasses import asdict
from typing import Annotated

import typer

from trackdepth.cli.engine_options import DeviceOption, ModelOption, parse_size
from trackdepth.cli.output import JsonOption, print_json, print_table, progress
from trackdepth.cli.source_options import SourceArguments, takes_source
from trackdepth.errors import TrackdepthError
from trackdepth.evaluation.footage import registered_pairs
from trackdepth.evaluation.recordings import score_recording
from trackdepth.evaluation.scores import Score

SCORE_COLUMNS = ("RMSE", "RMSE / hold", "Wrong pixels", "Wrong / hold")


@takes_source
def evaluate(
    source_arguments: SourceArguments,
    age: Annotated[
        list[int] | None,
        typer.Option(metavar="K", help="How many frames old the depth is; repeatable. [default: 1, 3]"),
    ] = None,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="Crop and resize the recording to this first.")
    ] = None,
    model: ModelOption = "fast",
    device: DeviceOption = "auto",
    json: JsonOption = False,
) -> None:
    """Score a model on a recording.

    It gets old depth and new colour, and the new depth is the truth.
    """
    with source_arguments.open() as source:
        if source.is_live:
            raise TrackdepthError("A live camera has no end to score. Save a clip with `trackdepth record` first.")
        pairs = progress(registered_pairs(source, parse_size(size) if size else None), "Scoring", source.depth_count)
        results = score_recording(pairs, model, age or (1, 3), device)
    if json:
        ages = [asdict(result) | {"ratio": asdict(result.ratio)} for result in results]
        print_json({"source": source_arguments.path_or_name, "model": model, "ages": ages})
    else:
        rows = [(result.age, result.frames, *score_cells(result.error, result.ratio)) for result in results]
        print_table(("Age", "Frames", *SCORE_COLUMNS), rows, f"{model} on {source_arguments.path_or_name}")


def score_cells(score: Score, ratio: Score) -> tuple[str, ...]:
    return f"{score.rmse * 1000:.1f} mm", f"{ratio.rmse:.3f}", f"{score.wrong:.2%}", f"{ratio.wrong:.3f}"
