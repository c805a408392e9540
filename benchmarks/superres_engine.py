"""DFN in the engine, on synthetic truth at 960x540, as ratios to the same engine with nearest-neighbour in its place.

    python benchmarks/superres_engine.py [--models NAME ...]

"fast" is given coarse depth. The paper's networks run at 480x270, and their output is enlarged.
"""

import argparse
from collections import defaultdict

import numpy as np

import trackdepth as td
from trackdepth.evaluation.enlarging import nearest
from trackdepth.evaluation.scores import mean_score, score_frame
from trackdepth.models import read_model
from trackdepth.synthetic import EVALUATION_SEEDS, SyntheticSource

SIZE = (960, 540)
MODELS = ["fast", "autodepthnet", "autodepthnet-separable"]
SCENES = 4
TIMES_S = [0.4 + frame / 240 for frame in range(8)]  # from one depth frame to the next


def play(engine: td.DepthEngine, depth: np.ndarray, colors: list[td.ColorFrame]) -> list[np.ndarray]:
    engine.reset()
    engine.push_depth(depth, colors[0].timestamp)
    return [engine.push(color).depth for color in colors]


def with_and_without_dfn(model: str, seed: int, colors: list[td.ColorFrame]):
    """For each case, its name, its frames with DFN, and its frames with nearest-neighbour."""
    engine = td.DepthEngine(model=model)
    if read_model(model).header.architecture == "autodepthnet":
        depth = SyntheticSource(seed, size=SIZE).measure_at(TIMES_S[0]).depth
        small = play(td.DepthEngine(model=model, size=(SIZE[0] // 2, SIZE[1] // 2)), depth, colors)
        yield f"{model}, output x2", play(engine, depth, colors), [nearest(frame, 2) for frame in small]
        return
    for scale in (2, 4):
        depth = SyntheticSource(seed, size=SIZE, depth_scale=scale).measure_at(TIMES_S[0]).depth
        yield f"{model}, depth x{scale}", play(engine, depth, colors), play(engine, nearest(depth, scale), colors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--models", nargs="+", default=MODELS)
    models = parser.parse_args().models
    scores = defaultdict(list)
    for seed in EVALUATION_SEEDS[:SCENES]:
        source = SyntheticSource(seed, size=SIZE)
        colors, truths = [source.color_at(time) for time in TIMES_S], [source.truth_at(time).depth for time in TIMES_S]
        for model in models:
            for case, ours, plain in with_and_without_dfn(model, seed, colors):
                for truth, *both in zip(truths, ours, plain, strict=True):
                    scored = np.all([truth, *both], axis=0)
                    scores[case].append([score_frame(depth, truth, scored) for depth in both])
    for case, frames in scores.items():
        ours, plain = map(mean_score, zip(*frames, strict=True))
        ratio = ours.ratio_to(plain)
        print(f"{case:34} RMSE {ours.rmse:.4f} m ({ratio.rmse:.3f})  wrong {ours.wrong:.2%} ({ratio.wrong:.3f})")


if __name__ == "__main__":
    main()
