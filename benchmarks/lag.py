"""What a player feels: how far the pose that a game gets is behind the true motion, and how it rests and stops.

The reference scene plays at 1280x720 and 240 fps on a fixed schedule, with depth 90 ms late. A game asks for the pose
120 times a second, and each answer is compared with the truth at the instant of asking. Run it from the repository:

    python -m benchmarks.lag
"""

import argparse
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import count

import numpy as np
from scipy.signal import find_peaks
from trackdepth_mediapipe import BodyTracker

import trackdepth as td
from benchmarks.lag_baseline import JOINTS, PoseNow, plain_mediapipe
from benchmarks.live import PacedCamera
from trackdepth.synthetic import LoopedClip, SyntheticSource

GAME_FPS, CLIP_S, SETTLING_S, REST_S = 120, 2.0, 1.0, 4.0
LAGS_S = np.arange(-50, 250) / 1000
PUNCH_M, PUNCH_S, AFTER_PUNCH_S = 0.2, 0.2, 0.25  # an arm that grows this much, this quickly; how long it is watched
WRISTS, SHOULDERS = ([JOINTS.index(f"{side}_{name}") for side in ("left", "right")] for name in ("wrist", "shoulder"))

Method = Callable[[PacedCamera], AbstractContextManager[PoseNow]]


@contextmanager
def trackdepth(camera: PacedCamera, hands: bool):
    with BodyTracker(hands=hands) as tracker, td.Live(camera, tracker=tracker) as live:

        def pose_now() -> np.ndarray | None:
            return next((np.array([*map(body.position, JOINTS)]) for body in live.bodies_at(live.now())), None)

        yield pose_now


METHODS: dict[str, Method] = {
    "Plain MediaPipe at 30 fps": plain_mediapipe,
    "trackdepth, body": partial(trackdepth, hands=False),
    "trackdepth, body and hands": partial(trackdepth, hands=True),
}


class Statue(SyntheticSource):
    """The person stands as at `instant`, while the noise and the flicker go on."""

    def __init__(self, seed: int, instant: float) -> None:
        super().__init__(seed, size=(1280, 720), duration=0.2)
        self._instant = instant

    def color_at(self, time: float) -> td.ColorFrame:
        sensor, rgb = self.color_sensor, super().color_at(self._instant + time / 4000).rgb
        flickers = 1 + sensor.flicker * np.sin(2 * np.pi * sensor.flicker_hz * np.array([time, self._instant]))
        return td.ColorFrame(np.clip(rgb * (flickers[0] / flickers[1]) + 0.5, 0, 255).astype(np.uint8), time)

    def measure_at(self, time: float) -> td.DepthMeasurement:
        return td.DepthMeasurement(super().measure_at(self._instant + time / 4000).depth, time)


class TruePaths:
    def __init__(self, source: SyntheticSource, clip: LoopedClip) -> None:
        self._clip, self.times = clip, np.linspace(0, CLIP_S, 1001)
        self.joints = np.array([[source.people_at(time)[0][name] for name in JOINTS] for time in self.times])

    def at(self, times: np.ndarray) -> np.ndarray:
        places = np.interp(self._clip.clip_time(times), self.times, np.arange(len(self.times)))
        before = np.minimum(places.astype(int), len(self.times) - 2)
        return self.joints[before] + (places - before)[:, None, None] * (self.joints[before + 1] - self.joints[before])

    def stillest_instant(self) -> float:
        return self.times[np.linalg.norm(np.diff(self.joints[:, WRISTS], axis=0), axis=-1).max(axis=1).argmin()]


def play(method: Method, clip: LoopedClip) -> tuple[np.ndarray, np.ndarray]:
    """The true times at which the game asked, and the T x J x 3 joints that it got."""
    camera, times, poses = PacedCamera(clip), [], []
    with method(camera) as pose_now:
        while not camera.started_at_s:
            time.sleep(0.001)
        for tick in count():
            time.sleep(max(camera.started_at_s + (tick + 0.25) / GAME_FPS - time.perf_counter(), 0))
            if (now := time.perf_counter() - camera.started_at_s) > clip.schedule.duration - 0.1:
                return np.array(times), np.array(poses)
            if (pose := pose_now()) is not None and now > SETTLING_S:
                times.append(now)
                poses.append(pose)


