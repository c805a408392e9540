"""The DFN paper's table: mean absolute difference on its six Middlebury scenes, and the time for each.

python benchmarks/superres_middlebury.py FOLDER_OF_SCENES [--scales 2 4 8 16]
"""

import argparse
import time
from pathlib import Path
from statistics import fmean

import trackdepth as td
from trackdepth.evaluation.enlarging import bicubic, mean_absolute_difference
from trackdepth.superres import SCALES
from trackdepth.superres.files import read_depth_map

SCENES = ("art", "books", "dolls", "laundry", "moebius", "reindeer")
# Table 1 of Wu, Wang and Li.
PAPER = {
    2: (0.10, 0.08, 0.09, 0.07, 0.07, 0.09),
    4: (0.24, 0.14, 0.18, 0.16, 0.14, 0.17),
    8: (0.59, 0.28, 0.36, 0.39, 0.28, 0.34),
    16: (1.55, 0.57, 0.74, 1.16, 0.66, 0.94),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds art_depth.png and the others")
    parser.add_argument("--scales", nargs="+", type=int, default=SCALES)
    arguments = parser.parse_args()
    truths = [read_depth_map(arguments.folder / f"{scene}_depth.png") for scene in SCENES]
    print(f"{'':16}", *(f"{name:>8}" for name in (*SCENES, "mean")))
    for scale in arguments.scales:
        started = time.perf_counter()
        ours = [mean_absolute_difference(td.super_resolve, truth, scale) for truth in truths]
        seconds = (time.perf_counter() - started) / len(truths)
        plain = [mean_absolute_difference(bicubic, truth, scale) for truth in truths]
        for name, row in (("bicubic", plain), ("paper", PAPER[scale]), ("trackdepth", ours)):
            print(f"x{scale:<3} {name:11}", *(f"{mad:8.3f}" for mad in (*row, fmean(row))))
        print(f"x{scale:<3} {seconds:.1f} s a scene", flush=True)


if __name__ == "__main__":
    main()
