"""`super_resolve`: one call for any depth map."""

from collections.abc import Callable
from functools import lru_cache
from os import PathLike
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from trackdepth.errors import TrackdepthError
from trackdepth.models import Device, ModelFile, read_model
from trackdepth.superres.checks import checked_depth_map
from trackdepth.superres.layout import check_model_scale, checked_scale
from trackdepth.superres.restorer import Restorer
from trackdepth.superres.sampling import Sampling, detect_sampling
from trackdepth.superres.sharpener import Sharpener

_ARCHITECTURES = {"point": "dfn-realtime", "averaged": "dfn"}

SamplingChoice = Literal["auto", Sampling]
Enlarge = Callable[[np.ndarray], np.ndarray]


def super_resolve(
    depth: ArrayLike,
    scale: int,
    *,
    sampling: SamplingChoice = "auto",
    model: str | PathLike[str] | None = None,
    device: Device = "auto",
    threads: int | None = None,
) -> np.ndarray:
    """Enlarge an HxW map of depth or disparity 2, 4, 8 or 16 times with DFN. The result is float32, in the same unit.

    0 is a hole, and so are NaN, infinity, negatives and a uint16 65535. Holes come out as 0, and pull on nothing.

    `sampling` chooses the network: "point" for a sensor's depth, "averaged" for a map that was shrunk with
    antialiasing, or "auto" to tell from the map's edges. `model` is a DFN of your own, which then does all the work.

    >>> super_resolve(np.array([[1, 1, 3], [1, 3, 3]], np.float32), 4).shape
    (8, 12)
    """
    scale = checked_scale(scale)
    if sampling not in get_args(SamplingChoice):
        raise TrackdepthError(f'sampling is {sampling!r}; use "auto", "point" or "averaged".')
    clean = checked_depth_map(depth, scale)
    if model is not None:
        architectures = _ARCHITECTURES.values() if sampling == "auto" else [_ARCHITECTURES[sampling]]
        file = read_model(model)
        file.require_architecture(*architectures)
        return _enlarger(file, scale, device, threads)(clean)
    kind = detect_sampling(clean) if sampling == "auto" else sampling
    return _shipped_enlarger(_ARCHITECTURES[kind], scale, device, threads)(clean)


@lru_cache(maxsize=2)
def _shipped_enlarger(architecture: str, scale: int, device: Device, threads: int | None) -> Enlarge:
    return _enlarger(read_model(f"{architecture}-x{scale}"), scale, device, threads)


def _enlarger(model: ModelFile, scale: int, device: Device, threads: int | None) -> Enlarge:
    check_model_scale(model, scale)
    if model.header.architecture == "dfn":
        return Restorer(model, device=device, threads=threads)
    return Sharpener(scale, model=model.path, device=device, threads=threads).at_any_offset
