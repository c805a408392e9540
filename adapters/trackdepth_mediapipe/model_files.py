"""Where MediaPipe's model files are kept, and how they are downloaded."""

import os
import urllib.request
import zipfile
from http.client import HTTPException
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import typer

from trackdepth.errors import TrackdepthError

FOLDER_VARIABLE = "TRACKDEPTH_MODELS"
OFFICIAL_URL = "https://storage.googleapis.com/mediapipe-models"
_MAX_DOWNLOAD_BYTES = 100_000_000  # the largest is 9 MB
_TIMEOUT_S = 30

Folder = str | os.PathLike[str] | None


class Model(NamedTuple):
    """A .task file, which is a zip of two networks."""

    task: str
    variant: str
    networks: tuple[str, str]  # the one that finds the subject, and the one that places its landmarks

    @property
    def file_name(self) -> str:
        return f"{self.variant}.task"


POSE = Model("pose_landmarker", "pose_landmarker_full", ("pose_detector.tflite", "pose_landmarks_detector.tflite"))
HAND = Model("hand_landmarker", "hand_landmarker", ("hand_detector.tflite", "hand_landmarks_detector.tflite"))
MODELS = (POSE, HAND)


def models_folder(folder: Folder = None) -> Path:
    """`folder`, or the one that TRACKDEPTH_MODELS names, or the user's own."""
    return Path(
        folder or os.environ.get(FOLDER_VARIABLE) or Path(typer.get_app_dir("trackdepth"), "models")
    ).expanduser()


def read_model(model: Model, folder: Folder = None) -> bytes:
    path = models_folder(folder) / model.file_name
    command = "trackdepth models" + (f' --folder "{path.parent}"' if folder else "")
    if not path.is_file():
        raise TrackdepthError(f"MediaPipe's model {path} is missing. Get it with: {command}")
    if not _is_intact(model, content := path.read_bytes()):
        raise TrackdepthError(f"{path} is damaged, or is not that model. Replace it with: {command} --overwrite")
    return content


def download_model(model: Model, base_url: str = OFFICIAL_URL) -> bytes:
    url = f"{base_url.rstrip('/')}/{model.task}/{model.variant}/float16/1/{model.file_name}"
    other_way = "Try again, or use `trackdepth models --from-wheel`."
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_S) as response:
            content: bytes = response.read(_MAX_DOWNLOAD_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        raise TrackdepthError(f"Could not download {url}: {error}. {other_way}") from error
    if not _is_intact(model, content):
        raise TrackdepthError(f"{url} gave {len(content):,} bytes that are not the whole model. {other_way}")
    return content


def save_model(model: Model, content: bytes, folder: Path) -> None:
    """The file appears whole or not at all."""
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f"{model.file_name}.{os.getpid()}.part"
    try:
        partial.write_bytes(content)
        partial.replace(folder / model.file_name)
    finally:
        partial.unlink(missing_ok=True)


def _is_intact(model: Model, content: bytes) -> bool:
    try:
        with zipfile.ZipFile(BytesIO(content)) as bundle:
            return set(model.networks) <= set(bundle.namelist()) and bundle.testzip() is None
    except zipfile.BadZipFile:
        return False
