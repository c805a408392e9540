"""SAM 2 on every frame against `Accelerated`, prompted with the first mask only and scored on all later frames.

python benchmarks/masks_sam2.py DAVIS [EVERY ...]

It takes about 15 minutes on one CPU core. The time is CPU time on one thread, and includes the prompted frame.
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from trackdepth_vos import Accelerated, MaskPropagator, sam2_segmenter
from trackdepth_vos.datasets import find_clips
from trackdepth_vos.mask_files import MaskFiles
from trackdepth_vos.masks import overlap

CLIPS = ("boat", "dance-jump", "hockey", "stroller", "tennis")


def run(step, clip):
    """The seconds for the whole clip, and its mean J."""
    seconds, overlaps = 0.0, []
    for index, (_, frame, truth) in enumerate(clip.labelled(MaskFiles())):
        started = time.process_time()
        mask = step(frame.rgb, None if index else truth)
        seconds += time.process_time() - started
        overlaps.append(overlap(mask > 0, truth > 0))
    return seconds, np.mean(overlaps[1:])


if __name__ == "__main__":
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    clips = [clip for clip in find_clips(Path(sys.argv[1])) if clip.name in CLIPS]
    sam2 = sam2_segmenter(device="cpu", bfloat16=True)
    for every in map(int, sys.argv[2:] or (1, 5)):
        results = []
        for clip in clips:
            sam2.reset()
            step = sam2 if every == 1 else Accelerated(sam2, every, propagator=MaskPropagator(threads=1)).step
            results.append(run(step, clip))
        seconds, j = np.transpose(results)
        print(f"every {every}: {seconds.sum():.0f} s, J {j.mean():.3f} ({', '.join(f'{value:.3f}' for value in j)})")
