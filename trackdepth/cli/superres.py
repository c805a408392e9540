"""`trackdepth superres`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from trackdepth.cli.engine_options import DeviceOption
from trackdepth.cli.output import JsonOption, OverwriteOption, print_json, progress, refuse_to_overwrite
from trackdepth.errors import TrackdepthError
from trackdepth.superres import super_resolve
from trackdepth.superres.files import DEPTH_MAP_SUFFIXES, check_storable, read_depth_map, write_depth_map
from trackdepth.superres.layout import checked_scale
from trackdepth.superres.resolve import SamplingChoice


def superres(
    source: Annotated[Path, Argument(help="A depth map (.png, .tiff, .pgm or .npy) in any unit, or a folder of them.")],
    out: Annotated[Path, Option(help="The file to write, or for a folder the folder.")],
    scale: Annotated[int, Option(help="2, 4, 8 or 16.")] = 4,
    sampling: Annotated[
        SamplingChoice, Option(help="point for a sensor's depth, averaged for a map shrunk with antialiasing.")
    ] = "auto",
    model: Annotated[str | None, Option(help="A DFN that you trained for this scale.")] = None,
    device: DeviceOption = "auto",
    overwrite: OverwriteOption = False,
    json: JsonOption = False,
) -> None:
    """Enlarge depth maps with DFN.

    They keep their unit and their holes.
    """
    checked_scale(scale)
    jobs = [(path, out / path.name) for path in _depth_maps_in(source)] if source.is_dir() else [(source, out)]
    for _, target in jobs:
        refuse_to_overwrite(target, overwrite)
    for path, target in progress(jobs, "Enlarging", len(jobs)):
        depth = read_depth_map(path)
        dtype = depth.dtype
        check_storable(target, dtype)
        try:
            depth = super_resolve(depth, scale, sampling=sampling, model=model, device=device)
        except TrackdepthError as error:
            raise TrackdepthError(f"Cannot enlarge {path}. {error}") from None
        write_depth_map(target, depth, dtype)
    if json:
        print_json({"scale": scale, "files": [target for _, target in jobs]})
    else:
        print(f"Wrote {out}")


def _depth_maps_in(folder: Path) -> list[Path]:
    paths = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in DEPTH_MAP_SUFFIXES)
    if not paths:
        raise TrackdepthError(f"{folder} holds no depth maps. Give a folder of {', '.join(DEPTH_MAP_SUFFIXES)} files.")
    return paths
