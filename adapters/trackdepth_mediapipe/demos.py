"""`trackdepth demo body` and `trackdepth demo hands`: MediaPipe on the synthetic person."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from trackdepth.body.joints import BODY_JOINTS, SIDES
from trackdepth.cli.engine_options import parse_size
from trackdepth.cli.output import JsonOption, OverwriteOption, free_name, print_json, progress, refuse_to_overwrite
from trackdepth.cli.panels import ShowOption, Window
from trackdepth.cli.skeleton_view import SkeletonView
from trackdepth.engine.engine import DepthEngine
from trackdepth.engine.warm_up import live_size
from trackdepth.evaluation.joints import joint_errors
from trackdepth_mediapipe.skeletons import HAND_NAMES
from trackdepth_mediapipe.track_options import ModelsOption
from trackdepth_mediapipe.trackers import BodyTracker

_VIDEO_FPS = 60  # a quarter of the true speed


def _demo(name: str, scored: tuple[str, ...], summary: str, *, hands: bool) -> Callable[..., None]:
    def command(
        out: Annotated[
            Path | None, typer.Option(metavar="FILE", help=f"The video. [default: a new trackdepth-{name}*.mp4 here]")
        ] = None,
        show: ShowOption = False,
        seconds: Annotated[float, typer.Option(min=0.2, max=600, help="The scene's length.")] = 1.0,
        seed: Annotated[int, typer.Option(min=0, help="Which person, room and moves.")] = 0,
        size: Annotated[str, typer.Option(metavar="WxH", help="The colour's.")] = "1280x720",
        models: ModelsOption = None,
        overwrite: OverwriteOption = False,
        json: JsonOption = False,
    ) -> None:
        from trackdepth.sources.video_writer import VideoWriter
        from trackdepth.synthetic import SyntheticSource

        out = out or free_name(f"trackdepth-{name}")
        refuse_to_overwrite(out, overwrite)
        window, errors_m = Window("trackdepth") if show else None, []
        with (
            BodyTracker(hands=hands, models=models) as tracker,
            SyntheticSource(seed, size=parse_size(size), duration=seconds) as source,
            VideoWriter(out, _VIDEO_FPS, overwrite=overwrite) as video,
        ):
            view = SkeletonView(tracker.skeleton, close_ups=hands)
            frames = DepthEngine(size=live_size(source.rig.color.size)).run(source)
            for frame in progress(frames, "Rendering", source.color_count):
                bodies = tracker.track(frame)
                errors_m += [joint_errors(body, source.people_at(frame.timestamp)[0], scored) for body in bodies]
                video.write(picture := view.draw(frame, bodies))
                if window and not window.show(picture):
                    break
        error_mm = 1000 * float(np.mean(errors_m)) if errors_m else None
        if json:
            print_json({"video": out, "frames_with_people": len(errors_m), "mean_error_mm": error_mm})
        elif error_mm is None:
            print(f"Wrote {out}. MediaPipe found nobody; try a larger --size.")
        else:
            print(
                f"Wrote {out}. Over {len(errors_m)} frames, {len(scored)} joints were {error_mm:.0f} mm off on average."
            )

    command.__doc__ = summary
    return command


body = _demo("body", BODY_JOINTS, "Make a slow-motion video of a tracked body, and score it.", hands=False)
hands = _demo(
    "hands",
    tuple(name for side in SIDES for name in HAND_NAMES[side]),
    "Make a slow-motion video of tracked hands, and score it.",
    hands=True,
)
