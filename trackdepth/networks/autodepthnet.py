"""AutoDepthNet (Gholami and Xiao): the depth of now, from an older depth frame and the colour of then and now.

    C_t, C_t+δ ─ colour encoder ─ 16 ─ 32 ─ 64 ─ 128 ─┐
    D_t ──────── depth encoder ── 16 ─ 32 ─ 64 ─ 128 ─┤
                                   │    │    │    │  256 bottleneck
                    skips:    "color"  "2"  "3"  "4"  │
                              "depth"   │    │    │   │
    D_t+δ ─── linear 1x1 ──────── 16 ─ 32 ─ 64 ─ 128 ─┘ decoder

Each number is two 3x3 convolutions with ReLU, and their channels. Encoders halve the size by pooling after each, and
the decoder doubles it by a transposed convolution before each. docs/models.md lists what differs from the paper.
"""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from trackdepth.networks.network import Network

MAX_CASCADES = 6
MIN_DEPTH_M = 1e-3
MAX_LOG_CHANGE = 4.0  # keeps every output finite, whatever the input
NEIGHBOURHOOD_PX = 16
DEPTH_FEATURES = 3
COLOR_FEATURES = 8


class AutoDepthNet(Network):
    """The defaults are the paper's network. `skips` names those to keep, as in the figure; None keeps all."""

    architecture = "autodepthnet"

    def __init__(
        self, cascades: int = 4, channels: int = 16, separable: bool = False, skips: Sequence[str] | None = None
    ) -> None:
        super().__init__(cascades=cascades, channels=channels, separable=separable, skips=skips)
        if not 1 <= cascades <= MAX_CASCADES or channels < 1:
            raise ValueError(f"cascades must be 1 to {MAX_CASCADES}, and channels at least 1")
        # For each cascade, the names of the skips from its colour and its depth features.
        names = [("color", "depth"), *((str(cascade),) * 2 for cascade in range(2, cascades + 1))]
        known = {name for pair in names for name in pair}
        kept = known if skips is None else set(map(str, skips))
        if not kept <= known:
            raise ValueError(f"skips must be a list chosen from {sorted(known)}")
        self._skipped = [[name in kept for name in pair] for pair in names]

        widths = [channels * 2**cascade for cascade in range(cascades)]
        self.color_encoder = _Encoder(COLOR_FEATURES, widths, separable)
        self.depth_encoder = _Encoder(DEPTH_FEATURES, widths, separable)
        self.bottleneck = _two_convolutions(2 * widths[-1], 2 * widths[-1], separable)
        self.decoder = nn.ModuleList(
            _DecoderStep(width, width * sum(skipped), separable)
            for width, skipped in zip(widths, self._skipped, strict=True)
        )
        self.head = nn.Conv2d(channels, 1, kernel_size=1)
        for parameter in self.head.parameters():
            nn.init.zeros_(parameter)  # so that training starts from holding the old depth

    def forward(self, depth: Tensor, color_then: Tensor, color_now: Tensor) -> Tensor:
        """Nx1xHxW depth as `fill_holes` gives it, and two NxHxWx3 uint8 pictures, to Nx1xHxW depth. Any size works."""
        log_change = self.log_change(depth, color_then, color_now)
        return depth.abs() * log_change.clamp(-MAX_LOG_CHANGE, MAX_LOG_CHANGE).exp()

    def log_change(self, depth: Tensor, color_then: Tensor, color_now: Tensor) -> Tensor:
        """The head's output: the logarithm of the factor by which each depth has changed."""
        height, width = depth.shape[2:]
        colors = self.color_encoder(self._padded(_color_features(color_then, color_now)))
        depths = self.depth_encoder(self._padded(_depth_features(depth)))
        features = self.bottleneck(functional.max_pool2d(torch.cat([colors[-1], depths[-1]], dim=1), 2))
        for cascade in reversed(range(len(self.decoder))):
            encoded = zip((colors[cascade], depths[cascade]), self._skipped[cascade], strict=True)
            features = self.decoder[cascade](features, [skip for skip, is_kept in encoded if is_kept])
        return self.head(features)[:, :, :height, :width].float()

    def example_inputs(self) -> dict[str, Tensor]:
        then, now = torch.zeros(2, 1, 30, 40, 3, dtype=torch.uint8)
        return {"depth": torch.ones(1, 1, 30, 40), "color_then": then, "color_now": now}

    def _padded(self, features: Tensor) -> Tensor:
        """Grown to a size that every cascade can halve."""
        multiple = 2 ** len(self.decoder)
        below, right = ((multiple - side % multiple) % multiple for side in features.shape[2:])
        padded = functional.pad(features, (0, right, 0, below), mode="replicate")
        return padded.contiguous(memory_format=torch.channels_last)


