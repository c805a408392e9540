"""What the two mask tasks share: where their runs of frames come from, and the Jaccard loss."""

from __future__ import annotations

import warnings
from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from trackdepth.errors import TrackdepthError, TrackdepthWarning
from trackdepth.training.task import Examples, Task
from trackdepth_vos.datasets import Clip, find_clips
from trackdepth_vos.history import History, Stretch
from trackdepth_vos.mask_files import MaskFiles
from trackdepth_vos.masks import object_ids
from trackdepth_vos.training.scenes import PuppetScene

RUN_FRAMES = 6  # a keyframe and the frames to which its mask is carried
MAX_RECORDED_RUNS = 2000  # 4 GB
MAX_VALIDATION_RUNS = 64
MIN_OBJECT_PIXELS = 30


class MaskTask(Task):
    optimizer = "muon"

    @abstractmethod
    def example(self, run: Stretch, insides: list[np.ndarray], random: np.random.Generator) -> Examples:
        """One run of one object, without the axis that counts examples. `insides` are its boolean masks."""

    def synthetic_examples(self, seed: int) -> Examples:
        random = np.random.default_rng(seed).spawn(1)[0]  # apart from the scene's own numbers
        while True:
            frames = list(PuppetScene(seed).frames(RUN_FRAMES))
            # Played backward, a scene gives a second run at no cost.
            examples = [*self._examples(frames, random), *self._examples(frames[::-1], random)]
            if examples:
                return _stacked(examples)
            seed = int(random.integers(2**32, 2**62))

    def recorded_examples(self, path: Path) -> Examples:
        random, clips = np.random.default_rng(0), find_clips(path)
        share = -(-MAX_RECORDED_RUNS // len(clips))
        each = (islice((e for run in _runs(clip) for e in self._examples(run, random)), share) for clip in clips)
        examples = list(islice((example for of_clip in each for example in of_clip), MAX_RECORDED_RUNS))
        if not examples:
            raise TrackdepthError(f"{path} has no clip with an object and {RUN_FRAMES} frames that have masks.")
        if len(examples) == MAX_RECORDED_RUNS:
            warnings.warn(f"Only {MAX_RECORDED_RUNS} runs of frames from {path} are used.", TrackdepthWarning, 1)
        return _stacked(examples)

    def _examples(self, frames: list[tuple[np.ndarray, np.ndarray]], random: np.random.Generator) -> Iterator[Examples]:
        history = History(frames[0][0], 0)
        pictures = [history.newest, *(history.add(rgb, index).picture for index, (rgb, _) in enumerate(frames[1:], 1))]
        for object_id in object_ids(frames[0][1]):
            insides = [mask == object_id for _, mask in frames]
            if np.count_nonzero(insides[0]) >= MIN_OBJECT_PIXELS:
                yield self.example(Stretch(pictures, history.motion), insides, random)


def jaccard_loss(logits: Tensor, label: Tensor) -> Tensor:
    """The paper's loss, one less the soft Jaccard index, with cross-entropy added to keep the chances honest."""
    chances = logits.sigmoid()
    shared = (chances * label).sum(dim=(1, 2, 3))
    jaccard = (shared + 1) / ((chances + label).sum(dim=(1, 2, 3)) - shared + 1)
    return 1 - jaccard.mean() + 2 * functional.binary_cross_entropy_with_logits(logits, label)


def jaccard(chances: Tensor, label: Tensor) -> float:
    first, second = chances > 0.5, label > 0.5
    return (((first & second).sum(dim=(1, 2, 3)) + 1) / ((first | second).sum(dim=(1, 2, 3)) + 1)).mean().item()


def coins(count: int, like: Tensor) -> Tensor:
    """A random boolean for each of `count` examples, shaped to choose between two of `like`."""
    return torch.rand(count, *[1] * (like.ndim - 1), device=like.device) < 0.5


def _runs(clip: Clip) -> Iterator[list[tuple[np.ndarray, np.ndarray]]]:
    """Runs of the frames that have masks; YouTube-VOS has one for every fifth."""
    run = []
    for _, frame, mask in clip.labelled(MaskFiles()):
        if mask is not None:
            run.append((frame.rgb, mask))
        if len(run) == RUN_FRAMES:
            yield run
            run = run[-1:]


def _stacked(examples: list[Examples]) -> Examples:
    return {name: np.stack([example[name] for example in examples]) for name in examples[0]}
