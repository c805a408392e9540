"""Scoring a clip that has true masks: either propagation from some of them, or masks that were saved before."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from trackdepth.errors import TrackdepthError
from trackdepth_vos.datasets import images_in
from trackdepth_vos.mask_files import MaskFiles
from trackdepth_vos.propagator import MaskPropagator
from trackdepth_vos.scores import ClipScorer, Score
from trackdepth_vos.videos import propagate

Labelled = Iterable[tuple[np.ndarray, np.ndarray | None]]  # frames, each with its mask if it has one


def score_propagation(
    frames: Labelled, propagator: MaskPropagator, *, every: int = 5, two_sided: bool = False
) -> dict[int, Score]:
    """Give every `every`-th true mask as a keyframe, and score the frames that have the others."""
    truths: deque[np.ndarray | None] = deque()

    def sparse() -> Labelled:
        seen = 0
        for rgb, truth in frames:
            is_keyframe = seen % every == 0
            seen += truth is not None
            truths.append(None if is_keyframe else truth)
            yield rgb, truth if is_keyframe else None

    scorer = ClipScorer()
    for _, mask in propagate(sparse(), propagator, two_sided=two_sided, partial=False):
        if (truth := truths.popleft()) is not None:
            scorer.add(mask, truth)
    return scorer.scores()


def score_saved(results: Path, truths: Path, *, skip_ends: bool = True) -> dict[int, Score]:
    """Score a folder of masks against those of the same names. DAVIS leaves out the first frame and the last."""
    scorer, files, saved = ClipScorer(), MaskFiles(), {path.stem: path for path in images_in(results)}
    for path in images_in(truths)[1:-1] if skip_ends else images_in(truths):
        if path.stem not in saved:
            raise TrackdepthError(f"{results} has no mask for {path}. Save one for each frame that has a true mask.")
        truth = files.read(path)
        scorer.add(files.read(saved[path.stem], (truth.shape[1], truth.shape[0])), truth)
    return scorer.scores()
