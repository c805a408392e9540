"""Arrays and a few JSON values in one .npz file, with no pickle: the form of checkpoints and cached examples."""

import json
import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from trackdepth.errors import TrackdepthError

FORMAT_VERSION = 1
_NOTES_KEY = "trackdepth_notes"


def write_archive(path: Path, arrays: dict[str, np.ndarray], notes: dict[str, Any]) -> None:
    """Replace the file in one step, so that an interruption leaves the older one whole."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    entries: dict[str, Any] = arrays | {_NOTES_KEY: np.array(json.dumps({"format": FORMAT_VERSION} | notes))}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as stream:
            np.savez(stream, **entries)
        partial.replace(path)
    except OSError as error:
        raise TrackdepthError(f"Cannot write {path}: {error.strerror}. Free some space or choose another.") from error


def read_archive(path: Path) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as archive:
            arrays = dict(archive)
        notes = json.loads(arrays.pop(_NOTES_KEY).item())
        version = notes.pop("format")
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise TrackdepthError(f"{path} is damaged or not trackdepth's ({error}). Delete it and run again.") from error
    if version != FORMAT_VERSION:
        raise TrackdepthError(f"{path} is in format {version}, not {FORMAT_VERSION}. Delete it and run again.")
    return arrays, notes
