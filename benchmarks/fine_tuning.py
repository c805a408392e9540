"""What fine-tuning on the first half of a recording gains on the second half.

python benchmarks/fine_tuning.py RECORDING [--model fast] [--minutes 5]
"""

import argparse
import tempfile
from pathlib import Path

import trackdepth as td
from trackdepth.evaluation.footage import Pair, registered_pairs
from trackdepth.evaluation.recordings import score_recording
from trackdepth.training.job import Job, train
from trackdepth.training.progress import PrintedProgress
from trackdepth.training.trainer import Budget

AGES = (1, 2, 3)
DEPTH_UNITS_PER_METER = 5000  # holds a TUM recording's values exactly, and millimetres too


def record(pairs: list[Pair], folder: Path) -> Path:
    camera = pairs[0].camera
    with td.Recorder(
        folder, camera and td.Rig.aligned(camera), depth_units_per_meter=DEPTH_UNITS_PER_METER
    ) as recorder:
        for pair in pairs:
            recorder.write(td.DepthMeasurement(pair.depth, pair.timestamp))
            recorder.write(td.ColorFrame(pair.rgb, pair.timestamp))
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recording")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--minutes", type=float, default=5.0)
    arguments = parser.parse_args()
    with td.open_source(arguments.recording) as source:
        pairs = list(registered_pairs(source))
    first, second = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
    with tempfile.TemporaryDirectory() as folder:
        # The second half is only watched: the model kept is that of the last step.
        halves = record(first, Path(folder, "first")), record(second, Path(folder, "second"))
        job = Job(
            model=arguments.model, budget=Budget(minutes=arguments.minutes), recordings=halves[:1], held_out=halves[1:]
        )
        outcome = train(job, tuned := Path(folder, "tuned.onnx"), progress=PrintedProgress())
        results = [score_recording(second, model, AGES) for model in (arguments.model, tuned)]
    print(f"{outcome.steps} steps on {len(first)} frames. On the other {len(second)}, as a ratio to hold:")
    for before, after in zip(*results, strict=True):
        print(
            f"  age {before.age}: RMSE {before.ratio.rmse:.3f} -> {after.ratio.rmse:.3f}, "
            f"wrong pixels {before.ratio.wrong:.3f} -> {after.ratio.wrong:.3f}"
        )


if __name__ == "__main__":
    main()
