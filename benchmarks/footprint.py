"""The engine's start-up time, resident memory and idle CPU at 960x540, and its speed on half-size depth.

python -m benchmarks.footprint RECORDING
"""

import subprocess
import sys
import time
from dataclasses import replace
from itertools import islice

import psutil

import trackdepth as td
from trackdepth.evaluation.footage import registered_pairs
from trackdepth.evaluation.speed import frame_costs, measure_speed

SIZE = (960, 540)
CLIP_FRAMES = 16  # which take 58 MB of the figure themselves
FIRST_FRAME = (
    "import numpy as np, trackdepth as td; engine = td.DepthEngine(); engine.push_depth(np.ones((540, 960)), 0);"
    "engine.push_color(np.zeros((540, 960, 3), np.uint8), 0)"
)

if __name__ == "__main__":
    with td.open_source(sys.argv[1]) as source:
        pairs = list(islice(registered_pairs(source, SIZE), CLIP_FRAMES))
    process, engine = psutil.Process(), td.DepthEngine(pairs[0].rig)
    for frames, _ in enumerate(islice(frame_costs(engine, pairs, depth_delay=0.1), 20_000), 1):
        if frames in (1000, 20_000):
            print(f"Resident after {frames} frames: {process.memory_info().rss / 1e6:.0f} MB")

    started = time.process_time()
    time.sleep(2)
    print(f"CPU used in 2 s of idling: {(time.process_time() - started) * 1000:.1f} ms")

    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", FIRST_FRAME], check=True)
    print(f"From starting Python to the first frame and out again: {time.perf_counter() - started:.2f} s")

    coarse = [replace(pair, depth=pair.depth[::2, ::2].copy()) for pair in pairs]
    speed = measure_speed(td.DepthEngine(pairs[0].rig), coarse)
    print(f"With 480x270 depth sharpened by DFN: {speed}, {speed.times_faster:.1f} times faster")