def lag_ms(runs: list, axes: slice) -> float:
    """The delay of the true wrists at which they correlate best with the game's, over all runs."""

    def centred(joints: np.ndarray) -> np.ndarray:
        return (joints - joints.mean(axis=0))[:, WRISTS, axes].ravel()

    got = np.concatenate([centred(poses) for _, poses, _ in runs])
    delayed = (np.concatenate([centred(truth.at(times - lag)) for times, _, truth in runs]) for lag in LAGS_S)
    return 1000 * LAGS_S[np.argmax([np.corrcoef(got, true)[0, 1] for true in delayed])]


def overshoots_m(times: np.ndarray, poses: np.ndarray, truth: TruePaths) -> list[float]:
    """For each punch, how much further along it the game's wrist goes than the true one ever does."""
    true, found = truth.at(times), []
    for wrist, shoulder in zip(WRISTS, SHOULDERS, strict=True):
        reach = np.linalg.norm(true[:, wrist] - true[:, shoulder], axis=1)
        for stop in find_peaks(reach, prominence=PUNCH_M / 2)[0]:
            start = np.searchsorted(times, times[stop] - PUNCH_S)
            is_near_a_turn = abs((times[stop] + CLIP_S / 2) % CLIP_S - CLIP_S / 2) < AFTER_PUNCH_S
            if reach[stop] - reach[start:stop].min() > PUNCH_M and not is_near_a_turn:
                along = true[stop, wrist] - true[start + reach[start:stop].argmin(), wrist]
                watched = slice(start, np.searchsorted(times, times[stop] + AFTER_PUNCH_S))
                furthest = [(joints[watched, wrist] @ along).max() / np.linalg.norm(along) for joints in (poses, true)]
                found.append(furthest[0] - furthest[1])
    return found


def jitters_m(poses: np.ndarray) -> np.ndarray:
    """Each joint's RMS distance from its own mean."""
    return np.sqrt(poses.var(axis=0).sum(axis=-1))


def print_table(moving: dict[str, list], resting: dict[str, list]) -> None:
    print(
        "| Method | Lag, ms | Across the view | In depth | Wrist error, mm | Jitter at rest, mm | Of the wrists "
        "| Overshoot, median, mm | Worst | Punches over 50 mm |\n" + "|---" * 10 + "|"
    )
    for name, runs in moving.items():
        lags = [lag_ms(runs, axes) for axes in (slice(3), slice(2), slice(2, 3))]
        errors = np.concatenate([(poses - truth.at(times))[:, WRISTS] for times, poses, truth in runs])
        jitters = 1000 * np.mean([jitters_m(poses) for _, poses in resting[name]], axis=0)
        overshoots = 1000 * np.array([one for run in runs for one in overshoots_m(*run)])
        stops = (np.median(overshoots), overshoots.max()) if len(overshoots) else (np.nan, np.nan)
        cells = [f"{figure:.0f}" for figure in (*lags, 1000 * np.linalg.norm(errors, axis=-1).mean())]
        cells += [f"{jitters.mean():.1f}", f"{jitters[WRISTS].mean():.1f}", *(f"{figure:.0f}" for figure in stops)]
        print(f"| {name} | {' | '.join(cells)} | {(overshoots > 50).sum()} of {len(overshoots)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="each is rendered first, in about a minute")
    moving, resting = ({name: [] for name in METHODS} for _ in range(2))
    for seed in parser.parse_args().seeds:
        source = SyntheticSource(seed, size=(1280, 720), duration=CLIP_S)
        clip = LoopedClip(source, SETTLING_S + 2 * CLIP_S)
        truth = TruePaths(source, clip)
        still = LoopedClip(Statue(seed, truth.stillest_instant()), REST_S)
        for name, method in METHODS.items():
            moving[name].append((*play(method, clip), truth))
            resting[name].append(play(method, still))
    print_table(moving, resting)


if __name__ == "__main__":
    main()
