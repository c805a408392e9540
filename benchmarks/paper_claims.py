"""The AutoDepthNet paper's claims that no other benchmark settles: its CPU times, and making up for 67 ms of delay.

python benchmarks/paper_claims.py  # the times
python benchmarks/paper_claims.py RECORDING ...  # the delay
"""

import sys
import timeit
from functools import partial
from statistics import geometric_mean, median

import numpy as np

import trackdepth as td
from trackdepth.evaluation.footage import registered_pairs
from trackdepth.evaluation.recordings import score_recording
from trackdepth.models import load_runner, read_model

SIZES = [(960, 540), (480, 270)]
TIMED_CALLS = 9


def print_network_times() -> None:
    random = np.random.default_rng(0)
    for name in ("autodepthnet", "autodepthnet-separable"):
        model = read_model(name)
        runner = load_runner(model, device="cpu")
        for width, height in SIZES:
            depth = random.uniform(1, 3, (1, 1, height, width)).astype(np.float32)
            colors = random.integers(0, 256, (2, 1, height, width, 3), dtype=np.uint8)
            seconds = median(timeit.repeat(partial(runner, depth, *colors), number=1, repeat=TIMED_CALLS))
            print(f"{name}, {model.header.parameters:,} parameters, {width}x{height}: {1000 * seconds:.0f} ms")


def print_delay_made_up(paths: list[str]) -> None:
    ratios = {}
    for path in paths:
        with td.open_source(path) as source:
            one_frame, two_frames = score_recording(registered_pairs(source), ages=(1, 2))
        ratios[path] = two_frames.error.rmse / one_frame.hold.rmse
    print('RMSE of "fast" at age 2, over that of holding at age 1:')
    for name, ratio in (ratios | {"geometric mean": geometric_mean(ratios.values())}).items():
        print(f"  {ratio:.2f} {name}")


if __name__ == "__main__":
    if recordings := sys.argv[1:]:
        print_delay_made_up(recordings)
    else:
        print_network_times()
