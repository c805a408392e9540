"""`trackdepth vos propagate`."""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from trackdepth.cli.engine_options import DeviceOption
from trackdepth.cli.output import JsonOption, note, print_json, progress, refuse_to_overwrite
from trackdepth.errors import TrackdepthError
from trackdepth_vos import videos
from trackdepth_vos.cli.options import DetailOption, MasksOption, ModelOption, TwoSidedOption
from trackdepth_vos.datasets import FOLDER_FPS, Clip, find_clips
from trackdepth_vos.drawing import overlay
from trackdepth_vos.mask_files import MaskFiles
from trackdepth_vos.propagator import DEFAULT_DETAIL, MaskPropagator

_FRAMES_FOR_RATE = 13


def propagate(
    source: Annotated[Path, Argument(help="A video, a folder of frames, or a DAVIS or YouTube-VOS folder.")],
    out: Annotated[Path, Option(metavar="DIR", help="Gets NAME/FRAME.png and NAME.mp4 for each clip.")],
    masks: MasksOption = None,
    every: Annotated[int, Option(min=1, help="Use only every Nth of the masks.")] = 1,
    two_sided: TwoSidedOption = False,
    partial: Annotated[
        bool | None,
        Option(
            "--partial/--whole",
            help="Whether objects that a mask leaves out go on. [default: only if the mask holds just new ones]",
        ),
    ] = None,
    video: Annotated[bool, Option(help="Write the overlay video.")] = True,
    model: ModelOption = "refiner",
    detail: DetailOption = DEFAULT_DETAIL,
    device: DeviceOption = "auto",
    overwrite: Annotated[bool, Option("--overwrite", help="Replace results that are in --out.")] = False,
    json: JsonOption = False,
) -> None:
    """Give every frame a mask, from the masks of a few."""
    clips = find_clips(source, masks)
    for clip in clips:
        clip.mask_paths()
        inputs = [path.resolve() for path in (clip.frames, clip.masks) if path]
        for path in [out / clip.name, *[out / f"{clip.name}.mp4"] * video]:
            if path.resolve() in inputs:
                raise TrackdepthError(f"The results would replace the input {path}. Choose another --out.")
            refuse_to_overwrite(path, overwrite)
    propagator, written = MaskPropagator(model, detail=detail, device=device), []
    for clip in clips:
        files, names = MaskFiles(), deque[str]()
        frames = videos.propagate(_keyed(clip, files, every, names), propagator, two_sided=two_sided, partial=partial)
        film = out / f"{clip.name}.mp4" if video else None
        count = _write(progress(frames, clip.name), names, files, out / clip.name, film, _rate(clip))
        keyframes, folder = len(clip.mask_paths(every)), out / clip.name
        written.append({"name": clip.name, "frames": count, "keyframes": keyframes, "masks": folder, "video": film})
        if not json:
            print(f"Wrote {count} masks from {keyframes} keyframes to {folder}" + (f", and {film}" if film else ""))
        if keyframes == count > 1:
            note(f"Every frame of {clip.name} had a mask already. To propagate from fewer, pass --every 5.")
    if json:
        print_json({"clips": written})


def _keyed(
    clip: Clip, files: MaskFiles, every: int, names: deque[str]
) -> Iterator[tuple[np.ndarray, np.ndarray | None]]:
    """Frames and keyframes. Each frame's name goes to `names`, to wait there for its result."""
    for name, frame, mask in clip.labelled(files, every):
        names.append(name)
        yield frame.rgb, mask


def _write(
    frames: Iterator[tuple[np.ndarray, np.ndarray]],
    names: deque[str],
    files: MaskFiles,
    folder: Path,
    film: Path | None,
    fps: float,
) -> int:
    from trackdepth.sources.video_writer import VideoWriter

    count = 0
    with ExitStack() as stack:
        writer = stack.enter_context(VideoWriter(film, fps, overwrite=True)) if film else None
        for rgb, mask in frames:
            folder.mkdir(parents=True, exist_ok=True)
            files.write(folder / f"{names.popleft()}.png", mask)
            if writer:
                writer.write(overlay(rgb, mask, files.palette))
            count += 1
    return count


def _rate(clip: Clip) -> float:
    if clip.frames.is_dir():
        return FOLDER_FPS
    with closing(clip.read()) as frames:
        times = [frame.timestamp for _, frame in islice(frames, _FRAMES_FOR_RATE)]
    return (len(times) - 1) / (times[-1] - times[0]) if len(times) > 1 else FOLDER_FPS
