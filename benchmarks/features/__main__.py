"""Every feature's time, through the library and through its command, from files to files.

python -m benchmarks.features [--only upsample "read a video"] [--sizes 1280x720] [--ways command]
"""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from benchmarks.features.catalog import FEATURES, Feature, Job
from benchmarks.features.inputs import Size
from trackdepth import TrackdepthWarning
from trackdepth.cli.engine_options import parse_size

SIZES = [(320, 240), (1280, 720), (1920, 1080)]
WAYS = ["library", "command"]
LONGER = 10


class Timing(NamedTuple):
    short_s: float
    long_s: float
    beside_s: float  # for the long input


def run_command(template: str, path: Path, out: Path) -> None:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*receiver.getsockname())
        words = [word.format(input=path, out=out, receiver=address) for word in template.split()]
        result = subprocess.run([sys.executable, "-m", "trackdepth", *words], capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"trackdepth {' '.join(words)} failed:\n{result.stderr}")


def seconds(job: Job, path: Path, label: str) -> float:
    with tempfile.TemporaryDirectory() as out:
        started_s, cpu_before_s = time.perf_counter(), sum(os.times()[:4])
        job(path, Path(out))
        took_s, cpu_s = time.perf_counter() - started_s, sum(os.times()[:4]) - cpu_before_s
    print(f"{label}, {path.name}: {took_s:.3f} s, with {cpu_s:.2f} s of CPU", file=sys.stderr)
    return took_s


def measure(name: str, size: Size, ways: list[str], folder: Path) -> dict[str, Timing]:
    feature = FEATURES[name]
    jobs = {"library": feature.library, "command": feature.command and partial(run_command, feature.command)}
    jobs = {way: job for way, job in jobs.items() if job and way in ways}
    if not jobs or not feature.input.has_size(size):
        return {}
    short, long = stored_inputs(feature, size, folder)
    for job in filter(None, (feature.library, feature.peer)):  # compiles the kernels, for the command too
        seconds(job, short, f"{name}, warming up")
    if feature.peer:
        beside_s = seconds(feature.peer, long, f"{name}, {feature.beside}")
    else:
        beside_s = LONGER * feature.input.short_count / feature.input.fps
    peer_start_s = {"library": 0, "command": start_seconds(feature.peer_imports) if feature.peer else 0}
    return {
        way: Timing(*(seconds(job, path, f"{name}, {way}") for path in (short, long)), beside_s + peer_start_s[way])
        for way, job in jobs.items()
    }


@cache
def start_seconds(imports: str) -> float:
    """What a peer would add to its time, as a script of its own."""
    return min(timeit.repeat(lambda: subprocess.run([sys.executable, "-c", f"import {imports}"]), number=1, repeat=2))


def stored_inputs(feature: Feature, size: Size, folder: Path) -> list[Path]:
    return [feature.input.stored(folder, size, feature.input.short_count * times) for times in (1, LONGER)]


def print_table(way: str, sizes: list[Size], timings: dict[tuple[str, Size], dict[str, Timing]]) -> None:
    title = "Library, ms a frame" if way == "library" else "Command, s for short / long"
    rows = [[title, "Beside", *("{}x{}".format(*size) for size in sizes), "Long / short"], ["---"] * (len(sizes) + 3)]
    for name, feature in FEATURES.items():
        found = [timings.get((name, size), {}).get(way) for size in sizes]
        if any(found):
            growth = max(timing.long_s / timing.short_s for timing in found if timing)
            cells = (cell(way, feature, timing) if timing else "" for timing in found)
            rows.append([name, feature.beside, *cells, f"{growth:.1f}"])
    if rows[2:]:
        print("\n".join(f"| {' | '.join(row)} |" for row in rows), end="\n\n")


def cell(way: str, feature: Feature, timing: Timing) -> str:
    ratio = timing.beside_s / timing.long_s
    times = f"({ratio:.{1 if ratio >= 1 else 2}f}x)"
    if way == "library":
        return f"{1000 * timing.long_s / (LONGER * feature.input.short_count):.1f} {times}"
    return f"{timing.short_s:.1f} / {timing.long_s:.1f} {times}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=FEATURES, default=list(FEATURES), metavar="FEATURE")
    parser.add_argument("--sizes", nargs="+", type=parse_size, default=SIZES, metavar="WxH")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "trackdepth-features"))
    options = parser.parse_args()
    warnings.simplefilter("ignore", TrackdepthWarning)
    options.cache.mkdir(parents=True, exist_ok=True)
    timings = {
        (name, size): measure(name, size, options.ways, options.cache)
        for size, name in product(options.sizes, options.only)
    }
    for way in options.ways:
        print_table(way, options.sizes, timings)


if __name__ == "__main__":
    main()
