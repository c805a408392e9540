"""How AutoDepthNet is trained: a later depth frame is the label, and the loss is RMSE over its valid pixels."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from trackdepth.engine.holes import fill_holes
from trackdepth.engine.intake import resize_depth
from trackdepth.errors import TrackdepthError, TrackdepthWarning
from trackdepth.evaluation.footage import registered_pairs
from trackdepth.motion.view import shrink_image
from trackdepth.networks.network import Network
from trackdepth.sources.opening import open_source
from trackdepth.synthetic import SyntheticSource
from trackdepth.training.frame_pairs import draw_pairs
from trackdepth.training.task import Examples, Task, Tensors

FRAME_SIZE = (480, 270)  # every clip is stored at this size, so that all fit in one tensor
CROP_PX = 192
FRAMES_PER_SCENE = 6
REFERENCE_SCENE_EVERY = 5
FRAME_INTERVALS_S = (1 / 30, 1 / 30, 1 / 30, 1 / 60)
COLOR_RATES_HZ = (30, 60, 240)  # a faster camera blurs less
MAX_RECORDED_FRAMES = 3000  # 2 GB
VALIDATION_AGES = (1, 2, 3)
VALIDATION_PAIRS = 24
STILL_ERROR = 0.01  # as a share of the depth; keeps crops in which nothing moves from ruling the loss


class AutoDepthNetTask(Task):
    architecture = "autodepthnet"
    examples_name = "frames"
    batch_size = 4
    optimizer = "muon"
    fine_tuning_rate_factor = 0.05

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._separable = name.endswith("-separable")
        # With no normalisation layers, only a strong decay keeps the weights from growing until training diverges.
        self.learning_rate, self.weight_decay = (4e-3, 0.1) if self._separable else (1.6e-3, 0.3)

    def network_options(self) -> dict[str, Any]:
        return {"separable": self._separable}

    def synthetic_examples(self, seed: int) -> Examples:
        random = np.random.default_rng(seed).spawn(1)[0]  # apart from the scene's own numbers
        times = random.uniform(0, 2) + random.choice(FRAME_INTERVALS_S) * np.arange(FRAMES_PER_SCENE)
        scene: Literal["reference", "varied"] = "reference" if seed % REFERENCE_SCENE_EVERY == 0 else "varied"
        with SyntheticSource(seed, scene, size=FRAME_SIZE, color_fps=random.choice(COLOR_RATES_HZ)) as source:
            return _clip((source.color_at(time).rgb, source.measure_at(time).depth) for time in times)

    def recorded_examples(self, path: Path) -> Examples:
        with open_source(path) as source:
            pairs = registered_pairs(source)
            clip = _clip((pair.rgb, pair.depth) for pair in islice(pairs, MAX_RECORDED_FRAMES))
            if next(pairs, None):
                message = f"Only the first {MAX_RECORDED_FRAMES} depth frames of {path} are used."
                warnings.warn(message, TrackdepthWarning, stacklevel=1)
        if len(clip["depth"]) < 2:
            raise TrackdepthError(
                f"{path} has {len(clip['depth'])} depth frames with colour; training needs 2 or more."
            )
        return clip

    def draw_batch(self, examples: Tensors, size: int) -> Tensors:
        return draw_pairs(examples, size, CROP_PX)

    def loss(self, network: Network, batch: Tensors) -> Tensor:
        """Each crop's RMSE as a share of hold's, so that a near scene counts as much as a far one."""
        label, held = batch["label"], batch["depth"].abs()
        predicted = network(batch["depth"], batch["color_then"], batch["color_now"])
        yardstick = valid_rmse(held, label) + STILL_ERROR * held.mean(dim=(1, 2, 3))
        return (valid_rmse(predicted, label) / yardstick).mean()

    def validate(self, network: Network, examples: Tensors) -> dict[str, float]:
        """RMSE as a share of hold's, on whole frames and the pixels that are valid in both depth frames."""
        figures = {}
        for age in VALIDATION_AGES:
            starts = (examples["after"] >= age).nonzero().flatten().tolist()
            errors = [_errors(network, examples, then, then + age) for then in _spread(starts, VALIDATION_PAIRS)]
            if errors:
                predicted, held = torch.stack(errors).sum(dim=0).tolist()
                figures[f"RMSE/hold at age {age}"] = predicted / held
        return figures


def valid_rmse(predicted: Tensor, label: Tensor) -> Tensor:
    """The paper's loss, for each of N images: RMSE over the pixels that have a reading in the label."""
    valid = label > 0
    squares = torch.where(valid, predicted - label, 0).square().sum(dim=(1, 2, 3))
    return (squares / valid.sum(dim=(1, 2, 3)).clamp(min=1) + 1e-12).sqrt()  # the root of 0 has no gradient


def _errors(network: Network, frames: Tensors, then: int, now: int) -> Tensor:
    depth, label = (frames["depth"][index].float()[None, None] for index in (then, now))
    predicted = network(depth, frames["color"][then][None], frames["color"][now][None])
    return valid_rmse(torch.cat([predicted, depth]), (label * (depth > 0)).expand(2, -1, -1, -1))


def _spread(items: list[int], most: int) -> list[int]:
    return items[:: -(-len(items) // most) or 1]


def _clip(frames: Iterable[tuple[np.ndarray, np.ndarray]]) -> Examples:
    """Consecutive colour and registered depth in the form that `draw_pairs` reads. Portraits are laid on their side."""
    colors, depths = [], []
    for rgb, depth in frames:
        if depth.shape[0] > depth.shape[1]:
            rgb, depth = rgb.swapaxes(0, 1).copy(), depth.T.copy()
        colors.append(shrink_image(rgb, FRAME_SIZE))
        depths.append(fill_holes(resize_depth(depth, FRAME_SIZE)).astype(np.float16))
    before = np.arange(len(depths))
    return {"color": np.array(colors), "depth": np.array(depths), "before": before, "after": before[::-1]}
