"""What every network shares, and the table that finds one by its architecture's name."""

from abc import ABC, abstractmethod
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any, ClassVar

from torch import Tensor, nn

from trackdepth.errors import TrackdepthError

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
    try:
        return resolve_name(known[architecture])(**options)
    except (TypeError, ValueError) as error:
        raise TrackdepthError(f"Cannot build {architecture!r} with the options {options}: {error}") from error
