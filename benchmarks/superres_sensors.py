"""Super-resolution of real sensors' depth: wrong pixels after point sampling, and the real-time size's speed.

python benchmarks/superres_sensors.py RECORDING [RECORDING ...]
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean, geometric_mean, median

import cv2

import trackdepth as td
from trackdepth.engine.baselines import farneback_flow
from trackdepth.engine.intake import resize_depth
from trackdepth.evaluation.enlarging import bicubic, nearest, wrong_share
from trackdepth.evaluation.footage import Pair, registered_pairs
from trackdepth.superres import SCALES, Sharpener

FRAME_STRIDE = 8
MOST_FRAMES = 5
OUTPUT_SIZE = (960, 540)
FARNEBACK_SIZE = (480, 270)


def read_frames(path: Path) -> list[Pair]:
    with td.open_source(path) as source:
        return list(islice(registered_pairs(source), 0, FRAME_STRIDE * MOST_FRAMES, FRAME_STRIDE))


def print_wrong_pixels(recordings: dict[str, list[Pair]]) -> None:
    print("Wrong pixels as a ratio to nearest / to bicubic:", *recordings, "and their geometric mean")
    for scale in SCALES:
        for place, sampled in (("first", 0), ("middle", scale // 2), ("last", scale - 1)):
            ratios = []
            for pairs in recordings.values():
                ours, *others = (
                    fmean(wrong_share(method, pair.depth, scale, sampled) for pair in pairs)
                    for method in (td.super_resolve, nearest, bicubic)
                )
                ratios.append([ours / other for other in others])
            ratios.append([geometric_mean(column) for column in zip(*ratios, strict=True)])
            print(f"x{scale:<2} {place:6} pixel ", *(f" {a:.3f}/{b:.2f}" for a, b in ratios), flush=True)


def median_ms(work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(9):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return median(seconds) * 1000


def print_speed(recordings: dict[str, list[Pair]]) -> None:
    first = next(iter(recordings.values()))
    greys = [cv2.resize(cv2.cvtColor(first[index].rgb, cv2.COLOR_RGB2GRAY), FARNEBACK_SIZE) for index in (0, -1)]
    farneback_ms = median_ms(partial(farneback_flow, *greys))
    print(f"Milliseconds to {OUTPUT_SIZE} for each recording; Farneback at {FARNEBACK_SIZE} takes {farneback_ms:.1f}")
    for scale in SCALES:
        sharpen, size = Sharpener(scale), (-(-OUTPUT_SIZE[0] // scale), -(-OUTPUT_SIZE[1] // scale))
        times = [
            fmean(median_ms(partial(sharpen, resize_depth(pair.depth, size))) for pair in pairs)
            for pairs in recordings.values()
        ]
        print(
            f"x{scale:<2}", *(f"{ms:5.2f}" for ms in times), f" slowest: {max(times) / farneback_ms:.3f} of Farneback"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recordings", nargs="+", type=Path)
    recordings = {path.name: read_frames(path) for path in parser.parse_args().recordings}
    print_wrong_pixels(recordings)
    print_speed(recordings)


if __name__ == "__main__":
    main()
