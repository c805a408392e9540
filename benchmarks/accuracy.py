"""Depth models on real recordings and on the reference scene, as ratios to holding the old depth.

python -m benchmarks.accuracy DATA [MODEL...], where DATA holds the folders rgbd/ and noisy/.
"""

import argparse
from pathlib import Path

import trackdepth as td
from trackdepth.evaluation.footage import registered_pairs
from trackdepth.evaluation.recordings import score_recording
from trackdepth.evaluation.scores import geometric_mean
from trackdepth.evaluation.truth import TruthScorer
from trackdepth.synthetic import SyntheticSource

REFERENCE_SEEDS = range(10, 14)
TIMED_SIZE = (480, 270)


def row(name, scores):
    print(f"| {name} | " + " | ".join(f"{score.rmse:.3f} | {score.wrong:.3f}" for score in scores) + " |", flush=True)


def recordings(data, model, size):
    print(f"\n{model} at {size or 'the stored size'}: RMSE and wrong pixels at age 1, then at age 3")
    in_the_mean = []
    for folder in sorted(data.glob("rgbd/*")) + sorted(data.glob("noisy/*")):
        with td.open_source(folder) as source:
            ratios = [result.ratio for result in score_recording(registered_pairs(source, size), model)]
        row(folder.name, ratios)
        if folder.parent.name == "rgbd":
            in_the_mean.append(ratios)
    row("geometric mean over rgbd", map(geometric_mean, zip(*in_the_mean, strict=True)))


def reference(models):
    scorers = {model: TruthScorer() for model in models}
    for seed in REFERENCE_SEEDS:
        with SyntheticSource(seed) as source:
            engines = {model: td.DepthEngine(source.rig, model) for model in models}
            for item in source:
                frames = {model: frame for model, engine in engines.items() if (frame := engine.push(item))}
                truth = source.truth_at(item.timestamp).depth if frames else None
                for model, frame in frames.items():
                    scorers[model].add(frame, truth)
    for model, scorer in scorers.items():
        print(f"\n{model} on the reference scene: {scorer.result()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", nargs="*", default=["fast", "dis", "farneback"])
    arguments = parser.parse_args()
    for name in arguments.models:
        recordings(arguments.data, name, None)
    recordings(arguments.data, arguments.models[0], TIMED_SIZE)
    reference(arguments.models)
