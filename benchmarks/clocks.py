"""The error and cost of clock alignment: on the reference scene, over ten minutes, and on real recordings.

python -m benchmarks.clocks scene | long | real RECORDING...
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

import trackdepth as td
from tests.geometry import discs
from tests.geometry.rigs import camera, pose
from trackdepth.synthetic import SyntheticSource

RIG = td.Rig(camera(480, 270, 360), camera(320, 288, 252), pose((2, -1, 1), (0.06, -0.04, 0.01)))
SCENE_S = 2.0
LONG_S = 600.0
SHIFTS_S = (-2.0, -0.4321, 0.0137, 1.2345, 2.0)


def scene(seeds: int) -> None:
    rng, costs_s = np.random.default_rng(0), {td.ColorFrame: [], td.DepthMeasurement: []}
    for seed in range(10, 10 + seeds):
        offset_s, drift = rng.uniform(-2, 2), rng.choice([-400e-6, 400e-6])
        source = SyntheticSource(seed, rig=RIG, duration=SCENE_S, clock_offset=offset_s, clock_drift=drift)
        frames, aligner = list(source), td.ClockAligner(RIG)
        for frame in frames:
            start = time.thread_time()
            aligner.push(frame)
            costs_s[type(frame)].append(time.thread_time() - start)
        start = time.thread_time()
        found = aligner.finish()
        costs_s[td.DepthMeasurement][-1] += time.thread_time() - start  # it searches all the depth that was waiting
        worst_s = max(abs(found.to_color_time(at * (1 + drift) + offset_s) - at) for at in (0, SCENE_S))
        print(f"seed {seed}: offset {offset_s:+.3f} s, drift {drift * 1e6:+.0f} ppm, error {worst_s * 1000:.2f} ms")
    for kind, taken_s in costs_s.items():
        print(f"{kind.__name__}: {1000 * np.mean(taken_s):.2f} ms each")


def long() -> None:
    made, aligner, errors_s = discs.Discs(2.0, 400e-6), td.ClockAligner(discs.RIG), []
    for frame in made.frames(LONG_S, color_fps=240):
        aligner.push(frame)
        if isinstance(frame, td.ColorFrame) and aligner.offset:
            errors_s.append(abs(aligner.offset.to_color_time(made.depth_time(frame.timestamp)) - frame.timestamp))
    print(f"Known after {LONG_S - len(errors_s) / 240:.1f} s; drift {aligner.offset.drift * 1e6:.0f} of 400 ppm")
    print(f"Error from then on: mean {1000 * np.mean(errors_s):.2f} ms, worst {1000 * max(errors_s):.2f} ms")


def real(path: Path) -> None:
    with td.open_source(path) as source:
        frames = list(source)

    def recovered_s(shift_s: float) -> float:
        shifted = (replace(f, timestamp=f.timestamp + shift_s * isinstance(f, td.DepthMeasurement)) for f in frames)
        return td.find_clock_offset(shifted, source.rig).offset_s - shift_s

    try:
        own_s = recovered_s(0.0)
        worst_s = max(abs(recovered_s(shift_s) - own_s) for shift_s in SHIFTS_S)
        print(f"{path.name}: unshifted {1000 * own_s:+.1f} ms; shifts recovered to {1000 * worst_s:.2f} ms")
    except td.TrackdepthError as error:
        print(f"{path.name}: {error}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=("scene", "long", "real"))
    parser.add_argument("recordings", nargs="*", type=Path)
    parser.add_argument("--seeds", type=int, default=4)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    if arguments.part == "scene":
        scene(arguments.seeds)
    elif arguments.part == "long":
        long()
    else:
        for path in arguments.recordings:
            real(path)


if __name__ == "__main__":
    main()
