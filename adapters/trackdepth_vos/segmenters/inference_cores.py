"""Cutie's and XMem's `InferenceCore` as segmenters. Both take tensors, and return a chance for each channel."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor

from trackdepth.errors import TrackdepthError
from trackdepth_vos.masks import object_ids
from trackdepth_vos.segmenters.tensors import image_tensor, imagenet_normalized


class CutieSegmenter:
    """Drives `core.step(image, mask, objects)`. Channel 0 is the background; the others are in the order added."""

    def __init__(self, core: Any) -> None:
        self._core = core
        self._ids: list[int] = []
        network = getattr(core, "network", None)
        weights = network.parameters() if isinstance(network, torch.nn.Module) else iter(())
        self._device = next(weights, torch.empty(0)).device

    def __call__(self, rgb: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
        present = [] if mask is None else object_ids(mask)
        self._ids += [object_id for object_id in present if object_id not in self._ids]
        if not self._ids:
            if mask is None:
                raise TrackdepthError("The segmenter has no object to follow yet; give a mask with the first frame.")
            return mask
        with torch.inference_mode():
            labels = torch.from_numpy(mask.astype(np.int64)).to(self._device) if mask is not None and present else None
            chances = self._step(image_tensor(rgb).to(self._device), labels, present)
            if hasattr(self._core, "output_prob_to_mask"):
                return self._core.output_prob_to_mask(chances).cpu().numpy()
            return np.array([0, *self._ids])[torch.as_tensor(chances).argmax(dim=0).cpu().numpy()]

    def remember(self, rgb: np.ndarray, mask: np.ndarray) -> None:
        self(rgb, mask)

    def _step(self, image: Tensor, labels: Tensor | None, present: list[int]) -> Tensor:
        if labels is None:
            return self._core.step(image)
        return self._core.step(image, labels, objects=[object_id for object_id in self._ids if object_id in present])


class XMemSegmenter(CutieSegmenter):
    """XMem takes a normalised image, a plane for each object, and labels that count from 1."""

    def _step(self, image: Tensor, labels: Tensor | None, present: list[int]) -> Tensor:
        if labels is None:
            return self._core.step(imagenet_normalized(image))
        self._core.set_all_labels(list(range(1, len(self._ids) + 1)))
        planes = torch.stack([labels == object_id for object_id in self._ids]).float()
        return self._core.step(imagenet_normalized(image), planes, [self._ids.index(id_) + 1 for id_ in present])
