"""Scoring on a synthetic scene, which knows the depth between the sensor's frames and inside its holes."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from trackdepth.engine.intake import resize_depth
from trackdepth.evaluation.scores import ConfidenceTally, Score, mean_score, score_frame, wrong_pixels
from trackdepth.frames import DepthFrame


@dataclass(frozen=True)
class TruthResult:
    frames: int
    error: Score  # where the sensor's last frame has a reading
    hold: Score
    ratio: Score
    in_holes: Score  # where it has none, and the model gives depth
    holes_filled: float  # the share of those holes that get depth
    confidence_auc: float  # over every pixel that gets depth
    by_age_ms: dict[int, Score]  # the model's error as it moves on from one depth frame to the next


class TruthScorer:
    def __init__(self) -> None:
        self._model: list[Score | None] = []
        self._hold: list[Score | None] = []
        self._in_holes: list[Score | None] = []
        self._by_age_ms: dict[int, list[Score | None]] = defaultdict(list)
        self._hole_pixels = self._filled_pixels = 0
        self._confidence = ConfidenceTally()

    def add(self, frame: DepthFrame, truth: np.ndarray) -> Score | None:
        """Score a frame, whose measurement is registered to the colour, against the true depth. Gives hold's score."""
        held, truth = (resize_depth(depth, frame.depth.shape[::-1]) for depth in (frame.measurement.depth, truth))
        scored, holes, given = (truth > 0) & (held > 0), (truth > 0) & (held == 0), (truth > 0) & (frame.depth > 0)
        self._model.append(score_frame(frame.depth, truth, scored))
        self._hold.append(score_frame(held, truth, scored))
        self._in_holes.append(score_frame(frame.depth, truth, holes & given))
        self._by_age_ms[round(frame.depth_age * 1000)].append(self._model[-1])
        self._hole_pixels += int(np.count_nonzero(holes))
        self._filled_pixels += int(np.count_nonzero(holes & given))
        self._confidence.add(frame.confidence[given], wrong_pixels(frame.depth, truth)[given])
        return self._hold[-1]

    def result(self) -> TruthResult:
        model, hold = mean_score(self._model), mean_score(self._hold)
        return TruthResult(
            frames=len(self._model),
            error=model,
            hold=hold,
            ratio=model.ratio_to(hold),
            in_holes=mean_score(self._in_holes),
            holes_filled=self._filled_pixels / self._hole_pixels if self._hole_pixels else np.nan,
            confidence_auc=self._confidence.area_under_roc,
            by_age_ms={age: mean_score(scores) for age, scores in sorted(self._by_age_ms.items())},
        )
