"""How long the synthetic source takes to make a scene and to draw it."""

import statistics
import time
from collections.abc import Callable
from functools import partial

from trackdepth.synthetic import SyntheticSource, start_renderer

SEEDS = range(12)
TIMES_S = (0.1, 0.2, 0.3)
CASES = [("reference", (480, 270), 240), ("reference", (1280, 720), 240), ("varied", (320, 240), 30)]


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    print(f"{start_renderer()}; median ms over {len(SEEDS)} seeds\n")
    print(
        "| Scene | Size | Colour fps | New seed | Colour frame | Depth frame | Truth |\n|---|---|---|---|---|---|---|"
    )
    for scene, size, fps in CASES:
        make = partial(SyntheticSource, scene=scene, size=size, color_fps=fps)
        columns = [[milliseconds(partial(make, seed)) for seed in SEEDS], [], [], []]
        for source in map(make, SEEDS):
            for column, draw in zip(columns[1:], (source.color_at, source.measure_at, source.truth_at), strict=True):
                column += [milliseconds(partial(draw, time_s)) for time_s in TIMES_S]
        medians = " | ".join(f"{statistics.median(column):.1f}" for column in columns)
        print(f"| {scene} | {size[0]}x{size[1]} | {fps} | {medians} |")


if __name__ == "__main__":
    main()
