"""Scoring on a recording, where a later depth frame is the truth."""

import os
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from trackdepth.engine.engine import DepthEngine
from trackdepth.errors import TrackdepthError
from trackdepth.evaluation.footage import Pair
from trackdepth.evaluation.scores import Score, mean_score, score_frame
from trackdepth.models import Device

MAX_AGE = 30
_WARM_UP_FRAMES = 2


@dataclass(frozen=True)
class AgeResult:
    """Each figure is a mean over frames."""

    age: int
    frames: int
    error: Score
    hold: Score

    @property
    def ratio(self) -> Score:
        return self.error.ratio_to(self.hold)


def score_recording(
    pairs: Iterable[Pair], model: str | os.PathLike[str] = "fast", ages: Sequence[int] = (1, 3), device: Device = "auto"
) -> list[AgeResult]:
    """At age k, a fresh engine gets depth i-k and then colour i, and its output is compared with depth i."""
    if not ages or not all(1 <= age <= MAX_AGE for age in ages):
        raise TrackdepthError(f"Got the ages {list(ages)}; give numbers of frames from 1 to {MAX_AGE}.")
    recent: deque[Pair] = deque(maxlen=max(ages) + 1)
    engines: dict[int, DepthEngine] = {}
    scores: dict[int, list[tuple[Score, Score | None]]] = {age: [] for age in ages}
    index = -1
    for index, pair in enumerate(pairs):
        engines = engines or {age: DepthEngine(pair.rig, model, device=device) for age in scores}
        recent.append(pair)
        for age, engine in engines.items():
            if index >= age:
                engine.push_depth(recent[-1 - age].depth, recent[-1 - age].timestamp)
            frame = engine.push_color(pair.rgb, pair.timestamp)
            if frame is not None and index >= age + _WARM_UP_FRAMES:
                held = recent[-1 - age].depth
                scored = (held > 0) & (pair.depth > 0)
                if score := score_frame(frame.depth, pair.depth, scored):
                    scores[age].append((score, score_frame(held, pair.depth, scored)))
    if unscored := [age for age, frames in scores.items() if not frames]:
        raise TrackdepthError(
            f"Nothing can be scored at age {unscored[0]}: that takes {unscored[0] + _WARM_UP_FRAMES + 1} depth frames"
            f" with readings, each with its own colour frame, and the recording has {index + 1} such pairs."
            " Give a longer recording, or a lower age."
        )
    return [AgeResult(age, len(frames), *map(mean_score, zip(*frames, strict=True))) for age, frames in scores.items()]
