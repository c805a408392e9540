"""Whether memory, threads and latency stay flat while the whole live pipeline runs on a faulty camera.

The reference scene loops at 1280x720 and 240 fps through Live and BodyTracker, with hands, and each pose goes over VMC
to a loopback socket of this program's own. Rendering first takes about a minute. Run it from the repository:

    python -m benchmarks.soak [--minutes 10]
"""

import argparse
import socket
import time
from contextlib import suppress
from itertools import groupby

import numpy as np
import psutil
from trackdepth_games import VmcSender
from trackdepth_games.osc import MAX_DATAGRAM_BYTES
from trackdepth_mediapipe import BodyTracker

import trackdepth as td
from benchmarks.faults import FaultyCamera
from trackdepth.body.joints import BODY_JOINTS
from trackdepth.evaluation.joints import joint_errors
from trackdepth.synthetic import LoopedClip, SyntheticSource

COLOR_SIZE, CLIP_S, ROWS = (1280, 720), 2.0, 10
HEADER = (
    "| Until, s | Resident, MB | Threads | Latency, median, ms | p99 | Poses a second | MediaPipe's "
    "| Joint error, mm | Datagrams received |\n" + "|---" * 9 + "|"
)


def drain(receiver: socket.socket) -> int:
    """How many datagrams were waiting."""
    count = 0
    with suppress(BlockingIOError):
        while receiver.recv(MAX_DATAGRAM_BYTES):
            count += 1
    return count


def soak(source: SyntheticSource, tracker: td.Tracker, seconds: float, seed: int) -> None:
    """Latency runs from a frame's capture until its pose has been sent, so it includes the camera's own faults."""
    clip, fps, row_s = LoopedClip(source, seconds), source.schedule.color_fps, seconds / ROWS
    truths = [source.people_at(index / fps)[0] for index in range(round(CLIP_S * fps) + 1)]
    camera, avatar, process, detections = FaultyCamera(clip, clip.rig, seed), td.Avatar(), psutil.Process(), 0
    print(f"With the rendered clip, {process.memory_info().rss / 1e6:.0f} MB are resident before the start.\n")
    print(HEADER)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.setblocking(False)
        with VmcSender(f"127.0.0.1:{receiver.getsockname()[1]}") as vmc, td.Live(camera, tracker=tracker) as live:
            for row, tracked in groupby(iter(live.wait_for_bodies, None), lambda one: one.frame.timestamp // row_s):
                latencies_s, errors_m, datagrams, threads = [], [], 0, process.num_threads()
                for frame, bodies in tracked:
                    vmc.send(avatar.update(bodies, frame))
                    latencies_s.append(time.perf_counter() - camera.started_at_s - frame.timestamp)
                    datagrams += drain(receiver)
                    truth = truths[round(clip.clip_time(frame.timestamp) * fps)]
                    errors_m += [joint_errors(body, truth, BODY_JOINTS).mean() for body in bodies]
                median_ms, p99_ms = 1000 * np.percentile(latencies_s, (50, 99))
                detections, before = live.stats.detections, detections
                print(
                    f"| {(row + 1) * row_s:.0f} | {process.memory_info().rss / 1e6:.0f} | {threads} | {median_ms:.1f} "
                    f"| {p99_ms:.1f} | {len(errors_m) / row_s:.0f} | {(detections - before) / row_s:.0f} "
                    f"| {1000 * np.mean(errors_m):.0f} | {datagrams} |",
                    flush=True,
                )
    print(f"\nFrames: {dict(camera.counts.most_common())}. Datagrams that could not be sent: {vmc.dropped}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=10.0)
    parser.add_argument("--seed", type=int, default=0, help="of the scene and the faults")
    arguments = parser.parse_args()
    with BodyTracker() as tracker:
        soak(
            SyntheticSource(arguments.seed, size=COLOR_SIZE, duration=CLIP_S),
            tracker,
            60 * arguments.minutes,
            arguments.seed,
        )


if __name__ == "__main__":
    main()
