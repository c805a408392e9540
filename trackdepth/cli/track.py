"""trackdepth track: any source, through any tracker, to any outputs."""

import math
import sys
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from importlib.metadata import entry_points
from pathlib import Path
from typing import Annotated, Any, TextIO, TypeVar

import typer

from trackdepth.body.body import Body
from trackdepth.body.json_lines import to_json_line
from trackdepth.body.outputs import BodyOutput
from trackdepth.body.tracker import Tracker
from trackdepth.cli.engine_options import DeviceOption, ModelOption, parse_size
from trackdepth.cli.output import OverwriteOption, note, print_json, progress, refuse_to_overwrite
from trackdepth.cli.panels import Window
from trackdepth.cli.plugins import options_for, takes_options_of
from trackdepth.cli.skeleton_view import SkeletonView
from trackdepth.cli.source_options import SourceArguments, takes_source
from trackdepth.engine.engine import DepthEngine
from trackdepth.engine.live import Live
from trackdepth.engine.warm_up import live_size
from trackdepth.errors import TrackdepthError
from trackdepth.frames import DepthFrame
from trackdepth.sources.source import Source, check_has_color_and_depth

# A tracker's function takes the source's rig and gives a Tracker. An output's gives a list of BodyOutput.
TRACKERS = {point.name: point.load() for point in entry_points(group="trackdepth.trackers")}
OUTPUTS = [point.load() for point in entry_points(group="trackdepth.outputs")]
_VIDEO_FPS = 30
_FRAMES_AHEAD = 6
_STDOUT = Path("-")

Item = TypeVar("Item")


@takes_source
@takes_options_of([*TRACKERS.values(), *OUTPUTS])
def track(
    source_arguments: SourceArguments,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The JSON Lines; - is stdout. [default: stdout, unless joints go elsewhere]"),
    ] = None,
    video: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw the skeletons in a video, at 30 frames a second.")
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="Also draw them in a window; Q stops.")] = False,
    tracker: Annotated[str, typer.Option(metavar="NAME", help=f"{', '.join(sorted(TRACKERS))}.")] = "mediapipe",
    live: Annotated[bool, typer.Option("--live", help="Play a recording as a camera would, dropping frames.")] = False,
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after this much of the source.")] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The depth's size. [default: near 480x270]")] = None,
    model: ModelOption = "fast",
    device: DeviceOption = "auto",
    overwrite: OverwriteOption = False,
    json: Annotated[
        bool, typer.Option("--json", help="Print a summary as JSON on stdout, and not the joints.")
    ] = False,
    **options: Any,
) -> None:
    """Track bodies and hands in metres, for every colour frame."""
    if tracker not in TRACKERS:
        raise TrackdepthError(f"There is no tracker {tracker!r}; choose from {', '.join(sorted(TRACKERS))}.")
    files = [path for path in (out, video) if path and path != _STDOUT]
    for path in files:
        refuse_to_overwrite(path, overwrite)
    _refuse_shared_files([*files, *(value for value in options.values() if isinstance(value, Path))], source_arguments)
    options["overwrite"] = overwrite
    depth_size, window = parse_size(size) if size else None, Window("trackdepth") if show else None
    frames, frames_with_people, ids, first_s = 0, 0, set[int](), math.inf
    with ExitStack() as stack:
        outputs: list[BodyOutput] = []
        for make_outputs in OUTPUTS:
            for output in make_outputs(**options_for(make_outputs, options)):
                stack.callback(output.close)
                outputs.append(output)
        source = stack.enter_context(source_arguments.open())
        check_has_color_and_depth(source)
        if source.rig is None:
            raise TrackdepthError(
                f"{source_arguments.path_or_name} has no intrinsics, and tracking needs them. Add a camera.json to it,"
                " or pass --rig."
            )
        chosen = stack.enter_context(TRACKERS[tracker](source.rig, **options_for(TRACKERS[tracker], options)))
        is_live = live or source.is_live or any(output.is_real_time for output in outputs)
        engine_options = {"model": model, "size": depth_size or live_size(source.rig.color.size), "device": device}
        tracked = _start(source, chosen, is_live, engine_options, stack)
        view, writer = SkeletonView(chosen.skeleton), None
        if video:
            from trackdepth.sources.video_writer import VideoWriter

            writer = stack.enter_context(VideoWriter(video, _VIDEO_FPS, overwrite=overwrite))
        lines = _open_lines(out or (None if outputs or json else _STDOUT), stack)
        for frame, bodies in tracked if lines is sys.stdout else progress(tracked, "Tracking", source.color_count):
            first_s = min(first_s, frame.timestamp)
            if seconds is not None and frame.timestamp - first_s > seconds:
                break
            frames, frames_with_people = frames + 1, frames_with_people + bool(bodies)
            ids.update(body.id for body in bodies)
            for output in outputs:
                output.write(frame, bodies)
            if lines:
                print(to_json_line(frame.timestamp, bodies), end="", file=lines, flush=is_live)
            if writer or window:
                picture = view.draw(frame, bodies)
                if writer:
                    writer.write(picture)
                if window and not window.show(picture):
                    break
    if json:
        print_json(
            {"out": out, "video": video, "frames": frames, "frames_with_people": frames_with_people, "ids": sorted(ids)}
        )
    else:
        note(f"Tracked {frames} frames, {frames_with_people} with somebody in them. Ids: {sorted(ids) or 'none'}.")


def _refuse_shared_files(paths: list[Path], source_arguments: SourceArguments) -> None:
    for index, path in enumerate(paths):
        source_arguments.refuse_to_replace(path)
        if path.resolve() in map(Path.resolve, paths[:index]):
            raise TrackdepthError(f"Two options name {path}. Give each output a file of its own.")


def _start(
    source: Source, tracker: Tracker, is_live: bool, engine_options: dict[str, Any], stack: ExitStack
) -> Iterator[tuple[DepthFrame, list[Body]]]:
    if is_live:
        return iter(stack.enter_context(Live(source, tracker=tracker, **engine_options)).wait_for_bodies, None)
    # The engine, the tracker and the outputs each get a thread.
    engine = DepthEngine(source.rig, threads=1, **engine_options)
    frames = stack.enter_context(closing(_made_ahead(engine.run(source))))
    return stack.enter_context(closing(_made_ahead((frame, tracker.track(frame)) for frame in frames)))


def _made_ahead(items: Iterator[Item]) -> Generator[Item, None, None]:
    """`items`, made on another thread, a little before they are asked for."""
    with ThreadPoolExecutor(1, thread_name_prefix="trackdepth-track") as thread:
        coming = deque(thread.submit(next, items, None) for _ in range(_FRAMES_AHEAD))
        while (item := coming.popleft().result()) is not None:
            coming.append(thread.submit(next, items, None))
            yield item


def _open_lines(path: Path | None, stack: ExitStack) -> TextIO | None:
    if path is None or path == _STDOUT:
        return sys.stdout if path else None
    path.parent.mkdir(parents=True, exist_ok=True)
    return stack.enter_context(path.open("w", encoding="utf-8", newline="\n"))
