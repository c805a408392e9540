"""MediaPipe itself, loaded when first needed."""

from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from types import ModuleType

from trackdepth.errors import TrackdepthError

# From 0.10.35 on, MediaPipe reports usage to Google and cannot be told not to.
_VERSIONS = ("0.10.32", "0.10.33", "0.10.34")
_INSTALL = 'pip install "trackdepth[mediapipe]"'


def checked_version() -> str:
    try:
        installed = version("mediapipe")
    except PackageNotFoundError:
        raise TrackdepthError(f"Tracking with MediaPipe needs the mediapipe package: {_INSTALL}") from None
    if installed not in _VERSIONS:
        raise TrackdepthError(
            f"Got mediapipe {installed}; trackdepth runs {_VERSIONS[0]} to {_VERSIONS[-1]}, because later ones"
            f" report usage to Google: {_INSTALL}"
        )
    return installed


def load(module: str = "mediapipe") -> ModuleType:
    checked_version()
    return import_module(module)
