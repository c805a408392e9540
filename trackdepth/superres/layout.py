"""The sizes on which the networks, their training and the code that runs them agree."""

from numbers import Real

from trackdepth.errors import TrackdepthError
from trackdepth.models import ModelFile

SCALES = (2, 4, 8, 16)
PATCH_SIDE = 6  # of the samples that the real-time network sees round each cell


def checked_scale(scale: int) -> int:
    if not isinstance(scale, Real) or scale not in SCALES:
        raise TrackdepthError(f"scale is {scale!r}; depth can be enlarged by 2, 4, 8 or 16.")
    return int(scale)


def check_model_scale(model: ModelFile, scale: int) -> None:
    if (trained := model.header.options["scale"]) != scale:
        raise TrackdepthError(f"{model.path} enlarges by {trained}, and scale is {scale}. Give a model for that scale.")
