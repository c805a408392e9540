"""How the refiner is trained: along a run of frames, each time fed the mask that it made itself the frame before."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from trackdepth.networks.network import Network
from trackdepth.training.task import Examples, Tensors
from trackdepth_vos.evidence import ANCHOR_MASK_PLANE, LAST_MASK_PLANE
from trackdepth_vos.history import Stretch
from trackdepth_vos.networks.refiner import MaskRefiner
from trackdepth_vos.tracks import REFINER, Track
from trackdepth_vos.training.mask_task import MAX_VALIDATION_RUNS, MaskTask, coins, jaccard, jaccard_loss
from trackdepth_vos.windows import Layer, Window, scaling, transformed

SIDE = 144  # every window is cut to this square, so that all fit in one tensor
DETAIL_SIDES = (100, 180)  # the range of a window's natural side, which sets its scale


class RefinerTask(MaskTask):
    architecture = examples_name = REFINER
    batch_size = 3
    learning_rate = 3e-3
    weight_decay = 0.03
    fine_tuning_rate_factor = 0.1

    def example(self, run: Stretch, insides: list[np.ndarray], random: np.random.Generator) -> Examples:
        """The true masks place the windows, and no plane shows more of them than the keyframe's."""
        pixels = random.uniform(*DETAIL_SIDES) ** 2
        track = Track.of_keyframe(run.pictures[0], insides[0], lambda box: Window.around(box, pixels, (SIDE, SIDE)))
        planes, sources, masks = [], [], [track.mask.image]
        for hop, inside in zip(run.hops(), insides[1:], strict=True):
            evidence = track.observe(hop, Window.around(track.box, pixels, (SIDE, SIDE)))
            to_grid = scaling(2 / SIDE, -0.5, -0.5) @ track.mask.window.from_frame  # -1 to 1, for grid_sample
            mask = Layer.of_mask(inside, evidence.window)
            planes.append(evidence.planes[:LAST_MASK_PLANE])
            ways = evidence.sources, transformed(evidence.window.cells.points, evidence.background)
            sources.append([transformed(points, to_grid).transpose(2, 0, 1) for points in ways])
            masks.append(mask.image)
            track = track.moved_to(mask, evidence.anchor, hop.picture) or Track(mask, track.box, evidence.anchor)
        return {"planes": np.array(planes), "sources": np.array(sources, np.float16), "masks": np.array(masks)}

    def draw_batch(self, examples: Tensors, size: int) -> Tensors:
        chosen = torch.randint(len(examples["masks"]), (size,), device=examples["masks"].device)
        planes, sources, masks = (examples[name][chosen] for name in ("planes", "sources", "masks"))
        for axis in (-1, -2):
            mirrored, flip = sources.flip(axis), coins(size, masks)
            mirrored[:, :, :, -1 - axis].neg_()
            planes = torch.where(flip[..., None], planes.flip(axis), planes)
            sources = torch.where(flip[..., None, None], mirrored, sources)
            masks = torch.where(flip, masks.flip(axis), masks)
        planes[:, :, :3] = torch.where(coins(size, planes), planes[:, :, :3].flip(2), planes[:, :, :3])
        return {"planes": planes, "sources": sources, "masks": masks}

    def loss(self, network: Network, batch: Tensors) -> Tensor:
        return torch.stack([jaccard_loss(logits, label) for logits, label in _unrolled(network, batch)]).mean()

    def validate(self, network: Network, examples: Tensors) -> dict[str, float]:
        runs = {name: values[:MAX_VALIDATION_RUNS] for name, values in examples.items()}
        refined = [jaccard(logits.sigmoid(), label) for logits, label in _unrolled(network, runs)]
        carried = runs["planes"][:, :, ANCHOR_MASK_PLANE].flatten(0, 1)[:, None] / 255
        by_flow = jaccard(carried, runs["masks"][:, 1:].flatten(0, 1)[:, None] / 255)
        return {"J": float(np.mean(refined)), "J by flow alone": by_flow}


def _unrolled(network: Network, runs: Tensors) -> Iterator[tuple[Tensor, Tensor]]:
    """The logits and the label of each frame after the keyframe."""
    assert isinstance(network, MaskRefiner)
    masks = runs["masks"][:, :, None].float()
    last = masks[:, 0]
    for step in range(masks.shape[1] - 1):
        grids = functional.interpolate(runs["sources"][:, step].flatten(1, 2).float(), (SIDE, SIDE), mode="bilinear")
        carried = [
            functional.grid_sample(last, grid, align_corners=False) for grid in grids.permute(0, 2, 3, 1).split(2, 3)
        ]
        planes = torch.cat([runs["planes"][:, step].float(), *carried], dim=1)
        logits = network.logits(planes.contiguous(memory_format=torch.channels_last))
        yield logits, masks[:, step + 1] / 255
        last = 255 * logits.detach().sigmoid()
