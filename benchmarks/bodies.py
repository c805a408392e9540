"""Joint error on the reference scene at 1280x720, offline beside the baselines, and live with the rates.

Rendering takes about a minute for each seed. Run it from the repository:

    python -m benchmarks.bodies [--seeds 0 4] [--only offline|live]
"""

import argparse
import time
from collections import defaultdict

import numpy as np
from trackdepth_mediapipe import BodyTracker
from trackdepth_mediapipe.skeletons import BODY_WITH_HANDS, HAND_NAMES
from trackdepth_mediapipe.trackers import PoseDetector

import trackdepth as td
from benchmarks.body_baselines import Baselines, Watched
from benchmarks.live import PacedCamera
from trackdepth.body.anatomy import Anatomy
from trackdepth.body.joints import BODY_JOINTS
from trackdepth.evaluation.joints import joint_errors
from trackdepth.synthetic import LoopedClip, SyntheticSource

COLOR_SIZE, DEPTH_SIZE, CLIP_S, LIVE_S, SETTLING_S = (1280, 720), (480, 270), 2.0, 6.0, 0.5
FAR_M, FOUND_WITHIN_M = 0.15, 0.05
COVERED_BEYOND_M = 0.07  # a joint is visible unless something is this much nearer than its own skin should be
NAMES = (*BODY_JOINTS, *(name for hand in HAND_NAMES.values() for name in hand[1:]))
ROWS, BODY = BODY_WITH_HANDS.indices(NAMES), slice(len(BODY_JOINTS))
HANDS = [[NAMES.index(name) for name in hand] for hand in HAND_NAMES.values()]
INSETS_M = Anatomy(BODY_WITH_HANDS).insets_m[ROWS]


def truth_at(source: SyntheticSource, timestamp: float) -> tuple[np.ndarray, np.ndarray]:
    """The true joints, and which are visible."""
    truth = source.truth_at(timestamp)
    joints = np.array([truth.joints[name] for name in NAMES])
    pixels = source.rig.color.project(joints).round().astype(int)
    x, y = np.clip(pixels, 0, np.subtract(DEPTH_SIZE, 1)).T
    is_inside = (pixels == np.column_stack([x, y])).all(axis=1)
    return joints, is_inside & (truth.depth[y, x] > joints[:, 2] - INSETS_M - COVERED_BEYOND_M)


def offline(sources: list[SyntheticSource]) -> None:
    errors, visible, found, frames = defaultdict(list), [], [], 0
    for source in sources:
        small, baselines = SyntheticSource(source.seed, size=DEPTH_SIZE), Baselines()
        with td.Tracker(detector := Watched(PoseDetector(1, True, None))) as tracker:
            for frame in td.DepthEngine(size=DEPTH_SIZE, threads=1).run(source):
                frames, before, bodies = frames + 1, detector.people, tracker.track(frame)
                if not (bodies and detector.people):
                    continue
                (joints, is_visible), (landmarks,) = truth_at(small, frame.timestamp), detector.people
                visible.append(is_visible)
                placed = baselines.place(landmarks, frame, pelvis=0) | {"trackdepth": bodies[0].positions}
                for method, positions in placed.items():
                    errors[method].append(np.linalg.norm(positions[ROWS] - joints, axis=1))
                if detector.people is not before:
                    off_m = np.linalg.norm(
                        source.rig.color.unproject(landmarks.pixels_xy[ROWS], joints[:, 2]) - joints, axis=1
                    )
                    found += [
                        landmarks.confidences[ROWS[hand]].min() == 1 and off_m[hand].mean() < FOUND_WITHIN_M
                        for hand in HANDS
                        if is_visible[hand].mean() > 0.5
                    ]
    print("| Method | 18 body joints, mm | Visible and over 15 cm off | With 40 finger joints, mm | Over 15 cm off |")
    print("|---" * 5 + "|")
    for method, rows in errors.items():
        parts = [(np.array(rows)[:, part], np.array(visible)[:, part]) for part in (BODY, slice(None))]
        cells = [f"{1000 * np.nanmean(error):.0f} | {np.mean(error[seen] > FAR_M):.2%}" for error, seen in parts]
        print(f"| {method} | {' | '.join(cells)} |")
    print(f"\nScored {len(visible)} of {frames} frames. Found {np.mean(found):.1%} of {len(found)} visible hands.\n")


def live(source: SyntheticSource, clip: LoopedClip, hands: bool) -> list[float]:
    camera, poses = PacedCamera(clip), []
    with BodyTracker(hands=hands) as tracker, td.Live(camera, tracker=tracker) as runner:
        for frame, bodies in iter(runner.wait_for_bodies, None):
            if frame.timestamp < SETTLING_S:
                detections_before = runner.stats.detections
            elif bodies:
                poses.append((bodies[0], time.perf_counter() - camera.started_at_s - frame.timestamp))
    names, seconds = NAMES if hands else BODY_JOINTS, LIVE_S - SETTLING_S
    errors = np.array(
        [joint_errors(body, source.people_at(clip.clip_time(body.timestamp))[0], names) for body, _ in poses]
    )
    return [
        len(poses) / seconds,
        (runner.stats.detections - detections_before) / seconds,
        *1000 * np.percentile([latency for _, latency in poses], (50, 99)),
        1000 * errors[:, BODY].mean(),
        1000 * errors.mean() if hands else np.nan,
    ]


def print_live(sources: list[SyntheticSource]) -> None:
    runs = defaultdict(list)
    for source in sources:
        clip = LoopedClip(source, LIVE_S)
        for hands in (False, True):
            runs["Body and hands" if hands else "Body"].append(live(source, clip, hands))
    print("| Live | Poses a second | MediaPipe's | Frame to pose, ms | p99 | 18 body joints, mm | With fingers, mm |")
    print("|---" * 7 + "|")
    for name, figures in runs.items():
        print(f"| {name} | {' | '.join(f'{figure:.1f}' for figure in np.mean(figures, axis=0))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 4])
    parser.add_argument("--only", choices=("offline", "live"))
    arguments = parser.parse_args()
    sources = [SyntheticSource(seed, size=COLOR_SIZE, duration=CLIP_S) for seed in arguments.seeds]
    if arguments.only != "live":
        offline(sources)
    if arguments.only != "offline":
        print_live(sources)


if __name__ == "__main__":
    main()
