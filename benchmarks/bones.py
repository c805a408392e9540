"""How much bone lengths vary on real recordings, with the bone-length constraint off.

python -m benchmarks.bones FOLDER_WITH_person_turning_AND_hands_toys
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from trackdepth_mediapipe.trackers import HandDetector, PoseDetector

import trackdepth as td
from benchmarks.body_baselines import Watched, under_landmarks
from trackdepth.body.joints import SIDES, hand_parents
from trackdepth.body.lifting import color_camera

LEAST_FRAMES = 10
_LIMBS = ("shoulder", "elbow"), ("elbow", "wrist"), ("shoulder", "hip"), ("hip", "knee"), ("knee", "ankle")
# MediaPipe's own connections of the trunk and limbs.
BODY_BONES = [(f"left_{name}", f"right_{name}") for name in ("shoulder", "hip")] + [
    (f"{side}_{start}", f"{side}_{end}") for side in SIDES for start, end in _LIMBS
]


def spreads_mm(path: Path, detector: Watched, bones: list, depth_delay: float) -> np.ndarray:
    """A row for each bone: its length's standard deviation, held and ours, and the share of frames with it in view.

    All are taken over the frames in which both ends have held depth under them.
    """
    starts, ends = map(detector.skeleton.indices, zip(*bones, strict=True))
    rows = defaultdict(list)
    with (
        td.open_source(path, depth_delay=depth_delay) as source,
        td.Tracker(detector, constrain_bones=False) as tracker,
    ):
        for frame in td.DepthEngine(threads=1).run(source):
            bodies, camera = tracker.track(frame), color_camera(frame)
            for landmarks in detector.people:
                body = min(bodies, key=lambda body: np.abs(camera.project(body.positions) - landmarks.pixels_xy).mean())
                both = np.array([under_landmarks(landmarks, frame.measurement.depth, frame), body.positions])
                is_in_view = np.minimum(landmarks.confidences[starts], landmarks.confidences[ends]) > 0.5
                lengths_mm = 1000 * np.linalg.norm(both[:, starts] - both[:, ends], axis=2)
                for bone, row in enumerate(np.column_stack([*lengths_mm, is_in_view])):
                    if np.isfinite(row).all():
                        rows[body.id, bone].append(row)
    series = [np.array(one) for one in rows.values() if len(one) >= LEAST_FRAMES]
    return np.array([(*one[:, :2].std(axis=0), one[:, 2].mean()) for one in series])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    recordings = {
        "person_turning": (lambda: PoseDetector(1, False, None), BODY_BONES),
        "hands_toys": (lambda: HandDetector(2, None), list(hand_parents().items())),
    }
    print("| Recording | Depth late by | Bones | Held depth, mm | trackdepth, mm | Ratio |\n" + "|---" * 6 + "|")
    for name, (make_detector, bones) in recordings.items():
        for delay in (0.0, 0.09):
            spreads = spreads_mm(folder / name, Watched(make_detector()), bones, delay)
            for which, rows in {"all": spreads, "mostly in view": spreads[spreads[:, 2] > 0.5]}.items():
                held, ours, _ = rows.mean(axis=0)
                figures = f"{held:.1f} | {ours:.1f} | {ours / held:.2f}"
                print(f"| {name} | {1000 * delay:.0f} ms | {len(rows)}, {which} | {figures} |")


if __name__ == "__main__":
    main()
