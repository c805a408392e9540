"""The paper's networks at ages 1, 2 and 3, beside "fast" and the Farneback warp, as ratios to hold.

    python benchmarks/paper_networks.py [RECORDING ...] [--models NAME ...]

Without recordings, it scores unseen reference scenes.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import trackdepth as td
from trackdepth.evaluation.footage import Pair, registered_pairs
from trackdepth.evaluation.recordings import score_recording
from trackdepth.evaluation.scores import Score, geometric_mean
from trackdepth.synthetic import EVALUATION_SEEDS, SyntheticSource

AGES = (1, 2, 3)
MODELS = ["farneback", "fast", "autodepthnet", "autodepthnet-separable"]
SCENES = 4
SCENE_TIMES_S = [frame / 30 for frame in range(20)]


def scenes() -> Iterator[tuple[str, list[Pair]]]:
    for seed in EVALUATION_SEEDS[:SCENES]:
        source = SyntheticSource(seed)
        frames = ((source.color_at(time).rgb, source.measure_at(time).depth, time) for time in SCENE_TIMES_S)
        yield f"scene {seed}", [Pair(*frame, source.rig.color) for frame in frames]


def recordings(paths: list[Path]) -> Iterator[tuple[str, list[Pair]]]:
    for path in paths:
        with td.open_source(path) as source:
            yield path.name, list(registered_pairs(source))


def print_row(name: str, model: str, ratios: list[Score]) -> None:
    rmse, wrong = (" ".join(f"{getattr(ratio, figure):.3f}" for ratio in ratios) for figure in ("rmse", "wrong"))
    print(f"{name:20} {model:24} RMSE {rmse}   wrong {wrong}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recordings", nargs="*", type=Path)
    parser.add_argument("--models", nargs="+", default=MODELS)
    arguments = parser.parse_args()
    ratios = defaultdict(list)
    for name, pairs in recordings(arguments.recordings) if arguments.recordings else scenes():
        for model in arguments.models:
            ratios[model].append([result.ratio for result in score_recording(pairs, model, AGES)])
            print_row(name, model, ratios[model][-1])
    for model, rows in ratios.items():
        print_row("geometric mean", model, [geometric_mean(age) for age in zip(*rows, strict=True)])


if __name__ == "__main__":
    main()
