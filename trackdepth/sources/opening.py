"""From a path or a name to a source. Adapters add theirs through entry points."""

import inspect
import os
from collections.abc import Callable
from contextlib import ExitStack
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from trackdepth.errors import TrackdepthError
from trackdepth.geometry.rig import Rig
from trackdepth.sources.folder import open_open3d_folder, open_tum_folder
from trackdepth.sources.source import Source
from trackdepth.sources.timing import check_depth_delay

# An opener takes the text after "name:", or the file's Path, and then its own keyword options.
Opener = Callable[..., Source]

NAMES_GROUP = "trackdepth.sources"
FILE_TYPES_GROUP = "trackdepth.file_types"
_NAMES = {
    "synthetic": "trackdepth.sources.opening:_open_synthetic",
    "video": "trackdepth.sources.video:VideoSource",
    "webcam": "trackdepth.sources.webcam:WebcamSource",
}
_FILE_TYPES = dict.fromkeys(("mp4", "mov", "m4v", "avi", "webm", "mts", "ts"), _NAMES["video"])


def open_source(
    path_or_name: str | os.PathLike[str],
    *,
    color: str | os.PathLike[str] | None = None,
    rig: Rig | str | os.PathLike[str] | None = None,
    align_clocks: bool = True,
    clock_offset: float | None = None,
    **options: Any,
) -> Source:
    """Open a recording (a folder, .mkv, .bag, .db3 or video) or a name such as "synthetic:3" or "kinect:0".

    `color` names a second source whose colour replaces this one's, which makes a two-camera rig; `align_clocks`
    then finds the offset between their clocks, starting from any `clock_offset`.
    `rig`, a Rig or its file, replaces the source's own.

    Options that are None are left out. Those that most recordings take:

    - `depth_delay`: seconds by which depth arrives late, as it does from a live sensor.
    - `depth_units_per_meter`: the stored value that means one metre, for a folder that does not say.
    - `fps`: the true capture rate of a slow-motion video, or of a folder with no timestamps.
    """
    options = {name: value for name, value in options.items() if value is not None}
    check_depth_delay(options.get("depth_delay", 0.0))
    if isinstance(rig, str | os.PathLike):
        rig = Rig.load(rig)
    if not isinstance(rig, Rig | None):
        raise TrackdepthError(f"Got {rig!r:.80} as a rig. Give a Rig, or the path of a rig file.")
    if color is None:
        if clock_offset is not None:
            raise TrackdepthError("A clock offset needs two sources. Give the second with --color (color= in Python).")
        source = _open_one(path_or_name, options)
        source.rig = rig or source.rig
        return source

    from trackdepth.sources.hybrid import HybridSource

    color_options = {"fps": options.pop("fps")} if "fps" in options else {}
    depth_delay = options.pop("depth_delay", 0.0)
    with ExitStack() as opened:
        depth_source = opened.enter_context(_open_one(path_or_name, options, depth_only=True))
        color_source = opened.enter_context(_open_one(color, color_options))
        pair = HybridSource(
            depth_source, color_source, rig, align_clocks, clock_offset=clock_offset, depth_delay=depth_delay
        )
        opened.pop_all()
    return pair


def _open_one(path_or_name: str | os.PathLike[str], options: dict[str, Any], *, depth_only: bool = False) -> Source:
    if not isinstance(path_or_name, str | os.PathLike):
        raise TrackdepthError(f"Got {path_or_name!r:.80} as a source. Give a path, or a name such as 'webcam:0'.")
    opener, target = _find_opener(path_or_name)
    accepted = list(inspect.signature(opener).parameters)[1:]
    if unknown := sorted(options.keys() - set(accepted)):
        takes = ", ".join(name for name in accepted if name != "depth_only") or "no options"
        raise TrackdepthError(f"{', '.join(unknown)} does not apply to {path_or_name}. It takes {takes}.")
    if depth_only and "depth_only" in accepted:  # A camera saves USB bandwidth, and a recording saves decoding.
        options = options | {"depth_only": True}
    try:
        return opener(target, **options)
    except OSError as error:
        raise TrackdepthError(f"Cannot read {error.filename or path_or_name}: {error.strerror or error}.") from error


def _find_opener(path_or_name: str | os.PathLike[str]) -> tuple[Opener, str | Path]:
    names = _openers(NAMES_GROUP, _NAMES)
    if isinstance(path_or_name, str):
        name, _, argument = path_or_name.partition(":")
        if name.lower() in names:
            return names[name.lower()].load(), argument
    path = Path(path_or_name).expanduser()
    if not path_or_name or not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on an impossible name)
        raise TrackdepthError(
            f"'{path_or_name}' does not exist. Give a recording's path, or a name such as synthetic or kinect:0 "
            f"(the names are {', '.join(sorted(names))})."
        )
    if path.is_dir() and (opener := _folder_opener(path)):
        return opener, path
    file_types = _openers(FILE_TYPES_GROUP, _FILE_TYPES)
    if path.is_file() and (point := file_types.get(path.suffix.lower().lstrip("."))):
        return point.load(), path
    if _folder_opener(path.parent):
        raise TrackdepthError(f"{path} is not a recording, but it lies in one. Give that folder, {path.parent}.")
    if path.is_dir():
        raise TrackdepthError(
            f"{path} {'is not a recording' if any(path.iterdir()) else 'is empty'}. A recording's folder holds "
            "rgb.txt, depth.txt and camera.json (TUM-style), or color/, depth/ and intrinsic.json (Open3D-style)."
        )
    raise TrackdepthError(
        f"{path} is not a kind of recording that trackdepth reads. "
        f"Give a recording's folder, or a file ending in: {', '.join(sorted(file_types))}."
    )


def _openers(group: str, built_in: dict[str, str]) -> dict[str, EntryPoint]:
    added = {point.name: point for point in entry_points(group=group)}
    return added | {name: EntryPoint(name, value, group) for name, value in built_in.items()}


def _folder_opener(folder: Path) -> Opener | None:
    if (folder / "rgb.txt").exists() or (folder / "depth.txt").exists():
        return open_tum_folder
    if (folder / "color").is_dir() and (folder / "depth").is_dir():
        return open_open3d_folder
    return None


def _open_synthetic(seed: str, *, depth_delay: float | None = None) -> Source:
    from trackdepth.synthetic import SyntheticSource

    if seed and not seed.isdecimal():
        raise TrackdepthError(f"The synthetic scene's seed is {seed!r}. Give a whole number, as in synthetic:3.")
    options: dict[str, Any] = {} if depth_delay is None else {"depth_delay": depth_delay}
    return SyntheticSource(seed=int(seed or 0), **options)
