"""How many frames td.Live delivers from a 240 fps camera at 480x270, and how late.

The camera is the reference scene, rendered beforehand and released on a fixed schedule that never waits for the engine.
Latency runs from a frame's place in that schedule until the caller holds its depth. Every frame counts, from the first
that has depth.
"""

import argparse
import time
from collections.abc import Callable, Iterator

import numpy as np

import trackdepth as td
from trackdepth.synthetic import LoopedClip, SyntheticSource


class PacedCamera:
    is_live = True

    def __init__(self, clip: LoopedClip) -> None:
        self.clip, self.rig = clip, clip.rig
        self.started_at_s = 0.0

    def __iter__(self) -> Iterator[td.ColorFrame | td.DepthMeasurement]:
        self.started_at_s = time.perf_counter()
        for item in self.clip:
            if isinstance(item, td.ColorFrame):
                time.sleep(max(self.started_at_s + item.timestamp - time.perf_counter(), 0))
            yield item


def keep_busy() -> None:
    until_s = time.perf_counter() + 0.016
    while time.perf_counter() < until_s:
        pass


def polled(live: td.Live) -> Iterator[td.DepthFrame]:
    while live.is_running:
        yield live.latest() or live.wait()


def measure(name: str, clip: LoopedClip, caller: Callable[[], object], ask: Callable = iter, **options: object) -> None:
    camera, latencies_ms = PacedCamera(clip), []
    with td.Live(camera, **options) as live:
        cpu_s = time.process_time()
        for frame in ask(live):
            latencies_ms.append((time.perf_counter() - camera.started_at_s - frame.timestamp) * 1000)
            caller()
        cores = (time.process_time() - cpu_s) / (time.perf_counter() - camera.started_at_s)
    stats = live.stats
    median_ms, p99_ms = np.percentile(latencies_ms, (50, 99))
    print(
        f"| {name} | {stats.predicted / stats.captured:.1%} | {stats.delivered / stats.captured:.1%} "
        f"| {median_ms:.1f} | {p99_ms:.1f} | {cores:.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--seconds", type=float, default=8.0, help="of each run")
    arguments = parser.parse_args()
    clip = LoopedClip(SyntheticSource(duration=0.5), arguments.seconds)
    print("| Set-up | Predicted | Delivered | Median latency, ms | p99 latency, ms | Cores busy |")
    print("|---|---|---|---|---|---|")
    measure("Defaults", clip, lambda: None, model=arguments.model)
    measure("threads=2", clip, lambda: None, model=arguments.model, threads=2)
    measure("A caller that sleeps 20 ms a frame", clip, lambda: time.sleep(0.02), model=arguments.model)
    measure("A caller busy in Python for 16 ms a frame", clip, keep_busy, polled, model=arguments.model)


if __name__ == "__main__":
    main()
