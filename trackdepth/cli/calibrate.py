"""`trackdepth calibrate`: from views of a checkerboard to a rig file."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from trackdepth.cli.output import JsonOption, OverwriteOption, note, print_json, print_table, refuse_to_overwrite
from trackdepth.cli.source_options import SourceArguments, takes_source
from trackdepth.errors import TrackdepthError, TrackdepthWarning
from trackdepth.geometry.calibration import MAX_VIEWS, MIN_VIEWS, Calibration, calibrate_rig
from trackdepth.geometry.checkerboard import BoardView, Checkerboard
from trackdepth.geometry.rig import Rig
from trackdepth.sources.board_views import BoardFinder
from trackdepth.sources.opening import open_source

_COLOR_FOLDER_NAMES = ("color", "colour", "rgb")


@takes_source
def calibrate(
    arguments: SourceArguments,
    square_mm: Annotated[float, typer.Option(help="The side of a square, measured on the print.")],
    board: Annotated[str, typer.Option(metavar="COLUMNSxROWS", help="Inner corners: 10x7 squares have 9x6.")] = "9x6",
    out: Annotated[Path, typer.Option(metavar="FILE", help="The rig file to write.")] = Path("rig.json"),
    depth_lens: Annotated[
        str | None,
        typer.Option(metavar="RIG_OR_SOURCE", help="Keep the depth lens of this rig file, recording or camera."),
    ] = None,
    views: Annotated[int, typer.Option(min=MIN_VIEWS, max=MAX_VIEWS, help="Views to take from live cameras.")] = 25,
    overwrite: OverwriteOption = False,
    as_json: JsonOption = False,
) -> None:
    """Calibrate a rig from views of a checkerboard.

    It finds both lenses, and the pose between the cameras. SOURCE is a camera or recording that has IR, or a folder
    with the views in ir/ and color/.
    """
    checkerboard = _parse_board(board, square_mm)
    if out.is_dir():
        raise TrackdepthError(f"--out is the folder {out}; name a file, such as {out / 'rig.json'}.")
    refuse_to_overwrite(out, overwrite)
    if not out.parent.is_dir():
        raise TrackdepthError(f"The folder {out.parent} does not exist. Make it, or choose another --out.")
    maker_rig = _read_maker_rig(depth_lens) if depth_lens else None
    finder = BoardFinder(checkerboard)
    if folders := _view_folders(arguments):
        found = _collect(finder.in_folders(*folders))
    else:
        with arguments.open() as source:
            own_rig = getattr(source, "depth_source", source).rig
            # One device's aligned rig states only its colour lens.
            if maker_rig is None and own_rig and (arguments.color or not own_rig.is_aligned):
                maker_rig = own_rig
            if source.is_live:
                note(f"Hold the board still in {views} different poses. Ctrl+C ends early.")
            found = _collect(islice(finder.in_source(source), views if source.is_live else None))
    result = calibrate_rig(found, checkerboard, maker_rig)
    result.rig.save(out, overwrite=overwrite)
    for weakness in result.warnings:
        warnings.warn(weakness, TrackdepthWarning, stacklevel=1)
    _report(result, out, as_json)


def _parse_board(text: str, square_mm: float) -> Checkerboard:
    if (counts := re.fullmatch(r"\s*(\d{1,4})\s*[xX\u00d7*,]\s*(\d{1,4})\s*", text)) is None:
        raise TrackdepthError(f"Cannot read --board {text}. Give its inner corners, as in 9x6.")
    return Checkerboard(int(counts[1]), int(counts[2]), square_mm / 1000)


def _read_maker_rig(path_or_name: str) -> Rig:
    if path_or_name.lower().endswith(".json"):
        return Rig.load(path_or_name)
    with open_source(path_or_name) as source:
        if source.rig is None:
            raise TrackdepthError(f"{path_or_name} states no depth lens. Leave out --depth-lens to fit one.")
        return source.rig


def _view_folders(arguments: SourceArguments) -> tuple[Path, Path] | None:
    """The IR and colour folders, if SOURCE holds loose images and is no recording."""
    folder = Path(arguments.path_or_name).expanduser()
    if not folder.is_dir() or (folder / "depth.txt").exists():
        return None
    if arguments.color:
        return folder, Path(arguments.color).expanduser()
    inside = {path.name.lower(): path for path in folder.iterdir() if path.is_dir()}
    colors = [inside[name] for name in _COLOR_FOLDER_NAMES if name in inside]
    if "ir" not in inside or not colors:
        raise TrackdepthError(
            f"{folder} is no recording, and lacks ir/ or color/. Put the views in those two folders,"
            " or give the IR folder and --color FOLDER."
        )
    return inside["ir"], colors[0]


def _collect(views: Iterator[BoardView]) -> list[BoardView]:
    found = []
    with suppress(KeyboardInterrupt):
        for view in views:
            found.append(view)
            note(f"View {len(found)}: {view.name}")
    return found


def _report(result: Calibration, out: Path, as_json: bool) -> None:
    if as_json:
        print_json(vars(result) | {"rig": result.rig.to_dict(), "file": out})
        return
    rows = [
        ("Reprojection error", f"{result.reprojection_error_px:.2f} px"),
        ("Coverage", f"{result.coverage:.0%}"),
        ("Views used", len(result.used)),
        ("Left out, as the cameras disagree", ", ".join(result.rejected) or "none"),
        ("Distance between the cameras", f"{1000 * np.linalg.norm(result.rig.depth_to_color[:3, 3]):.1f} mm"),
    ]
    print_table(("Calibration", ""), rows)
    print(f"Wrote {out}")
