"""A colour camera and a depth camera, fixed to each other, and the file that stores them."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path
from reprlib import repr as brief
from typing import Any

import numpy as np

from trackdepth.errors import TrackdepthError
from trackdepth.geometry.camera import Camera

RIG_VERSION = 1
MAX_RIG_FILE_BYTES = 1 << 20
MAX_BASELINE_M = 5.0
_RIGIDITY_TOLERANCE = 2e-3  # allows a rotation typed to three decimals
_CAMERA_KEYS = ("width", "height", "fx", "fy", "cx", "cy")


@dataclass(frozen=True, eq=False)
class Rig:
    """`depth_to_color` is a 4x4 rigid transform, in metres, from the depth camera's axes to the colour camera's.

    `raw_calibration` is the maker's own calibration text, if the rig came from one.
    """

    color: Camera
    depth: Camera
    depth_to_color: np.ndarray = field(default_factory=lambda: np.eye(4))
    raw_calibration: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for name, camera in (("color", self.color), ("depth", self.depth)):
            if not isinstance(camera, Camera):
                raise TrackdepthError(f"Got {brief(camera)} for the rig's {name}; give a trackdepth.Camera.")
        if not isinstance(self.raw_calibration, str | None):
            raise TrackdepthError(f"Got {brief(self.raw_calibration)} for raw_calibration; give text or nothing.")
        vars(self).update(depth_to_color=_checked_transform(self.depth_to_color))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rig) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash((self.color, self.depth))

    @classmethod
    def aligned(cls, camera: Camera) -> Rig:
        """A rig whose depth is already registered to its colour."""
        return cls(color=camera, depth=camera)

    @property
    def is_aligned(self) -> bool:
        return self.color == self.depth and np.array_equal(self.depth_to_color, np.eye(4))

    def to_dict(self) -> dict[str, Any]:
        """The content of the rig file, ready for `json.dumps`."""
        content = {
            "version": RIG_VERSION,
            "color": asdict(self.color),
            "depth": asdict(self.depth),
            "depth_to_color": self.depth_to_color.tolist(),
        }
        return content if self.raw_calibration is None else content | {"raw_calibration": self.raw_calibration}

    @classmethod
    def from_dict(cls, content: Any) -> Rig:
        """The inverse of `to_dict`."""
        version = _entries(content, "The rig", required=("version",))["version"]
        if version not in (RIG_VERSION, str(RIG_VERSION)):
            raise TrackdepthError(
                f"The rig has version {brief(version)}, and this trackdepth reads version {RIG_VERSION}."
                " Upgrade trackdepth, or calibrate again."
            )
        entries = _entries(content, "The rig", required=("color", "depth", "depth_to_color"))
        color, depth = _camera(entries["color"], "color"), _camera(entries["depth"], "depth")
        return cls(color, depth, entries["depth_to_color"], entries.get("raw_calibration"))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Rig:
        """Read a rig file, as `save` and `trackdepth calibrate` write it."""
        try:
            with Path(path).open("rb") as file:
                data = file.read(MAX_RIG_FILE_BYTES + 1)
            if len(data) > MAX_RIG_FILE_BYTES:
                raise TrackdepthError(f"A rig file is at most {MAX_RIG_FILE_BYTES} bytes; is this another file?")
            return cls.from_dict(json.loads(data))
        except OSError as error:
            raise TrackdepthError(f"Cannot read the rig file {path}: {error.strerror}.") from error
        except (ValueError, RecursionError) as error:
            raise TrackdepthError(f"{path} is not JSON ({error}); `trackdepth calibrate` writes a rig file.") from error
        except TrackdepthError as error:
            raise TrackdepthError(f"{path}: {error}") from error

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        try:
            with Path(path).open("w" if overwrite else "x", encoding="utf-8") as file:
                file.write(json.dumps(self.to_dict(), indent=2) + "\n")
        except FileExistsError as error:
            raise TrackdepthError(f"{path} exists; choose another name, or ask to overwrite it.") from error
        except OSError as error:
            raise TrackdepthError(f"Cannot write the rig file {path}: {error.strerror}.") from error


def _entries(content: Any, name: str, required: tuple[str, ...]) -> dict[str, Any]:
    """A JSON object's entries, under lower-case keys."""
    if not isinstance(content, dict):
        raise TrackdepthError(f"{name} is {brief(content)}; it must be an object with {', '.join(required)}.")
    entries = {str(key).lower(): value for key, value in content.items()}
    if missing := [key for key in required if key not in entries]:
        raise TrackdepthError(f"{name} lacks {', '.join(missing)}. Give a rig file, as `trackdepth calibrate` writes.")
    return entries


def _camera(content: Any, name: str) -> Camera:
    entries = _entries(content, f"The rig's {name} camera", required=_CAMERA_KEYS)
    # A misspelt "distortion" would otherwise pass for a perfect lens.
    if unknown := sorted(entries.keys() - {*_CAMERA_KEYS, "distortion"}):
        raise TrackdepthError(
            f"The rig's {name} camera has {brief(unknown)}; it takes only {', '.join(_CAMERA_KEYS)} and distortion."
        )
    try:
        return Camera(**entries)
    except TrackdepthError as error:
        raise TrackdepthError(f"In the rig's {name} camera: {error}") from error


def _checked_transform(given: Any) -> np.ndarray:
    try:
        matrix = np.array(given, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise TrackdepthError(f"Got {brief(given)} for depth_to_color; give four rows of four numbers.") from error
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all():
        raise TrackdepthError(f"Got {brief(matrix.tolist())} for depth_to_color; give four rows of four numbers.")
    if not np.allclose(matrix[3], (0, 0, 0, 1)):
        raise TrackdepthError(f"depth_to_color ends in the row {matrix[3].tolist()}, not 0 0 0 1; is it transposed?")
    rotation = matrix[:3, :3]
    with np.errstate(all="ignore"):
        rigid = np.allclose(rotation @ rotation.T, np.eye(3), atol=_RIGIDITY_TOLERANCE) and np.linalg.det(rotation) > 0
        baseline = np.linalg.norm(matrix[:3, 3])
    if not rigid:
        raise TrackdepthError("depth_to_color scales, shears or mirrors; its upper left 3x3 must be a rotation.")
    if baseline > MAX_BASELINE_M:
        raise TrackdepthError(
            f"depth_to_color puts the cameras {baseline:.3g} m apart, and the limit is {MAX_BASELINE_M:g} m."
            " Give the translation in metres, not millimetres."
        )
    matrix.flags.writeable = False
    return matrix
