"""From a model's name or path to the loaded model."""

import os
from pathlib import Path

from trackdepth.engine.baselines import BASELINES
from trackdepth.engine.fast.predictor import load_fast
from trackdepth.engine.paper_predictor import load_paper_network
from trackdepth.engine.predictor import Model
from trackdepth.errors import TrackdepthError
from trackdepth.models import Device, choose_device, read_model, shipped_models

MODELS = ("fast", "autodepthnet", "autodepthnet-separable", *BASELINES)
_LOADERS = {"fast": load_fast, "autodepthnet": load_paper_network}  # by architecture


def load_model(model: str | os.PathLike[str], *, device: Device, threads: int | None) -> Model:
    if model not in (*BASELINES, *shipped_models()) and not Path(str(model)).exists():
        raise TrackdepthError(f"There is no model {str(model)!r}. Use {', '.join(MODELS)}, or a trained model's path.")
    if model in BASELINES:
        choose_device(device, gpu_is_faster=False)
        return BASELINES[str(model)]
    file = read_model(model)
    file.require_architecture(*_LOADERS)
    return _LOADERS[file.header.architecture](file, device, threads)
