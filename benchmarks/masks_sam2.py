"""SAM 2 on every frame against `Accelerated`, prompted with the first mask only and scored on all later frames.

python benchmarks/masks_sam2.py DAVIS [--every 1 5] [--clips boat] [--frames 6]

All of it takes about 15 minutes. The time is CPU time on one thread, and includes the prompted frame.
"""

import argparse
import time
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import torch
from trackdepth_vos import Accelerated, MaskPropagator, sam2_segmenter
from trackdepth_vos.datasets import find_clips
from trackdepth_vos.mask_files import MaskFiles
from trackdepth_vos.masks import overlap

CLIPS = ("boat", "dance-jump", "hockey", "stroller", "tennis")


def run(step, clip, frames):
    """The seconds for the clip's first frames, and their mean J."""
    seconds, overlaps = 0.0, []
    for index, (_, frame, truth) in enumerate(islice(clip.labelled(MaskFiles()), frames)):
        started = time.process_time()
        mask = step(frame.rgb, None if index else truth)
        seconds += time.process_time() - started
        overlaps.append(overlap(mask > 0, truth > 0))
    return seconds, np.mean(overlaps[1:])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("davis", type=Path)
    parser.add_argument("--every", nargs="+", type=int, default=(1, 5), help="1 is SAM 2 alone")
    parser.add_argument("--clips", nargs="+", default=CLIPS)
    parser.add_argument("--frames", type=int, help="only so many of each clip")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    clips = [clip for clip in find_clips(arguments.davis) if clip.name in arguments.clips]
    sam2 = sam2_segmenter(device="cpu", bfloat16=True)
    for every in arguments.every:
        results = []
        for clip in clips:
            sam2.reset()
            step = sam2 if every == 1 else Accelerated(sam2, every, propagator=MaskPropagator(threads=1)).step
            results.append(run(step, clip, arguments.frames))
        seconds, j = np.transpose(results)
        print(f"every {every}: {seconds.sum():.0f} s, J {j.mean():.3f} ({', '.join(f'{value:.3f}' for value in j)})")


if __name__ == "__main__":
    main()
