"""DFN's up- and down-sampling units (Figs. 2 and 3 of the paper), and the layers that they are made of."""

from dataclasses import dataclass
from typing import Literal

from torch import Tensor, nn

Activation = Literal["prelu", "leaky_relu"]
NEGATIVE_SLOPE = 0.2


@dataclass(frozen=True)
class Layers:
    """Makes one network's layers. Each is followed by its activation.

    In the paper a layer that changes the size by f has a kernel of f + 4 and a stride of f: 6, 8, 12 and 20.
    `folded` holds each 2x2 of high-resolution features as four channels of one low-resolution pixel. The 6x6
    deconvolution and convolution are then plain 3x3 convolutions, which compute the same and run much faster.
    `reach` is 1 for those kernels, and 0 for kernels that see no further than their own low-resolution pixel.
    """

    channels: int
    folded: bool
    reach: int
    bias: bool
    activation: Activation

    def convolution(self, inputs: int, outputs: int, reach: int) -> nn.Module:
        return self._activated(nn.Conv2d(inputs, outputs, 2 * reach + 1, padding=reach, bias=self.bias), outputs)

    def merge(self, count: int) -> nn.Module:
        """Brings `count` concatenated feature maps back to the width of one."""
        return self.convolution(count * self.channels, self.channels, reach=0) if count > 1 else nn.Identity()

    def up(self, factor: int) -> nn.Module:
        return self._resampling(nn.ConvTranspose2d, factor)

    def down(self, factor: int) -> nn.Module:
        return self._resampling(nn.Conv2d, factor)

    def _resampling(self, kind: type[nn.Conv2d | nn.ConvTranspose2d], factor: int) -> nn.Module:
        if self.folded:
            return self.convolution(self.channels, self.channels, self.reach)
        overlap = 2 * self.reach
        layer = kind(self.channels, self.channels, factor + 2 * overlap, factor, overlap, bias=self.bias)
        return self._activated(layer, self.channels)

    def _activated(self, layer: nn.Module, outputs: int) -> nn.Module:
        if self.activation == "prelu":
            return nn.Sequential(layer, nn.PReLU(outputs))
        return nn.Sequential(layer, nn.LeakyReLU(NEGATIVE_SLOPE, inplace=True))


class ProjectionUnit(nn.Module):
    """Projects features to the other resolution, projects them back, and corrects the result by what was lost.

    Eqs. 3.4-3.8 for an up-sampling unit, and their mirror, Eqs. 3.9-3.13, for a down-sampling unit.
    """

    def __init__(self, layers: Layers, direction: Literal["up", "down"], factor: int, *, feedback: bool) -> None:
        super().__init__()
        there, back = (layers.up, layers.down) if direction == "up" else (layers.down, layers.up)
        self.feedback = feedback
        self.project = there(factor)
        if feedback:
            self.project_back = back(factor)
            self.project_error = there(factor)

    def forward(self, features: Tensor) -> Tensor:
        projected = self.project(features)
        if not self.feedback:
            return projected
        error = features - self.project_back(projected)
        return projected + self.project_error(error)
