"""The paper's variant for masks: AutoDepthNet with a mask in place of the depth, and a mask head.

The mask is shown as a near surface before a far one, so that weights trained on depth are a good start.
"""

from torch import Tensor

from trackdepth.networks.autodepthnet import AutoDepthNet
from trackdepth_vos.tracks import PAPER

RELIEF = 0.6  # the logarithm of how much nearer the object is shown than its background
SHARPNESS = 10.0  # logits from background to object


class MaskAutoDepthNet(AutoDepthNet):
    architecture = PAPER

    def logits(self, mask: Tensor, color_then: Tensor, color_now: Tensor) -> Tensor:
        """An Nx1xHxW mask from 0 to 1, and two NxHxWx3 uint8 pictures, to Nx1xHxW."""
        change = self.log_change((-RELIEF * mask).exp(), color_then, color_now)
        return SHARPNESS * (mask - 0.5 - change / RELIEF)

    def forward(self, mask: Tensor, color_then: Tensor, color_now: Tensor) -> Tensor:
        """The chance that each pixel is the object's now."""
        return self.logits(mask, color_then, color_now).sigmoid()

    def example_inputs(self) -> dict[str, Tensor]:
        inputs = super().example_inputs()
        return {"mask": inputs.pop("depth"), **inputs}
