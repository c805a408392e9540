"""Where a model runs, and whether what that needs is installed."""

import ctypes
import sys
from importlib.util import find_spec
from typing import Literal, get_args

from trackdepth.errors import TrackdepthError

Device = Literal["auto", "cpu", "cuda"]


def require_torch(purpose: str) -> None:
    """Say how to get the torch extra if it is missing. `purpose` begins the sentence, as in "Training"."""
    if missing := _missing_packages():
        raise TrackdepthError(
            f'{purpose} needs {" and ".join(missing)}. Install the torch extra: pip install "trackdepth[torch]"'
        )


def has_gpu() -> bool:
    """Whether torch is installed and sees a CUDA GPU. Finding out imports torch."""
    if _missing_packages():
        return False
    from trackdepth.networks.gpu import is_available

    return is_available()


def choose_device(device: str, *, gpu_is_faster: bool) -> Literal["cpu", "cuda"]:
    """Settle "auto", and refuse a GPU that is absent. Imports torch only if the answer can be "cuda"."""
    if device not in get_args(Device):
        raise TrackdepthError(f'device is {device!r}; use "auto", "cpu" or "cuda".')
    if device == "cuda":
        require_torch('device="cuda"')
        if not has_gpu():
            raise TrackdepthError(
                'device is "cuda", but torch sees no CUDA GPU. '
                'Install a CUDA build of torch and an NVIDIA driver, or use device="cpu".'
            )
        return "cuda"
    return "cuda" if device == "auto" and gpu_is_faster and _may_have_gpu() and has_gpu() else "cpu"


def checked_threads(threads: int | None) -> int | None:
    if threads is not None and (not isinstance(threads, int) or threads < 1):
        raise TrackdepthError(f"threads is {threads!r}; give a whole number from 1 up, or None for one per core.")
    return threads


def _may_have_gpu() -> bool:
    """With no NVIDIA driver, it is not worth the second and the 300 MB of importing torch to ask."""
    try:
        return "torch" in sys.modules or bool(ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"))
    except OSError:
        return False


def _missing_packages() -> list[str]:
    return [package for package in ("torch", "onnx") if find_spec(package) is None]
