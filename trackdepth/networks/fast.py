"""The network of the "fast" model: an encoder-decoder over cells, which chooses depth instead of drawing it."""

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, relu

from trackdepth.engine.fast.candidates import CANDIDATES
from trackdepth.engine.fast.features import CUES, FEATURES
from trackdepth.networks.network import Network

_HEAD_CHANNELS = 16  # onnxruntime's convolutions work on blocks of 16, so fewer would be no quicker
_LOGIT_GAIN = 4.0


class FastNet(Network):
    architecture = "fast"

    def __init__(self, fine: int = 16, middle: int = 16, coarse: int = 32, bottleneck: int = 2) -> None:
        super().__init__(fine=fine, middle=middle, coarse=coarse, bottleneck=bottleneck)
        self.encode_fine = nn.Conv2d(FEATURES, fine, 1)
        self.encode_middle = nn.Conv2d(fine, middle, 3, stride=2, padding=1)
        self.encode_coarse = nn.Conv2d(middle, coarse, 3, stride=2, padding=1)
        self.bottleneck = nn.ModuleList(
            nn.Conv2d(coarse, coarse, 3, padding=3**index, dilation=3**index) for index in range(bottleneck)
        )
        self.lift_coarse = nn.Conv2d(coarse, middle, 1)
        self.decode_middle = nn.Conv2d(middle, fine, 3, padding=1)
        self.skip = nn.Conv2d(FEATURES, fine, 1)
        self.spread = nn.Conv2d(fine, fine, 3, padding=1, groups=fine)
        self.decode_fine = nn.Conv2d(fine, fine, 1)
        self.head = nn.Conv2d(fine, _HEAD_CHANNELS, 1)
        nn.init.zeros_(self.head.weight)

    def forward(self, features: Tensor, cues: Tensor) -> tuple[Tensor, Tensor]:
        """For each cell: a logit for each candidate and then one for being right; and its change of depth."""
        fine = relu(self.encode_fine(features))
        middle = relu(self.encode_middle(fine))
        coarse = relu(self.encode_coarse(middle))
        for layer in self.bottleneck:
            coarse = relu(layer(coarse) + coarse)
        middle = relu(_doubled(self.lift_coarse(coarse)) + middle)
        fine = relu(self.skip(features) + self.spread(fine) + _doubled(self.decode_middle(middle)))
        head = self.head(relu(self.decode_fine(fine) + fine)).float()
        logits, weights = head[:, : CANDIDATES + 1], head[:, -CUES:]
        return logits * _LOGIT_GAIN, (weights * cues).sum(dim=1, keepdim=True)

    def example_inputs(self) -> dict[str, Tensor]:
        return {"features": torch.zeros(1, FEATURES, 8, 8), "cues": torch.zeros(1, CUES, 8, 8)}


def _doubled(planes: Tensor) -> Tensor:
    return interpolate(planes, scale_factor=2)
