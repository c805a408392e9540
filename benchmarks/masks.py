"""Mask propagation on a DAVIS folder, with the true mask on every fifth frame, scored on the frames between.

python benchmarks/masks.py DAVIS accuracy|speed|speed-one-thread [MODEL [DETAIL]]
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np
from trackdepth_vos import MaskPropagator
from trackdepth_vos.datasets import find_clips
from trackdepth_vos.evaluation import score_propagation
from trackdepth_vos.mask_files import MaskFiles
from trackdepth_vos.masks import object_ids, overlap

EVERY = 5


class DisChain:
    """The baseline: one object's soft mask, chained through OpenCV's DIS flow at its medium preset."""

    def __init__(self):
        self.flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)

    def reset(self):
        pass

    def step(self, rgb, mask=None):
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        if mask is None:
            flow = self.flow.calc(grey, self.grey, None)
            self.soft = cv2.remap(self.soft, flow, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP)
        else:
            self.soft = (mask > 0).astype(np.float32)
        self.grey = grey
        return self.soft > 0.5


def run(propagator, frames):
    """The seconds and the J of each frame between keyframes."""
    propagator.reset()
    results = []
    for index, (rgb, truth) in enumerate(frames):
        started = time.perf_counter()
        mask = propagator.step(rgb, None if index % EVERY else truth)
        if index % EVERY:
            results.append((time.perf_counter() - started, overlap(mask > 0, truth > 0)))
    return results


def accuracy(clips, propagator):
    single = [frames for frames in clips.values() if len(object_ids(frames[0][1])) == 1]
    groups = {"one object": single} | {name: [f] for name, f in clips.items() if len(object_ids(f[0][1])) > 1}
    for name, group in groups.items():
        for two_sided in (False, True):
            scores = [
                s for frames in group for s in score_propagation(frames, propagator, two_sided=two_sided).values()
            ]
            j, f = np.mean([(score.j, score.f) for score in scores], axis=0)
            print(f"{name}, {'two-sided' if two_sided else 'causal'}: J {j:.3f}, F {f:.3f} over {len(scores)} objects")


def resized(frames, size):
    return [(cv2.resize(rgb, size), cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST)) for rgb, mask in frames]


def mosaic(clips):
    """Ten clips side by side in one 854x480 video, each cut round its object, which gets an id of its own."""
    tiles = []
    for number, frames in enumerate(clips[:10], 1):
        left = int(np.clip(np.nonzero(frames[0][1])[1].mean() - 170, 0, 854 - 340))
        cut = [(rgb[:, left : left + 340], (mask[:, left : left + 340] > 0) * np.uint8(number)) for rgb, mask in frames]
        tiles.append(resized(cut, (170, 240)))
    joined = [
        [np.vstack([np.hstack([tile[kind] for tile in row]) for row in (now[:5], now[5:])]) for kind in (0, 1)]
        for now in zip(*tiles, strict=True)
    ]
    return resized(joined, (854, 480))


def speed(clips, propagator):
    single = [frames for frames in clips.values() if frames[0][0].shape[:2] == (480, 854)]
    for frames in single:  # loads every kernel
        run(propagator, frames[:3])
    cases = {
        "854x480": single,
        "1920x1080": [resized(frames[:5], (1920, 1080)) for frames in single],
        "854x480, ten objects": [mosaic(single)],
    }
    for name, group in cases.items():
        results = [(run(propagator, frames), run(DisChain(), frames)) for frames in group]
        (ours, our_j), (dis, dis_j) = np.mean(results, axis=(0, 2))
        print(f"{name}: {1000 * ours:.1f} ms, DIS {1000 * dis:.1f} ms, {dis / ours:.1f}x; J {our_j:.3f}, {dis_j:.3f}")


if __name__ == "__main__":
    folder, measure, *model = sys.argv[1:]
    loaded = {
        clip.name: [(frame.rgb, mask) for _, frame, mask in clip.labelled(MaskFiles())]
        for clip in find_clips(Path(folder))
    }
    options = {"detail": int(model[1])} if model[1:] else {}
    if measure == "speed-one-thread":
        cv2.setNumThreads(1)
        options["threads"] = 1
    (accuracy if measure == "accuracy" else speed)(loaded, MaskPropagator(*model[:1], **options))
