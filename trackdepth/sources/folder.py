"""Recordings that are a folder of images: TUM-style, which the recorder also writes, and Open3D-style."""

import statistics
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from trackdepth.errors import TrackdepthError
from trackdepth.frames import DepthMeasurement
from trackdepth.sources.camera_file import CameraFile, check_depth_units, read_camera_file
from trackdepth.sources.frame_list import Row, read_frame_list, read_lines
from trackdepth.sources.images import (
    decode_color,
    decode_depth,
    decode_ir,
    numbered_images,
    read_image_file,
    units_to_meters,
)
from trackdepth.sources.read_ahead import read_ahead
from trackdepth.sources.source import MILLIMETERS_PER_METER, Frame, Source
from trackdepth.sources.timing import check_fps, interleave

_OPEN3D_FPS = 30.0
_SLOWEST_STEP_S = 2.0  # Frames further apart than this were timed in milliseconds or less.


class _DepthRow(NamedTuple):
    timestamp: float
    filename: str
    ir_filename: str | None = None


class FolderSource(Source):
    """Images in a folder, decoded ahead on worker threads. It can be iterated again and again."""

    def __init__(
        self, folder: Path, rows: list[Row | _DepthRow], camera: CameraFile, units_per_meter: float, depth_only: bool
    ) -> None:
        if not rows:
            raise TrackdepthError(f"{folder} holds no frames. Record it again.")
        check_depth_units(units_per_meter)
        self.folder = folder
        self.rig = camera.rig
        self.depth_units_per_meter = units_per_meter
        self._rows = [row for row in rows if isinstance(row, _DepthRow) or not depth_only]
        self.depth_count = sum(isinstance(row, _DepthRow) for row in rows)
        self.color_count = len(self._rows) - self.depth_count
        self.has_depth = self.depth_count > 0

    def __iter__(self) -> Iterator[Frame]:
        return read_ahead(self._load, self._rows)

    def _load(self, row: Row | _DepthRow) -> Frame:
        if isinstance(row, Row):
            encoded, name = self._read(row.filename)
            return decode_color(encoded, row.timestamp, name, self.rig.color.size if self.rig else None)
        # An aligned rig also takes depth at a fraction of the colour's size, which the engine checks.
        size = self.rig.depth.size if self.rig and not self.rig.is_aligned else None
        depth = units_to_meters(decode_depth(*self._read(row.filename), size), self.depth_units_per_meter)
        ir = decode_ir(*self._read(row.ir_filename), size) if row.ir_filename else None
        return DepthMeasurement(depth, row.timestamp, ir)

    def _read(self, filename: str) -> tuple[bytes, str]:
        path = self.folder / filename
        if not path.is_file():
            raise TrackdepthError(f"{path} is listed but missing. Restore it, or remove its line from the list.")
        return read_image_file(path), str(path)


def open_tum_folder(
    folder: Path,
    *,
    depth_delay: float | None = None,
    depth_units_per_meter: float | None = None,
    depth_only: bool = False,
) -> FolderSource:
    """rgb.txt, depth.txt and camera.json; a recorder adds ir.txt and arrival.txt."""
    camera = read_camera_file(folder / "camera.json") if (folder / "camera.json").exists() else CameraFile()
    units = camera.depth_units_per_meter if depth_units_per_meter is None else depth_units_per_meter
    if units is None:
        raise TrackdepthError(
            f'{folder} does not state its depth units. Put "depth_units_per_meter" in its camera.json, or pass '
            "--depth-units (depth_units_per_meter= in Python): 1000 for millimetres, 5000 for the TUM benchmark."
        )
    was_recorded = camera.format_version is not None
    colors, depth_rows = (_read_rows(folder / name, was_recorded) for name in ("rgb.txt", "depth.txt"))
    ir_files = dict(_read_rows(folder / "ir.txt", was_recorded)) if (folder / "ir.txt").exists() else {}
    depths = [_DepthRow(*row, ir_files.get(row.timestamp)) for row in depth_rows]

    rows: list[Row | _DepthRow] = [*colors, *depths]
    arrival = _read_arrival(folder / "arrival.txt") if depth_delay is None else {}
    if all(row.filename in arrival for row in rows):
        rows.sort(key=lambda row: arrival[row.filename])
    else:
        rows = list(interleave(colors, depths, depth_delay or 0.0))
    return FolderSource(folder, rows, camera, units, depth_only)


def open_open3d_folder(
    folder: Path,
    *,
    depth_delay: float = 0.0,
    depth_units_per_meter: float | None = None,
    fps: float | None = None,
    depth_only: bool = False,
) -> FolderSource:
    """color/, depth/ and intrinsic.json. By Open3D's rule depth is in millimetres unless the file has depth_scale."""
    if not (folder / "intrinsic.json").exists():
        raise TrackdepthError(f"{folder} has color/ and depth/ but no intrinsic.json. Copy it from the capture.")
    camera = read_camera_file(folder / "intrinsic.json")
    if depth_units_per_meter is None:
        depth_units_per_meter = camera.depth_units_per_meter or MILLIMETERS_PER_METER
    if fps is None:
        fps = camera.fps or _OPEN3D_FPS
    check_fps(fps)
    color_files, depth_files = numbered_images(folder / "color"), numbered_images(folder / "depth")
    # Frames pair by number, so a missing file leaves a gap and does not shift the rest.
    steps = {number: step for step, number in enumerate(sorted(color_files.keys() | depth_files.keys()))}
    colors = sorted(Row(steps[number] / fps, f"color/{path.name}") for number, path in color_files.items())
    depths = sorted(_DepthRow(steps[number] / fps, f"depth/{path.name}") for number, path in depth_files.items())
    return FolderSource(
        folder, list(interleave(colors, depths, depth_delay)), camera, depth_units_per_meter, depth_only
    )


def _read_rows(path: Path, was_recorded: bool) -> list[Row]:
    if not path.exists():
        raise TrackdepthError(f"{path} is missing. A TUM-style folder lists its images in rgb.txt and depth.txt.")
    rows = sorted(read_frame_list(path, may_be_cut=was_recorded))
    steps_s = [after.timestamp - before.timestamp for before, after in pairwise(rows)]
    if was_recorded:  # Its times are what the camera gave, and it must replay.
        return rows
    if 0 in steps_s:
        raise TrackdepthError(f"{path} lists two images at {rows[steps_s.index(0)].timestamp} s. Remove or retime one.")
    if len(steps_s) > 1 and statistics.median(steps_s) > _SLOWEST_STEP_S:
        raise TrackdepthError(f"{path} has frames {statistics.median(steps_s):g} apart. Give its times in seconds.")
    return rows


def _read_arrival(path: Path) -> dict[str, int]:
    return {line.strip(): rank for rank, line in enumerate(read_lines(path))} if path.exists() else {}
