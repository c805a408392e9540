"""trackdepth upsample: a depth frame for every colour frame of a recording."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, count, islice
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from trackdepth.cli.engine_options import DeviceOption, ModelOption, ThreadsOption, parse_size
from trackdepth.cli.output import JsonOption, print_json, progress, refuse_to_overwrite
from trackdepth.cli.panels import SideBySide
from trackdepth.cli.source_options import SourceArguments, takes_source
from trackdepth.engine.engine import DepthEngine
from trackdepth.errors import TrackdepthError
from trackdepth.frames import ColorFrame, DepthFrame, DepthMeasurement
from trackdepth.geometry.rig import Rig
from trackdepth.motion.view import shrink_image
from trackdepth.sources.recorder import Recorder
from trackdepth.sources.source import Source, check_has_color_and_depth
from trackdepth.sources.video_writer import VIDEO_SUFFIXES, VideoWriter

_VIDEO_FPS = 30
_MOST_FRAMES_HELD = 64
_Prediction = tuple[ColorFrame, DepthFrame | None]


@takes_source
def upsample(
    source_arguments: SourceArguments,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the recording.")],
    depth_every: Annotated[int, typer.Option(min=1, metavar="N", help="Use only every Nth depth frame.")] = 1,
    video: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a side-by-side video, at 30 frames a second.")
    ] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The output's size, if not the colour's.")] = None,
    model: ModelOption = "fast",
    device: DeviceOption = "auto",
    threads: ThreadsOption = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the --video file if it exists.")] = False,
    json: JsonOption = False,
) -> None:
    """Write a depth frame for every colour frame."""
    if out.suffix.lower() in VIDEO_SUFFIXES:
        raise TrackdepthError(f"--out names a folder, and {out} looks like a video. Give that name to --video.")
    refuse_to_overwrite(out)
    if video:
        refuse_to_overwrite(video, overwrite)
        source_arguments.refuse_to_replace(video)
    output_size = parse_size(size) if size else None
    started = time.perf_counter()
    with ExitStack() as stack:
        source = stack.enter_context(source_arguments.open())
        check_has_color_and_depth(source)
        engine = DepthEngine(source.rig, model, output_size, device, threads)
        frames = _predictions(source, engine, depth_every)
        # Nothing is written until depth has gone through, so that a refused run can simply be repeated.
        if not (held := _until_first_depth(frames)):
            raise TrackdepthError(f"{source_arguments.path_or_name} has no colour frames to predict depth for.")
        height, width = held[0][0].rgb.shape[:2]
        output_size, panels = output_size or (width, height), SideBySide()
        writer = stack.enter_context(VideoWriter(video, _VIDEO_FPS, overwrite=overwrite)) if video else None
        rig = source.rig and Rig.aligned(source.rig.color.resized(*output_size))
        recorder = stack.enter_context(Recorder(out, rig, depth_units_per_meter=source.depth_units_per_meter))
        before_depth = 0
        for color, frame in progress(chain(held, frames), "Upsampling", source.color_count):
            before_depth += frame is None
            depth = frame.depth if frame else np.zeros(output_size[::-1], np.float32)
            recorder.write(DepthMeasurement(depth, color.timestamp))
            is_resized = color.rgb.shape[:2] != depth.shape
            recorder.write(ColorFrame(shrink_image(color.rgb, output_size), color.timestamp) if is_resized else color)
            if writer and frame:
                writer.write(panels.draw(frame))
    written, seconds = recorder.depth_count, time.perf_counter() - started
    if json:
        print_json(
            {"out": out, "video": video, "frames": written, "frames_before_depth": before_depth, "seconds": seconds}
        )
    else:
        empty = f" The first {before_depth} came before any depth, and are empty." if before_depth else ""
        print(f"Wrote {written} depth frames to {out} in {seconds:.1f} s.{empty}")


def _until_first_depth(predictions: Iterator[_Prediction]) -> list[_Prediction]:
    held = []
    for color, frame in islice(predictions, _MOST_FRAMES_HELD):
        held.append((color, frame))
        if frame:
            break
    return held


def _predictions(source: Source, engine: DepthEngine, depth_every: int) -> Iterator[_Prediction]:
    depth_numbers = count()
    for item in source:
        if isinstance(item, ColorFrame):
            yield item, engine.push(item)
        elif next(depth_numbers) % depth_every == 0:
            engine.push(item)
