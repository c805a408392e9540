"""`trackdepth superres`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, cast

from typer import Argument, Option

from trackdepth.cli.output import OverwriteOption, progress, refuse_to_overwrite
from trackdepth.errors import TrackdepthError
from trackdepth.models import Device
from trackdepth.superres import super_resolve
from trackdepth.superres.files import DEPTH_MAP_SUFFIXES, check_storable, read_depth_map, write_depth_map
from trackdepth.superres.layout import checked_scale


class SamplingChoice(StrEnum):
    auto = "auto"
    point = "point"
    averaged = "averaged"


def superres(
    source: Annotated[Path, Argument(help="A depth map (.png, .tiff, .pgm or .npy) in any unit, or a folder of them.")],
    out: Annotated[Path, Option(help="The file to write, or for a folder the folder.")],
    scale: Annotated[int, Option(help="2, 4, 8 or 16.")] = 4,
    sampling: Annotated[
        SamplingChoice, Option(help="point for a sensor's depth, averaged for a map shrunk with antialiasing.")
    ] = SamplingChoice.auto,
    model: Annotated[str | None, Option(help="A DFN that you trained for this scale.")] = None,
    device: Annotated[str, Option(help="auto, cpu or cuda.")] = "auto",
    overwrite: OverwriteOption = False,
) -> None:
    """Enlarge depth maps with DFN. They keep their unit and their holes."""
    checked_scale(scale)
    jobs = [(path, out / path.name) for path in _depth_maps_in(source)] if source.is_dir() else [(source, out)]
    for _, target in jobs:
        refuse_to_overwrite(target, overwrite)
    for path, target in progress(jobs, "Enlarging", len(jobs)):
        depth = read_depth_map(path)
        dtype = depth.dtype
        check_storable(target, dtype)
        depth = super_resolve(depth, scale, sampling=sampling.value, model=model, device=cast(Device, device))
        write_depth_map(target, depth, dtype)
    print(f"Wrote {out}")


def _depth_maps_in(folder: Path) -> list[Path]:
    paths = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in DEPTH_MAP_SUFFIXES)
    if not paths:
        raise TrackdepthError(f"{folder} holds no depth maps. Give a folder of {', '.join(DEPTH_MAP_SUFFIXES)} files.")
    return paths
