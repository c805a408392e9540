"""How the "fast" model is trained: it should put its weight on the candidates that the next depth frame bears out."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, grid_sample, pad

from trackdepth.engine.fast.candidates import CANDIDATES, MEASURED_LOGIT
from trackdepth.errors import TrackdepthError, TrackdepthWarning
from trackdepth.evaluation.footage import registered_pairs
from trackdepth.evaluation.scores import TOLERANCE_M, TOLERANCE_SHARE
from trackdepth.networks.network import Network
from trackdepth.sources.opening import open_source
from trackdepth.training.fast_examples import CROP_CELLS, stacked
from trackdepth.training.fast_streams import paired_examples, synthetic_examples
from trackdepth.training.task import Examples, Task, Tensors

MAX_RECORDED_FRAMES = 2000  # 2 GB of examples
_CENTRE = 4  # of the 3x3 labels
_LEAST_LIKELIHOOD = 0.01
_TRUST_WEIGHT = 0.1
_UNSCORED_WEIGHT = 0.3
_RMSE_WEIGHT = 0.3
_EASY_CROP_WRONG = 0.03


class FastTask(Task):
    architecture = "fast"
    examples_name = "cells"
    batch_size = 32
    optimizer = "muon"
    learning_rate = 6e-3
    fine_tuning_rate_factor = 0.003  # a short recording is soon learned by heart
    weight_decay = 0.03
    bfloat16 = False

    def synthetic_examples(self, seed: int) -> Examples:
        return stacked(synthetic_examples(seed))

    def recorded_examples(self, path: Path) -> Examples:
        with open_source(path) as source:
            pairs = registered_pairs(source)
            frames = ((pair, pair.depth) for pair in islice(pairs, MAX_RECORDED_FRAMES))
            examples = stacked(paired_examples(frames, np.random.default_rng(0)))
            if next(pairs, None):
                warnings.warn(
                    f"Only the first {MAX_RECORDED_FRAMES} depth frames of {path} are used.",
                    TrackdepthWarning,
                    stacklevel=1,
                )
        if not examples:
            raise TrackdepthError(f"{path} has no two depth frames with readings and colour, so nothing to train on.")
        return examples

    def draw_batch(self, examples: Tensors, size: int) -> Tensors:
        chosen = torch.randint(len(examples["xy"]), (size,), device=examples["xy"].device)
        return {name: tensor[chosen] for name, tensor in examples.items()}

    def loss(self, network: Network, batch: Tensors) -> Tensor:
        weights, trust, centre_miss, least_miss = _judge(partial(from_every_side, network), batch)
        # Heavy tails give the change of depth a gradient even when it is far off.
        likelihood = (weights * (_closeness(centre_miss) + _closeness(least_miss))).sum(dim=1) / 2
        is_right = ((weights * (least_miss < 1)).sum(dim=1) > 0.5).float()
        doubt = binary_cross_entropy_with_logits(trust, is_right, reduction="none")
        # Pixels that scoring sees count most. A miss there also costs its square, as in RMSE.
        importance = batch["weight"] * torch.where(batch["is_scored"], 1.0, _UNSCORED_WEIGHT)
        losses = ((_TRUST_WEIGHT * doubt - (likelihood + _LEAST_LIKELIHOOD).log()) * importance).sum(dim=1)
        tolerance = TOLERANCE_M + TOLERANCE_SHARE * batch["labels"][:, _CENTRE, None].float()
        squares = (weights * (centre_miss.detach() * tolerance).square()).sum(dim=1)
        square_ratio = (squares * batch["weight"] * batch["is_scored"]).sum(dim=1) / (batch["hold_square_error"] + 1e-4)
        # The score is a ratio to hold, so a slow scene matters as much as a fast one.
        return (
            losses / (batch["hold_wrong"] + _EASY_CROP_WRONG).sqrt() + _RMSE_WEIGHT * (square_ratio + 0.1).sqrt()
        ).mean()

    def validate(self, network: Network, examples: Tensors) -> dict[str, float]:
        """Counts a pixel as right when most of its weight is on candidates that are."""
        wrong = 0.0
        for start in range(0, len(examples["xy"]), self.batch_size):
            batch = {name: tensor[start : start + self.batch_size] for name, tensor in examples.items()}
            weights, _, _, least_miss = _judge(network, batch)
            wrong += (((weights * (least_miss < 1)).sum(dim=1) <= 0.5) * batch["weight"]).sum().item()
        return {"wrong/hold": wrong / max(examples["hold_wrong"].sum().item(), 1e-9)}


def _judge(network: Callable[..., Sequence[Tensor]], batch: Tensors) -> tuple[Tensor, ...]:
    """For the sampled pixels: the candidates' weights, the trust logit, and how far each candidate misses, in
    tolerances, the pixel's own label and the closest of the 3x3 round it."""
    logits, change = network(batch["features"].float(), batch["cues"].float())
    places = batch["xy"][:, None] * (2 / CROP_CELLS) - 1
    logits = grid_sample(logits, places, padding_mode="border", align_corners=False)[:, :, 0]
    movers = batch["movers"].long()
    values = batch["candidates"].float() + pad(change.flatten(1), (1, 0)).gather(1, movers.flatten(1)).view_as(movers)
    labels = batch["labels"].float()
    with torch.no_grad():
        closest = (values[:, :, None] - labels[:, None]).abs().argmin(dim=2)
    misses = [
        (values - label).abs() / (TOLERANCE_M + TOLERANCE_SHARE * label)
        for label in (labels[:, _CENTRE, None], labels.gather(1, closest))
    ]
    return (logits[:, :CANDIDATES] + MEASURED_LOGIT * batch["measured"]).softmax(dim=1), logits[:, CANDIDATES], *misses


def from_every_side(network: Network, *inputs: Tensor) -> list[Tensor]:
    """No feature has a direction, so each crop is mirrored or transposed at random, and the answer turned back."""
    turns = (partial(torch.flip, dims=(2,)), partial(torch.flip, dims=(3,)), partial(torch.transpose, dim0=2, dim1=3))
    chosen = [(turn, torch.rand(len(inputs[0]), 1, 1, 1, device=inputs[0].device) < 0.5) for turn in turns]

    def turned(planes: Tensor, order: int) -> Tensor:
        for turn, is_turned in chosen[::order]:
            planes = torch.where(is_turned, turn(planes), planes)
        return planes

    return [turned(planes, -1) for planes in network(*(turned(planes, 1) for planes in inputs))]


def _closeness(miss: Tensor) -> Tensor:
    return 1 / (1 + 2 * miss.square())
