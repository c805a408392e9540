"""From a model's name or path to its predictor."""

import os
from pathlib import Path
from pkgutil import resolve_name

from trackdepth.engine.baselines import BASELINES
from trackdepth.engine.predictor import Predictor
from trackdepth.errors import TrackdepthError
from trackdepth.models import choose_device, read_model, shipped_models

# By architecture. Each is called as Predictor(model_file, device=..., threads=...).
_PREDICTORS = {
    "fast": "trackdepth.engine.fast.predictor:FastPredictor",
    "autodepthnet": "trackdepth.engine.paper_predictor:PaperPredictor",
}
MODELS = ("fast", "autodepthnet", "autodepthnet-separable", *BASELINES)


def load_predictor(model: str | os.PathLike[str], *, device: str, threads: int | None) -> Predictor:
    if model not in (*BASELINES, *shipped_models()) and not Path(str(model)).exists():
        raise TrackdepthError(f"There is no model {str(model)!r}. Use {', '.join(MODELS)}, or a trained model's path.")
    if model in BASELINES:
        choose_device(device, gpu_is_faster=False)
        return BASELINES[str(model)]()
    file = read_model(model)
    file.require_architecture(*_PREDICTORS)
    return resolve_name(_PREDICTORS[file.header.architecture])(file, device=device, threads=threads)
