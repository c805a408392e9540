"""Recognising what kind of segmenter a user has given."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from importlib.util import find_spec
from reprlib import repr as brief
from typing import Any, Protocol, runtime_checkable

import numpy as np

from trackdepth.errors import TrackdepthError

SAM2_MODEL = "facebook/sam2.1-hiera-tiny"

Segmenter = Callable[[np.ndarray, np.ndarray | None], Any]  # a frame and its mask, if that is given, to ids


@runtime_checkable
class HasMemory(Protocol):
    """A segmenter that follows objects from frame to frame, and can be told where they were in one it has skipped."""

    def __call__(self, rgb: np.ndarray, mask: np.ndarray | None) -> Any: ...

    def remember(self, rgb: np.ndarray, mask: np.ndarray) -> None: ...


def as_segmenter(segmenter: Any) -> Segmenter:
    if (isinstance(segmenter, str) and segmenter == "sam2") or type(segmenter).__name__ == "Sam2VideoModel":
        return sam2_segmenter() if isinstance(segmenter, str) else sam2_segmenter(segmenter)
    if callable(getattr(segmenter, "step", None)):
        _require("torch", purpose="A segmenter with Cutie's or XMem's step", extra="torch")
        from trackdepth_vos.segmenters.inference_cores import CutieSegmenter, XMemSegmenter

        return (XMemSegmenter if hasattr(segmenter, "set_all_labels") else CutieSegmenter)(segmenter)
    if not callable(segmenter):
        raise TrackdepthError(
            f'Got {brief(segmenter)} as a segmenter; give a function from an RGB frame to ids, "sam2",'
            " or an object with Cutie's or XMem's step."
        )
    return segmenter if isinstance(segmenter, HasMemory) else Function(segmenter)


def sam2_segmenter(model: Any = SAM2_MODEL, *, device: str | None = None, bfloat16: bool = False) -> Segmenter:
    """SAM 2, which follows the objects of the masks it is given. `model` is a hub name, a folder or a `Sam2VideoModel`.

    A hub name is downloaded on first use. `bfloat16` is much faster on a GPU, and on a CPU that has it.
    """
    _require("torch", "transformers", purpose="SAM 2", extra="sam2")
    from trackdepth_vos.segmenters.sam2 import Sam2Segmenter

    return Sam2Segmenter(model, device, bfloat16)


class Function:
    """A plain `function(rgb)` or `function(rgb, mask)`. The mask is None on frames that have none."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        try:
            others = list(inspect.signature(function).parameters.values())[1:]
        except (TypeError, ValueError):  # compiled functions may state no signature
            others = []
        by_name = next((other for other in others if other.name == "mask"), None)
        self._mask_parameter = by_name or next((other for other in others[:1] if _could_be_mask(other)), None)

    @property
    def takes_mask(self) -> bool:
        return self._mask_parameter is not None

    def __call__(self, rgb: np.ndarray, mask: np.ndarray | None) -> Any:
        parameter = self._mask_parameter
        if parameter is None:
            return self._function(rgb)
        if parameter.kind == parameter.POSITIONAL_ONLY:
            return self._function(rgb, mask)
        return self._function(rgb, **{parameter.name: mask})


def _could_be_mask(second: inspect.Parameter) -> bool:
    is_positional = second.kind in (second.POSITIONAL_ONLY, second.POSITIONAL_OR_KEYWORD)
    return is_positional and (second.default is second.empty or second.default is None)


def _require(*packages: str, purpose: str, extra: str) -> None:
    if missing := [package for package in packages if find_spec(package) is None]:
        raise TrackdepthError(f'{purpose} needs {" and ".join(missing)}: pip install "trackdepth[{extra}]"')
