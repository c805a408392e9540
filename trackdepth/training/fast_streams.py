"""The streams on which the "fast" model trains: synthetic ones at many rates and delays, and users' recordings."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from trackdepth.evaluation.footage import Pair
from trackdepth.frames import DepthMeasurement
from trackdepth.synthetic import SyntheticSource
from trackdepth.training.fast_examples import ExampleMaker
from trackdepth.training.task import Examples

_SIZES = ((480, 270), (480, 270), (320, 240), (512, 384))
_DEPTH_INTERVAL_S = 1 / 30
_FAST_COLOR_SHARE = 0.3
_SLOW_FRAMES = 14
_RECORDED_AGES = (1, 2, 3)


def synthetic_examples(seed: int) -> Iterator[Examples]:
    random = np.random.default_rng(seed)
    if random.random() < _FAST_COLOR_SHARE:
        return _fast_color_examples(seed, random)
    return _same_rate_examples(seed, random)


def paired_examples(
    frames: Iterable[tuple[Pair, np.ndarray]], random: np.random.Generator, ages: Sequence[int] = _RECORDED_AGES
) -> Iterator[Examples]:
    """From colour and depth at one rate, each with its label: the depth arrives `age` frames late."""
    makers: dict[int, ExampleMaker] = {}
    recent: deque[DepthMeasurement] = deque(maxlen=max(ages) + 1)
    for pair, label in frames:
        makers = makers or {
            age: ExampleMaker((pair.rgb.shape[1], pair.rgb.shape[0]), pair.camera, random) for age in ages
        }
        recent.append(DepthMeasurement(pair.depth, pair.timestamp))
        for age, maker in makers.items():
            if maker.push(pair.rgb, pair.timestamp, [recent[-1 - age]] if len(recent) > age else []):
                yield from maker.examples(label)


def _same_rate_examples(seed: int, random: np.random.Generator) -> Iterator[Examples]:
    """One RGB-D camera, which now and then drops a frame."""
    size, color_fps = _SIZES[random.integers(len(_SIZES))], random.choice([30, 30, 120])
    gaps = 1 + (random.random(_SLOW_FRAMES) < random.choice([0, 0, 0, 0.4]))
    times = random.uniform(0, 8) + gaps.cumsum() * _DEPTH_INTERVAL_S
    with SyntheticSource(seed, "varied", size=size, color_fps=color_fps) as source:

        def frame_at(time: float) -> tuple[Pair, np.ndarray]:
            depth = source.measure_at(time).depth
            pair = Pair(source.color_at(time).rgb, depth, time, source.rig.color)
            return pair, _label(depth, source.truth_at(time).depth)

        yield from paired_examples(map(frame_at, times), random, ages=(1, int(random.choice([2, 3, 3, 3, 4]))))


def _fast_color_examples(seed: int, random: np.random.Generator) -> Iterator[Examples]:
    """A fast colour camera with late depth. Colour speeds up only toward the end, since rendering is dear."""
    is_reference = random.random() < 0.5
    delay = 0.09 if is_reference else random.choice([0.0, 0.03, 0.06, 0.09, 0.09, 0.12])
    scored_from = random.uniform(2, 10)
    fast_from = scored_from - delay - 2 * _DEPTH_INTERVAL_S
    # A few glimpses fill the memory of the background, as a long stream would.
    glimpses = fast_from - 0.1 - 0.2 * np.arange(random.integers(0, 6), 0, -1)
    depth_times = np.concatenate(
        [np.sort([*glimpses, *(glimpses + _DEPTH_INTERVAL_S)]), fast_from + np.arange(-3, 12) * _DEPTH_INTERVAL_S]
    )
    color_times = np.concatenate(
        [depth_times[depth_times < fast_from], np.arange(fast_from, scored_from + 0.14, 1 / 240)]
    )
    with SyntheticSource(seed, "reference" if is_reference else "varied", size=_SIZES[0]) as source:
        maker = ExampleMaker(_SIZES[0], source.rig.color, random)
        for index, (before, time) in enumerate(pairwise([-np.inf, *color_times])):
            rgb = source.color_at(time).rgb
            due = depth_times[(before < depth_times + delay) & (depth_times + delay <= time)]
            has_depth = maker.push(rgb, time, [DepthMeasurement(source.measure_at(at).depth, at) for at in due])
            if has_depth and time >= scored_from and index % 3 == 0:
                yield from maker.examples(_label(source.measure_at(time).depth, source.truth_at(time).depth))


def _label(measured: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """What the sensor would read, so that the model keeps to its geometry; and the truth inside its holes."""
    return np.where(measured > 0, measured, -truth)
