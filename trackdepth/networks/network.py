"""What every network shares, and the table that finds one by its architecture's name."""

from abc import ABC, abstractmethod
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from trackdepth.errors import TrackdepthError

MAX_OPTION = 4096  # options count layers and channels
MAX_PARAMETERS = 500_000_000  # in float16, these fill the largest model file
ENTRY_POINT_GROUP = "trackdepth.architectures"
ARCHITECTURES = {
    "fast": "trackdepth.networks.fast:FastNet",
    "arm-depth": "trackdepth.networks.arm_depth:ArmDepthNet",
    "dfn": "trackdepth.networks.dfn:DFN",
    "dfn-realtime": "trackdepth.networks.dfn:RealtimeDFN",
    "autodepthnet": "trackdepth.networks.autodepthnet:AutoDepthNet",
}


class Network(nn.Module, ABC):
    """A torch module that can be saved as a model file. A subclass passes its constructor's arguments up."""

    architecture: ClassVar[str]

    def __init__(self, **options: Any) -> None:
        super().__init__()
        self.options = options

    @property
    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.parameters())

    @abstractmethod
    def example_inputs(self) -> dict[str, Tensor]:
        """Small arguments for `forward`, by name and in order: uint8 pictures are NHWC, and all else is NCHW.

        The saved graph takes any batch size, height and width.
        """


def build_network(architecture: str, options: dict[str, Any]) -> Network:
    """An untrained network. A model file can name only what is in the table or in an installed entry point."""
    known = {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)} | ARCHITECTURES
    if architecture not in known:
        raise TrackdepthError(f"The architecture {architecture!r} is unknown; this trackdepth has {', '.join(known)}.")
    construct = resolve_name(known[architecture])
    try:
        if any(isinstance(value, int) and value > MAX_OPTION for value in options.values()):
            raise ValueError(f"no option may be above {MAX_OPTION}")
        with torch.device("meta"):  # shapes alone, which take no memory
            parameters = construct(**options).parameter_count
        if parameters > MAX_PARAMETERS:
            raise ValueError(f"it would have {parameters:,} parameters, and the limit is {MAX_PARAMETERS:,}")
    except (TypeError, ValueError, RuntimeError) as error:
        raise TrackdepthError(f"Cannot build {architecture!r} with the options {options}: {error}") from error
    return construct(**options)
