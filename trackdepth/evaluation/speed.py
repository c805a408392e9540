"""The engine's whole cost per colour frame, beside Farneback's flow on the same frames in the same run."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

import cv2
import numpy as np

from trackdepth.engine.baselines import farneback_flow
from trackdepth.engine.engine import DepthEngine
from trackdepth.evaluation.footage import Pair

COLOR_FPS = 240
FRAMES_PER_DEPTH = 8
_WARM_UP_FRAMES = 64
_ROUND_FRAMES = 80  # the two take turns, so that a busy spell on the machine slows both
_FARNEBACK_PER_ROUND = 3


@dataclass(frozen=True)
class Speed:
    mean_ms: float
    p99_ms: float
    farneback_ms: float

    @property
    def times_faster(self) -> float:
        return self.farneback_ms / self.mean_ms


def frame_costs(engine: DepthEngine, pairs: Sequence[Pair], depth_delay: float = 0.0) -> Iterator[float]:
    """Play the pairs to and fro for ever as 240 fps colour with depth on every eighth; yield each frame's seconds."""
    loop = [*pairs, *pairs[-2:0:-1]]
    late = round(depth_delay * COLOR_FPS)
    for index in count():
        started = time.perf_counter()
        if index >= late and (index - late) % FRAMES_PER_DEPTH == 0:
            engine.push_depth(loop[(index - late) % len(loop)].depth, (index - late) / COLOR_FPS)
        engine.push_color(loop[index % len(loop)].rgb, index / COLOR_FPS)
        yield time.perf_counter() - started


def measure_speed(engine: DepthEngine, pairs: Sequence[Pair], *, frames: int = 480, depth_delay: float = 0.0) -> Speed:
    costs = frame_costs(engine, pairs, depth_delay)
    for _ in islice(costs, _WARM_UP_FRAMES + round(depth_delay * COLOR_FPS)):
        pass
    greys = [cv2.cvtColor(pair.rgb, cv2.COLOR_RGB2GRAY) for pair in pairs]
    ours: list[float] = []
    theirs: list[float] = []
    while len(ours) < frames:
        ours += islice(costs, min(_ROUND_FRAMES, frames - len(ours)))
        for _ in range(_FARNEBACK_PER_ROUND):
            first, started = len(theirs) % (len(greys) - 1), time.perf_counter()
            farneback_flow(greys[first], greys[first + 1])
            theirs.append(time.perf_counter() - started)
    return Speed(float(np.mean(ours)) * 1000, float(np.percentile(ours, 99)) * 1000, float(np.median(theirs)) * 1000)
