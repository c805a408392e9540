"""camera.json and Open3D's intrinsic.json: a folder's lenses and depth units."""

import json
import math
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from trackdepth.errors import TrackdepthError
from trackdepth.geometry.camera import Camera, checked_size
from trackdepth.geometry.rig import Rig

FORMAT_VERSION = 1
_MAX_FILE_BYTES = 2**20
_PINHOLE_KEYS = ("fx", "fy", "cx", "cy")
_UNITS_PER_METER_RANGE = (1.0, 1e6)


@dataclass(frozen=True)
class CameraFile:
    """What the file states. Anything it leaves out is None."""

    rig: Rig | None = None
    depth_units_per_meter: float | None = None
    fps: float | None = None
    format_version: int | None = None


def check_depth_units(units_per_meter: float) -> None:
    least, most = _UNITS_PER_METER_RANGE
    if not least <= units_per_meter <= most:
        raise TrackdepthError(
            f"Depth units per metre are {units_per_meter}, outside {least:g} to {most:g}. "
            "Give the stored value that means one metre: 1000 for millimetres, 5000 for TUM."
        )


def read_camera_file(path: Path) -> CameraFile:
    try:
        return _parse(_read_fields(path))
    except TrackdepthError as error:
        raise TrackdepthError(f"{path}: {error}") from None


def write_camera_file(path: Path, rig: Rig | None, depth_units_per_meter: float) -> None:
    """The colour camera is at the top level, where other tools look; a rig with more to it is under "rig"."""
    fields: dict[str, object] = {"format_version": FORMAT_VERSION, "depth_units_per_meter": depth_units_per_meter}
    if rig is not None:
        fields |= asdict(rig.color)
        if rig != Rig.aligned(rig.color):
            fields["rig"] = rig.to_dict()
    with path.open("x", encoding="utf-8") as file:
        file.write(json.dumps(fields, indent=1) + "\n")


def _read_fields(path: Path) -> dict[str, Any]:
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise TrackdepthError("It is over 1 MB, so it is not a camera file.")
    try:
        fields = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise TrackdepthError(f"It is not valid JSON ({error}).") from None
    if not isinstance(fields, dict):
        raise TrackdepthError('It must hold one JSON object, as in {"width": 640, ...}.')
    return {re.sub(r"[^a-z0-9]", "", key.lower()): value for key, value in fields.items() if value is not None}


def _parse(fields: dict[str, Any]) -> CameraFile:
    version = _optional_number(fields, "format_version")
    if version not in (None, FORMAT_VERSION):
        raise TrackdepthError(f"Its format version is {version:g}, and this is {FORMAT_VERSION}. Upgrade trackdepth.")
    units = _optional_number(fields, "depth_units_per_meter")
    if units is None and "intrinsicmatrix" in fields:
        units = _optional_number(fields, "depth_scale")  # Only Open3D's files agree on which way round this is.
    if units is not None:
        check_depth_units(units)
    return CameraFile(_rig(fields), units, _optional_number(fields, "fps"), FORMAT_VERSION if version else None)


def _rig(fields: dict[str, Any]) -> Rig | None:
    if "rig" in fields:
        return Rig.from_dict(fields["rig"])
    if "intrinsicmatrix" in fields:
        matrix = _numbers(fields, "intrinsic_matrix")
        if len(matrix) != 9 or matrix[2] != 0 or matrix[5] != 0:
            raise TrackdepthError("intrinsic_matrix must be nine numbers, column by column: fx 0 0 0 fy 0 cx cy 1.")
        fx, fy, cx, cy = matrix[0], matrix[4], matrix[6], matrix[7]
    elif fields.keys() & {"width", "height", *_PINHOLE_KEYS}:
        fx, fy, cx, cy = (_number(fields.get(key), key) for key in _PINHOLE_KEYS)
    else:
        return None
    width, height = (_number(fields.get(key), key) for key in ("width", "height"))
    return Rig.aligned(Camera(*checked_size((width, height)), fx, fy, cx, cy, _numbers(fields, "distortion")))


def _optional_number(fields: dict[str, Any], name: str) -> float | None:
    value = fields.get(name.replace("_", ""))
    return None if value is None else _number(value, name)


def _numbers(fields: dict[str, Any], name: str) -> tuple[float, ...]:
    values = fields.get(name.replace("_", ""), [])
    if not isinstance(values, list):
        raise TrackdepthError(f"{name} must be a list of numbers.")
    return tuple(_number(value, name) for value in values)


def _number(value: Any, name: str) -> float:
    if value is None:
        raise TrackdepthError(f'It has no "{name}". Add it.')
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if isinstance(value, bool) or not math.isfinite(number):
        raise TrackdepthError(f'"{name}" is {str(value)[:40]!r}. Give a plain number, as in 525.5.')
    return number
