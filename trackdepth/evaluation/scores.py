"""The two figures by which depth is scored, and how they add up."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from trackdepth.kernels import inlined, kernel

TOLERANCE_M = 0.01
TOLERANCE_SHARE = 0.02
_CONFIDENCE_BINS = 4096


@dataclass(frozen=True)
class Score:
    rmse: float  # metres
    wrong: float  # the share of pixels that match no true value in the 3x3 round them

    def ratio_to(self, other: "Score") -> "Score":
        """NaN where the other makes no error at all."""
        return Score(*(a / b if b > 0 else np.nan for a, b in ((self.rmse, other.rmse), (self.wrong, other.wrong))))


def score_frame(depth: np.ndarray, truth: np.ndarray, scored: np.ndarray) -> Score | None:
    """Over the pixels of the mask `scored`; None if there are none. An output of 0 is an error like any other."""
    if not (count := np.count_nonzero(scored)):
        return None
    squares, wrong = _sum_errors(depth, truth, scored)
    return Score(float(np.sqrt(squares / count)), float(wrong / count))


def mean_score(scores: Iterable[Score | None]) -> Score:
    figures = [(score.rmse, score.wrong) for score in scores if score]
    return Score(*np.mean(figures, axis=0).tolist()) if figures else Score(np.nan, np.nan)


def geometric_mean(scores: Iterable[Score]) -> Score:
    with np.errstate(divide="ignore"):
        return Score(*np.exp(np.log([(score.rmse, score.wrong) for score in scores]).mean(axis=0)).tolist())


@kernel
def wrong_pixels(depth: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Where depth is more than 1 cm + 2% away from every valid true value in the 3x3 round it."""
    wrong = np.empty(depth.shape, np.bool_)
    for y in range(depth.shape[0]):
        for x in range(depth.shape[1]):
            wrong[y, x] = _is_wrong(depth[y, x], truth, y, x)
    return wrong


@kernel
def _sum_errors(depth: np.ndarray, truth: np.ndarray, scored: np.ndarray) -> tuple[float, int]:
    """The sum of squared errors, and the number of wrong pixels."""
    squares, wrong = 0.0, 0
    for y in range(depth.shape[0]):
        for x in range(depth.shape[1]):
            if scored[y, x]:
                squares += (depth[y, x] - truth[y, x]) ** 2
                wrong += _is_wrong(depth[y, x], truth, y, x)
    return squares, wrong


@inlined
def _matches(value: float, true: float) -> bool:
    return true > 0 and abs(value - true) <= TOLERANCE_M + TOLERANCE_SHARE * true


@inlined
def _is_wrong(value: float, truth: np.ndarray, y: int, x: int) -> bool:
    if _matches(value, truth[y, x]):  # as most pixels do
        return False
    is_matched = False
    for row in range(max(y - 1, 0), min(y + 2, truth.shape[0])):
        for column in range(max(x - 1, 0), min(x + 2, truth.shape[1])):
            is_matched |= _matches(value, truth[row, column])
    return not is_matched


class ConfidenceTally:
    """How well confidence tells right pixels from wrong ones, over any number of frames."""

    def __init__(self) -> None:
        self._counts = np.zeros(2 * _CONFIDENCE_BINS, np.int64)

    def add(self, confidence: np.ndarray, wrong: np.ndarray) -> None:
        bins = (confidence * (_CONFIDENCE_BINS - 1)).astype(np.intp) + wrong * _CONFIDENCE_BINS
        self._counts += np.bincount(bins.ravel(), minlength=self._counts.size)

    @property
    def area_under_roc(self) -> float:
        """The chance that a right pixel has more confidence than a wrong one; ties count half."""
        right, wrong = self._counts.reshape(2, -1).astype(float)
        pairs = right.sum() * wrong.sum()
        return float(right @ (np.cumsum(wrong) - wrong / 2) / pairs) if pairs else np.nan
