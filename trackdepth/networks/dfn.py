"""DFN, from Wu, Wang and Li, "Single depth map super-resolution via a deep feedback network" (2021).

    depth -> shallow features -> up -> down -> up -> ... -> down -> up
                                  |             |                    |
                                  +-------------+--- concatenate ----+-> reconstruction -> depth x scale

`DFN(scale, **PAPER)` is the paper's size. docs/super-resolution.md lists where the shipped sizes differ.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from trackdepth.networks.network import Network
from trackdepth.networks.projection import Activation, Layers, ProjectionUnit
from trackdepth.superres.layout import PATCH_SIDE, SCALES

# Section 4: six blocks of an up- and a down-sampling stage, and the up-sampling stage that ends the chain.
PAPER: dict[str, Any] = {"stages": 7, "channels": 64, "feedback": True, "folded": False, "activation": "prelu"}


class FeedbackBlock(nn.Module):
    """Eq. 3.2: T up-sampling stages and T - 1 down-sampling stages, densely connected (Eqs. 3.14 and 3.15)."""

    def __init__(self, layers: Layers, scale: int, stages: int, *, feedback: bool) -> None:
        super().__init__()
        doublings = 1 if layers.folded else scale.bit_length() - 1

        def progressive_up() -> list[nn.Module]:
            return [ProjectionUnit(layers, "up", 2, feedback=feedback) for _ in range(doublings)]

        def one_step_down() -> nn.Module:
            return ProjectionUnit(layers, "down", 2**doublings, feedback=feedback)

        self.ups = nn.ModuleList(nn.Sequential(layers.merge(t), *progressive_up()) for t in range(1, stages + 1))
        self.downs = nn.ModuleList(nn.Sequential(layers.merge(t), one_step_down()) for t in range(1, stages))

    def forward(self, shallow: Tensor) -> Tensor:
        """The high-resolution features of every stage, concatenated."""
        low, high = shallow, self.ups[0](shallow)
        for down, up in zip(self.downs, self.ups[1:], strict=True):
            low = torch.cat([low, down(high)], dim=1)
            high = torch.cat([high, up(low)], dim=1)
        return high


class Reconstruction(nn.Module):
    """Eq. 3.3: a convolution over all the high-resolution features.

    Folded features give a whole block of output pixels at once, through a layer of `hidden` channels if that is not 0.
    With `median` each pixel is the middle one of three values: two surfaces and a steep ramp make a sharp step.
    """

    def __init__(self, layers: Layers, scale: int, stages: int, *, hidden: int, median: bool) -> None:
        super().__init__()
        self.median = median
        self.block_side = scale if layers.folded else 1
        features, reach = stages * layers.channels, 0 if layers.folded else layers.reach
        self.hidden = layers.convolution(features, hidden, reach=0) if hidden else nn.Identity()
        outputs = (3 if median else 1) * self.block_side**2
        self.output = nn.Conv2d(hidden or features, outputs, 2 * reach + 1, padding=reach, bias=layers.bias)

    def forward(self, features: Tensor) -> Tensor:
        blocks = self.output(self.hidden(features))
        if self.median:
            blocks = _median(*blocks.split(self.block_side**2, dim=1), for_training=self.training)
        return functional.pixel_shuffle(blocks, self.block_side)


class DFN(Network):
    """Nx1xHxW depth with no holes -> that depth, `scale` times the size.

    It sees only differences between neighbours and has no biases, so DFN(a * depth + b) = a * DFN(depth) + b for a > 0.
    """

    architecture = "dfn"

    def __init__(
        self,
        scale: int,
        *,
        stages: int = 3,
        channels: int = 64,
        feedback: bool = True,
        folded: bool = True,
        activation: Activation = "leaky_relu",
        hidden: int = 0,
        median: bool = False,
    ) -> None:
        size = {"scale": scale, "stages": stages, "channels": channels, "hidden": hidden}
        super().__init__(**size, feedback=feedback, folded=folded, activation=activation, median=median)
        _check_size(scale, stages, channels)
        self.scale = scale
        layers = Layers(channels, folded, reach=1, bias=False, activation=activation)
        self.shallow = nn.Sequential(layers.convolution(2, channels, 1), layers.convolution(channels, channels, 1))
        self.feedback_block = FeedbackBlock(layers, scale, stages, feedback=feedback)
        self.reconstruction = Reconstruction(layers, scale, stages, hidden=hidden, median=median)

    def forward(self, depth: Tensor) -> Tensor:
        rightward = torch.cat([depth[..., 1:], depth[..., -1:]], dim=3) - depth
        downward = torch.cat([depth[:, :, 1:], depth[:, :, -1:]], dim=2) - depth
        shallow = self.shallow(torch.cat([rightward, downward], dim=1))
        detail = self.reconstruction(self.feedback_block(shallow))
        return functional.interpolate(depth, scale_factor=self.scale, mode="bilinear") + detail

    def example_inputs(self) -> dict[str, Tensor]:
        return {"depth": torch.zeros(1, 1, 8, 8)}


class RealtimeDFN(Network):
    """The same chain on the smallest possible tile, one cell, so that it need run only where there is an edge.

    1 x PATCH_SIDE² x 1 x N patches, as `superres.cells` gathers them -> 1 x 1 x scale x (N * scale) cells side by side.
    """

    architecture = "dfn-realtime"

    def __init__(self, scale: int, *, stages: int = 2, channels: int = 16, feedback: bool = True) -> None:
        super().__init__(scale=scale, stages=stages, channels=channels, feedback=feedback)
        _check_size(scale, stages, channels)
        layers = Layers(channels, folded=True, reach=0, bias=True, activation="leaky_relu")
        self.shallow = nn.Sequential(
            layers.convolution(PATCH_SIDE**2, 2 * channels, 0), layers.convolution(2 * channels, channels, 0)
        )
        self.feedback_block = FeedbackBlock(layers, scale, stages, feedback=feedback)
        self.reconstruction = Reconstruction(layers, scale, stages, hidden=0, median=False)

    def forward(self, patches: Tensor) -> Tensor:
        return self.reconstruction(self.feedback_block(self.shallow(patches)))

    def example_inputs(self) -> dict[str, Tensor]:
        return {"patches": torch.zeros(1, PATCH_SIDE**2, 1, 8)}


def _median(a: Tensor, b: Tensor, c: Tensor, *, for_training: bool) -> Tensor:
    middle = torch.maximum(torch.minimum(a, b), torch.minimum(torch.maximum(a, b), c))
    if not for_training:
        return middle
    # The same value as a masked sum, whose gradient takes a fraction of the time of those of minimum and maximum.
    is_a, is_b = (1 - (value - middle).detach().sign().abs() for value in (a, b))
    is_b = is_b * (1 - is_a)
    return a * is_a + b * is_b + c * (1 - is_a - is_b)


def _check_size(scale: int, stages: int, channels: int) -> None:
    if scale not in SCALES or stages < 1 or channels < 1:
        raise ValueError(f"scale must be one of {SCALES}, and stages and channels at least 1")
