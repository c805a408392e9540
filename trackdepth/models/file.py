"""The model file: an ONNX graph with float16 weights, a JSON header in its metadata, and a checksum at its end."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from trackdepth.errors import TrackdepthError
from trackdepth.models.session import open_session

FORMAT_VERSION = 1
SHIPPED_FOLDER = Path(__file__).parent.parent / "weights"
SUFFIX = ".onnx"
HEADER_KEY = "trackdepth"
CHECKSUM_KEY = "trackdepth.sha256"
CHECKSUM_BYTES = 64
MAX_FILE_BYTES = 1 << 30


@dataclass(frozen=True)
class ModelHeader:
    """What a model file says about itself."""

    architecture: str
    options: dict[str, Any]  # the arguments of the architecture's constructor
    task: str  # the name under which `trackdepth train` fine-tunes it
    parameters: int
    training: dict[str, Any] = field(default_factory=dict)  # seed, steps, seconds and validation figures


@dataclass(frozen=True, eq=False)
class ModelFile:
    """A model file that has been read and checked."""

    path: Path
    header: ModelHeader
    content: bytes = field(repr=False)

    def require_architecture(self, *architectures: str) -> None:
        """Refuse a sound file that holds the wrong kind of network."""
        if self.header.architecture not in architectures:
            raise TrackdepthError(
                f"{self.path} holds a {self.header.architecture!r} network; "
                f"give a model whose architecture is {' or '.join(map(repr, architectures))}."
            )


def shipped_models() -> list[str]:
    """The names of the models that come with trackdepth."""
    return sorted(path.stem for path in SHIPPED_FOLDER.glob(f"*{SUFFIX}"))


def checksum(content: bytes) -> bytes:
    """What the last bytes of a sound file are: the SHA-256, in hexadecimal, of all that comes before them."""
    return hashlib.sha256(content[:-CHECKSUM_BYTES]).hexdigest().encode()


def read_model(name_or_path: str | PathLike[str]) -> ModelFile:
    """Read a shipped model by its name, or any model by its path."""
    path = SHIPPED_FOLDER / f"{name_or_path}{SUFFIX}" if name_or_path in shipped_models() else Path(name_or_path)
    content = _read_content(path)
    if content[-CHECKSUM_BYTES:] != checksum(content):
        if f'"{HEADER_KEY}_format"'.encode() in content:
            raise TrackdepthError(f"The model file {path} is damaged: its checksum is wrong. Copy or train it again.")
        raise TrackdepthError(
            f"{path} is not a trackdepth model, or has been cut short. Give a file written by `trackdepth train`."
        )
    return ModelFile(path, _parse_header(content, path), content)


def _read_content(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise TrackdepthError(
                f"There is no model {str(path)!r}. Give the path of a file written by `trackdepth train`, "
                f"or the name of a shipped model: {', '.join(shipped_models())}."
            )
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TrackdepthError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB, too large to be a trackdepth model.")
        return path.read_bytes()
    except OSError as error:
        raise TrackdepthError(f"Cannot read the model {path}: {error.strerror}. Check the path.") from error


def _parse_header(content: bytes, path: Path) -> ModelHeader:
    try:
        session = open_session(content, threads=1, optimize=False)
        fields = json.loads(session.get_modelmeta().custom_metadata_map[HEADER_KEY])
        version = fields.pop(f"{HEADER_KEY}_format")
        if version == FORMAT_VERSION:
            return ModelHeader(**fields)
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise TrackdepthError(f"Cannot load the model {path} ({error}). Copy or train it again.") from error
    raise TrackdepthError(
        f"{path} is in model format {version}, and this trackdepth reads format {FORMAT_VERSION}. Upgrade trackdepth."
    )