class _Encoder(nn.ModuleList):
    def __init__(self, inputs: int, widths: Sequence[int], separable: bool) -> None:
        # The first layer stays whole: one filter for each of so few inputs would see too little.
        first = nn.Sequential(_convolution(inputs, widths[0], False), _convolution(widths[0], widths[0], separable))
        super().__init__([first, *(_two_convolutions(width // 2, width, separable) for width in widths[1:])])

    def forward(self, features: Tensor) -> list[Tensor]:
        """The features of each cascade, finest first."""
        cascades: list[Tensor] = []
        for block in self:
            cascades.append(block(functional.max_pool2d(cascades[-1], 2) if cascades else features))
        return cascades


class _DecoderStep(nn.Module):
    def __init__(self, width: int, skip_channels: int, separable: bool) -> None:
        super().__init__()
        self.enlarge = _initialized(nn.ConvTranspose2d(2 * width, width, 3, stride=2, padding=1, output_padding=1))
        self.merge = _two_convolutions(width + skip_channels, width, separable)

    def forward(self, coarse: Tensor, skips: list[Tensor]) -> Tensor:
        return self.merge(torch.cat([self.enlarge(coarse).relu(), *skips], dim=1))


def _two_convolutions(inputs: int, outputs: int, separable: bool) -> nn.Module:
    return nn.Sequential(_convolution(inputs, outputs, separable), _convolution(outputs, outputs, separable))


def _convolution(inputs: int, outputs: int, separable: bool) -> nn.Module:
    if not separable:
        return nn.Sequential(_initialized(nn.Conv2d(inputs, outputs, 3, padding=1)), nn.ReLU(inplace=True))
    depthwise = nn.Conv2d(inputs, inputs, 3, padding=1, groups=inputs, bias=False)
    depthwise.weight.data[:, :, 1, 1] += 0.8  # near the identity and of about unit gain, which trains faster
    return nn.Sequential(depthwise, _initialized(nn.Conv2d(inputs, outputs, 1)), nn.ReLU(inplace=True))


def _initialized(layer: nn.Conv2d | nn.ConvTranspose2d) -> nn.Module:
    """He's initialisation: with no normalisation layers, it alone keeps the signal alive through the bottleneck."""
    weight, bias = layer.parameters()
    nn.init.kaiming_normal_(weight, nonlinearity="relu")
    nn.init.zeros_(bias)
    return layer


def _depth_features(depth: Tensor) -> Tensor:
    """Log depth against the frame's and against its neighbourhood's, so blind to scale; and where the holes were."""
    log_depth = depth.abs().clamp(min=MIN_DEPTH_M).log()
    log_depth = log_depth - log_depth.mean(dim=(2, 3), keepdim=True)
    around = log_depth
    for kernel in ((1, NEIGHBOURHOOD_PX + 1), (NEIGHBOURHOOD_PX + 1, 1)):
        padding = (kernel[0] // 2, kernel[1] // 2)
        around = functional.avg_pool2d(around, kernel, stride=1, padding=padding, count_include_pad=False)
    return torch.cat([2 * log_depth, 2 * torch.tanh(4 * (log_depth - around)), (depth < 0).float()], dim=1)


def _color_features(then: Tensor, now: Tensor) -> Tensor:
    """The new colour and its change, at about unit size, and the change again with its faint part stretched."""
    then, now = (picture.permute(0, 3, 1, 2).float() / 64 for picture in (then, now))
    change = now - then
    faint = torch.cat([change.mean(dim=1, keepdim=True), change.abs().mean(dim=1, keepdim=True)], dim=1)
    return torch.cat([now - now.mean(dim=(2, 3), keepdim=True), 2 * change, 2 * torch.tanh(4 * faint)], dim=1)
