"""`trackdepth demo vos`."""

import time
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from trackdepth.cli.engine_options import parse_size
from trackdepth.cli.output import (
    JsonOption,
    OverwriteOption,
    free_name,
    print_json,
    print_table,
    progress,
    refuse_to_overwrite,
)
from trackdepth.cli.panels import ShowOption, Window, captioned
from trackdepth_vos.cli.options import ModelOption
from trackdepth_vos.drawing import overlay
from trackdepth_vos.masks import object_ids, overlap
from trackdepth_vos.propagator import MaskPropagator

_CAMERA_FPS = 30
_VIDEO_FPS = 15  # half the true speed


def demo(
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The video. [default: a new trackdepth-demo-vos*.mp4 here]")
    ] = None,
    show: ShowOption = False,
    seconds: Annotated[float, Option(min=0.1, max=600, help="The scene's length.")] = 3.0,
    every: Annotated[int, Option(min=2, help="Every Nth frame has the true mask.")] = 5,
    seed: Annotated[int, Option(min=0, help="Which person, room and moves.")] = 0,
    size: Annotated[str, Option(metavar="WxH")] = "480x270",
    model: ModelOption = "refiner",
    overwrite: OverwriteOption = False,
    json: JsonOption = False,
) -> None:
    """Make a video of a mask that is carried between keyframes.

    It shows a synthetic person's mask, held and propagated, and scores both.
    """
    from trackdepth.sources.video_writer import VideoWriter
    from trackdepth.synthetic import SyntheticSource

    out = out or free_name("trackdepth-demo-vos")
    refuse_to_overwrite(out, overwrite)
    propagator, window = MaskPropagator(model), Window("trackdepth") if show else None
    count, overlaps, costs = round(seconds * _CAMERA_FPS), [], []
    with (
        SyntheticSource(seed, size=parse_size(size), duration=seconds) as source,
        VideoWriter(out, _VIDEO_FPS, overwrite=overwrite) as video,
    ):
        for index in progress(range(count), "Rendering", count):
            rgb, truth = source.color_at(index / _CAMERA_FPS).rgb, source.truth_at(index / _CAMERA_FPS).mask
            if index % every == 0:
                held = mask = propagator.step(rgb, truth, partial=False)
            else:
                started = time.perf_counter()
                mask = propagator.step(rgb)
                costs.append(time.perf_counter() - started)
                overlaps += [[overlap(ids == id_, truth == id_) for ids in (held, mask)] for id_ in object_ids(truth)]
            panels = {f"a mask every {every} frames": held, "trackdepth": mask}
            drawn = np.hstack([captioned(overlay(rgb, ids), caption) for caption, ids in panels.items()])
            video.write(drawn)
            if window and not window.show(drawn) and costs:
                break
    (held_j, propagated_j), step_ms = np.mean(overlaps, axis=0), 1000 * np.median(costs)
    if json:
        print_json({"video": out, "model": model, "J": propagated_j, "hold_J": held_j, "step_ms": step_ms})
        return
    print_table(("Mask", "J"), [("held", f"{held_j:.3f}"), (model, f"{propagated_j:.3f}")], "Between keyframes")
    print(f"A step took {step_ms:.1f} ms. Wrote {out}.")
