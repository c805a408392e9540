"""Finding the DFN for a scale."""

from os import PathLike

from trackdepth.errors import TrackdepthError
from trackdepth.models import ModelHeader, Runner, load_runner, read_model
from trackdepth.superres.layout import checked_scale


def load_dfn(
    architecture: str, scale: int, model: str | PathLike[str] | None, device: str, threads: int | None
) -> tuple[ModelHeader, Runner]:
    """The shipped network of that architecture and scale, or `model` once it is known to be such a one."""
    scale = checked_scale(scale)
    file = read_model(f"{architecture}-x{scale}" if model is None else model)
    file.require_architecture(architecture)
    if (trained := file.header.options["scale"]) != scale:
        raise TrackdepthError(f"{file.path} enlarges by {trained}, and scale is {scale}. Give a model for that scale.")
    return file.header, load_runner(file, device=device, threads=threads)
