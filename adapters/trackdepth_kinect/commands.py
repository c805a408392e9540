"""trackdepth kinect export | check, and the options of `trackdepth track --tracker kinect`."""

from itertools import chain
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from trackdepth import ColorFrame, DepthEngine, Rig, TrackdepthError
from trackdepth.body.tracker import DETECTION_RATE_HZ
from trackdepth.cli.engine_options import DeviceOption, ModelOption, ThreadsOption, parse_size
from trackdepth.cli.output import (
    JsonOption,
    OverwriteOption,
    note,
    print_json,
    print_table,
    progress,
    progress_bar,
    refuse_to_overwrite,
)
from trackdepth.cli.source_options import SourceArguments, takes_source
from trackdepth.engine.warm_up import live_size
from trackdepth.sources.source import check_has_color_and_depth
from trackdepth_kinect import comparison
from trackdepth_kinect.calibration import checked_rig, factory_calibration
from trackdepth_kinect.sdk import SDK_VARIABLE
from trackdepth_kinect.session import Mounting, Processing, SdkOptions
from trackdepth_kinect.skeleton import SKELETON
from trackdepth_kinect.synthesis import IrKind, synthesize_capture
from trackdepth_kinect.tracker import KinectBodyTracker
from trackdepth_kinect.writer import KinectWriter

IrOption = Annotated[
    IrKind,
    typer.Option("--ir", help="The Kinect's synthesized IR. auto is carried if there is real IR, else physical."),
]
FolderOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help=f"The Body Tracking SDK's libraries. [default: ${SDK_VARIABLE}]")
]
SdkModelOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="One of the Body Tracking SDK's .onnx files.")
]
ProcessingOption = Annotated[Processing, typer.Option(help="Where Microsoft's tracker runs.")]
MountingOption = Annotated[Mounting, typer.Option(help="How the Kinect is turned, as seen from in front of it.")]

app = typer.Typer(help="Feed Microsoft's Kinect tools and body tracker.")


@app.command()
@takes_source
def export(
    source_arguments: SourceArguments,
    out: Annotated[Path, typer.Argument(metavar="OUT.mkv", help="The new recording.")],
    ir: IrOption = "auto",
    color_track: Annotated[bool, typer.Option(help="Keep the colour, if it is the Kinect's own.")] = True,
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after this much of the source.")] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The engine's size. [default: about 480x270]")] = None,
    model: ModelOption = "fast",
    device: DeviceOption = "auto",
    threads: ThreadsOption = None,
    overwrite: OverwriteOption = False,
    json: JsonOption = False,
) -> None:
    """Write a .mkv with depth and IR for every colour frame.

    Microsoft's own tools open it.
    """
    refuse_to_overwrite(out, overwrite)
    source_arguments.refuse_to_replace(out)
    with source_arguments.open() as source:
        factory_calibration(rig := checked_rig(source.rig))
        check_has_color_and_depth(source)
        engine = DepthEngine(rig, model, parse_size(size) if size else live_size(rig.color.size), device, threads)
        pairs = (
            (synthesize_capture(frame, rig, ir), item)
            for item in source
            if (frame := engine.push(item)) and isinstance(item, ColorFrame)
        )
        # Nothing is replaced until a capture has gone through, so that a refused run can simply be repeated.
        if (first := next(pairs, None)) is None:
            raise TrackdepthError(f"{source_arguments.path_or_name} has no colour frame after its first depth frame.")
        with KinectWriter(out, rig, color=color_track, overwrite=overwrite) as writer:
            try:
                for capture, color in progress(chain([first], pairs), "Exporting", source.color_count):
                    if seconds is not None and capture.timestamp - first[0].timestamp > seconds:
                        break
                    writer.write(capture, color)
            except (KeyboardInterrupt, TrackdepthError):
                if writer.capture_count:
                    note(f"Stopped early. {out} is playable, with {writer.capture_count} captures.")
                raise
    if json:
        print_json({"out": out, "captures": writer.capture_count, "has_color": writer.has_color})
    else:
        print(f"Wrote {writer.capture_count} captures of depth{', colour' * writer.has_color} and IR to {out}.")


@app.command()
@takes_source
def check(
    source_arguments: SourceArguments,
    captures: Annotated[int, typer.Option(min=1, help="How many to compare.")] = 300,
    age: Annotated[int, typer.Option(min=0, max=15, help="Synthesize from depth and IR this many captures old.")] = 1,
    k4abt: FolderOption = None,
    k4abt_model: SdkModelOption = None,
    processing: ProcessingOption = "gpu",
    mounting: MountingOption = "upright",
    json: JsonOption = False,
) -> None:
    """Compare Microsoft's joints on real and synthesized IR.

    SOURCE is a Kinect's recording of a person.
    """
    sdk = SdkOptions(folder=k4abt, model=k4abt_model, processing=processing, mounting=mounting)
    with source_arguments.open() as source, progress_bar("Tracking", captures * (len(comparison.KINDS) + 1)) as advance:
        runs = comparison.track_every_kind(source, sdk, captures=captures, age=age, advance=advance)
    results = {kind: comparison.agreement(runs["real"], runs[kind]) for kind in comparison.KINDS}
    if json:
        agreement = {kind: result._asdict() for kind, result in results.items()}
        joints = [{"timestamp": time} | {kind: run[time] for kind, run in runs.items()} for time in runs["real"]]
        print_json({"names": SKELETON.names, "agreement": agreement, "captures": joints})
        return
    errors_mm = 1000 * np.transpose([result.errors_m for result in results.values()])
    rows = [
        *((name, *map(_whole, row)) for name, row in zip(SKELETON.names, errors_mm, strict=True)),
        ("all joints", *map(_whole, errors_mm.mean(axis=0))),
        ("people found", *(f"{result.found:.0%}" for result in results.values())),
    ]
    print_table(("Joint", *results), rows, f"mm from the joints on {len(runs['real'])} real captures")


def tracker(
    rig: Rig | None,
    ir: IrOption = "auto",
    k4abt: FolderOption = None,
    k4abt_model: SdkModelOption = None,
    processing: ProcessingOption = "gpu",
    mounting: MountingOption = "upright",
    detection_rate: float = DETECTION_RATE_HZ,
) -> KinectBodyTracker:
    sdk = SdkOptions(folder=k4abt, model=k4abt_model, processing=processing, mounting=mounting)
    return KinectBodyTracker(rig, ir=ir, detection_rate=detection_rate, sdk=sdk)


def _whole(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:.0f}"
