"""The refiner: a small U-Net that reads the evidence round one object and says which pixels are the object's."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from trackdepth.networks.network import Network
from trackdepth_vos.evidence import ANCHOR_MASK_PLANE, LAST_MASK_PLANE, PLANES
from trackdepth_vos.tracks import REFINER

WIDTHS = (16, 32, 48, 64)  # at 1/2 to 1/16 of the window; onnxruntime works in blocks of 16
CARRIED_LOGIT = 3.0  # an untrained network believes the carried masks this much


class MaskRefiner(Network):
    architecture = REFINER

    def __init__(self) -> None:
        super().__init__()
        self.stem = _layer(PLANES, WIDTHS[1], kernel=2, stride=2)
        self.fine = _layer(WIDTHS[1], WIDTHS[0], kernel=1)
        self.down = nn.ModuleList(
            nn.Sequential(_layer(max(finer, WIDTHS[1]), width, stride=2), _Residual(width))
            for finer, width in pairwise(WIDTHS)
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarser, width, 1) for width, coarser in pairwise(WIDTHS))
        self.up = nn.ModuleList(_Residual(width) for width in WIDTHS[:-1])
        self.bottom = _Residual(WIDTHS[-1])
        self.last = _layer(WIDTHS[0], WIDTHS[0])
        self.head = nn.Conv2d(WIDTHS[0], 4, 1)
        for parameter in self.head.parameters():
            nn.init.zeros_(parameter)

    def logits(self, planes: Tensor) -> Tensor:
        """N x PLANES x H x W values from 0 to 255, with sides that 16 divides, to Nx1xHxW."""
        planes = planes * (1 / 128) - 1
        features = self.stem(planes)
        skips = [self.fine(features)]
        for block in self.down:
            skips.append(features := block(features))
        features = self.bottom(features)
        for level in reversed(range(len(self.up))):
            features = self.up[level](
                skips[level] + functional.interpolate(self.narrow[level](features), scale_factor=2.0)
            )
        carried = (
            planes[:, ANCHOR_MASK_PLANE : ANCHOR_MASK_PLANE + 1] + planes[:, LAST_MASK_PLANE : LAST_MASK_PLANE + 1]
        )
        return functional.pixel_shuffle(self.head(self.last(features)), 2).float() + carried * (CARRIED_LOGIT / 2)

    def forward(self, planes: Tensor) -> Tensor:
        """The chance that each pixel is the object's."""
        return self.logits(planes).sigmoid()

    def example_inputs(self) -> dict[str, Tensor]:
        return {"planes": torch.zeros(1, PLANES, 48, 64)}


class _Residual(nn.Conv2d):
    def __init__(self, width: int) -> None:
        super().__init__(width, width, 3, padding=1)

    def forward(self, features: Tensor) -> Tensor:
        return (super().forward(features) + features).relu()


def _layer(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding=(kernel - 1) // 2)
    nn.init.kaiming_normal_(convolution.weight, nonlinearity="relu")
    return nn.Sequential(convolution, nn.ReLU(inplace=True))
