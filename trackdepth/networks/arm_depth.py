"""The network that tells how far an arm has moved in depth since depth was last measured."""

import torch
from torch import Tensor, nn

from trackdepth.body.arms import ARCHITECTURE, FEATURES, UNIT_M, UNIT_S
from trackdepth.networks.network import Network


class ArmDepthNet(Network):
    architecture = ARCHITECTURE

    def __init__(self, width: int = 128, depth: int = 3) -> None:
        super().__init__(width=width, depth=depth)
        self.first, self.last = nn.Linear(FEATURES, width), nn.Linear(width, 4)
        self.hidden = nn.ModuleList(nn.Linear(width, width) for _ in range(depth - 1))

    def example_inputs(self) -> dict[str, Tensor]:
        return {"features": torch.zeros(2, FEATURES)}

    def forward(self, features: Tensor) -> Tensor:
        """Nx4: the elbow's and the wrist's change of depth in metres, which is 0 at age 0; then their rates in m/s."""
        state = nn.functional.silu(self.first(features))
        for layer in self.hidden:
            state = state + nn.functional.silu(layer(state))
        output, age = self.last(state), features[:, :1] + 1
        return UNIT_M * torch.cat([output[:, :2] * age.clamp(max=1), output[:, 2:] / UNIT_S], dim=1)
