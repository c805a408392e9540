"""Synthesized IR against a real Azure Kinect capture and against synthetic truth, and what a capture costs.

python -m benchmarks.kinect real AZURE_KINECT.mkv | synthetic | speed AZURE_KINECT.mkv
"""

import argparse
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count, islice
from pathlib import Path

import cv2
import numpy as np
from trackdepth_kinect import KinectWriter, read_calibration, synthesize_capture
from trackdepth_kinect.demo import pinhole_kinect
from trackdepth_kinect.modes import DEPTH_MODES

import trackdepth as td
from tests.adapters.kinect.ir_scores import frame_without_ir, log_error, real_capture, score_on_real_capture
from trackdepth.engine.baselines import farneback_flow
from trackdepth.synthetic import SyntheticSource

SIZE = (480, 270)
SEEDS = (2, 3, 4, 5)
SCORED_EVERY = 5  # colour frames; it shares no factor with the 8 between depth frames
WRONG = np.log(1.25)
ROUNDS, CALLS_PER_ROUND = 15, 10


def real(path: Path) -> None:
    rig, color, measured = real_capture(path)
    for size in (SIZE, rig.color.size):
        frame = frame_without_ir(rig, color, measured, size)
        plain = replace(frame, color=np.full_like(frame.color, 128))
        for name, shown, kind in (
            ("luminance", frame, "luminance"),
            ("physical", frame, "physical"),
            ("physical, blank colour", plain, "physical"),
        ):
            with np.errstate(invalid="ignore"):
                scores = score_on_real_capture(shown, rig, measured, kind)
            print(size, f"{name}:", ", ".join(f"{score} {value:.3f}" for score, value in scores.items()))


def synthetic() -> None:
    rig, scores = pinhole_kinect(), defaultdict(list)
    for seed in SEEDS:
        source = SyntheticSource(seed, rig=rig, duration=0.8, ir=True)
        for frame in islice(td.DepthEngine(size=SIZE).run(source), 0, None, SCORED_EVERY):
            truth, held = source.ir_at(frame.timestamp), frame.measurement.ir
            has_changed = log_error(held, truth) > WRONG
            for name, ir in (("held", held), ("carried", synthesize_capture(frame, rig).ir)):
                error = log_error(ir, truth)
                scores[name].append((error.mean(), np.mean(error > WRONG), error[has_changed].mean()))
    print("| IR | Mean log error | Pixels over 25% off | Mean log error where IR changed |\n|---|---|---|---|")
    for name, rows in scores.items():
        print("| {} | {:.3f} | {:.1%} | {:.2f} |".format(name, *np.mean(rows, axis=0)))


def speed(path: Path) -> None:
    cv2.setNumThreads(1)
    rig, color, measured = real_capture(path)
    frame, full = (frame_without_ir(rig, color, measured, size) for size in (SIZE, rig.color.size))
    moving = SyntheticSource(SEEDS[0], rig=pinhole_kinect(), duration=0.3, ir=True)
    *_, late = td.DepthEngine(size=SIZE, threads=1).run(moving)
    cases: dict[str, Callable[[], object]] = {
        f"physical, {mode.name}": partial(synthesize_capture, frame, read_calibration(path, mode.name))
        for mode in DEPTH_MODES
    }
    cases["physical, from 1280x720 depth"] = partial(synthesize_capture, full, rig)
    cases["luminance"] = partial(synthesize_capture, frame, rig, "luminance")
    cases[f"carried over {late.depth_age * 1000:.0f} ms"] = partial(synthesize_capture, late, moving.rig)
    grey = cv2.resize(cv2.cvtColor(color.rgb, cv2.COLOR_RGB2GRAY), SIZE)
    farneback = partial(farneback_flow, grey, np.roll(grey, 2, axis=1))
    print("| Capture | ms | Farneback, ms | Times faster |\n|---|---|---|---|")
    for name, case in cases.items():
        rounds = [(milliseconds(case, CALLS_PER_ROUND), milliseconds(farneback, 1)) for _ in range(ROUNDS)]
        ours, theirs = np.median(rounds, axis=0)
        print(f"| {name} | {ours:.2f} | {theirs:.1f} | {theirs / ours:.1f} |")
    capture, times = synthesize_capture(frame, rig), count()
    with tempfile.TemporaryDirectory() as folder, KinectWriter(Path(folder, "a.mkv"), rig) as writer:
        cost = milliseconds(lambda: writer.write(replace(capture, timestamp=next(times) / 240), color), 200)
    print(f"\nWriting a capture with its colour to a .mkv: {cost:.2f} ms")


def milliseconds(work: Callable[[], object], calls: int) -> float:
    started = time.perf_counter()
    for _ in range(calls):
        work()
    return 1000 * (time.perf_counter() - started) / calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(required=True)
    parts.add_parser("synthetic").set_defaults(part=synthetic)
    for part in (real, speed):
        parts.add_parser(part.__name__).set_defaults(part=part)
        parts.choices[part.__name__].add_argument("path", type=Path)
    arguments = vars(parser.parse_args())
    arguments.pop("part")(**arguments)


if __name__ == "__main__":
    main()
