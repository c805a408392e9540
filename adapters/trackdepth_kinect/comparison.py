"""How near the tracker's joints on each kind of synthesized IR come to its joints on the camera's real captures."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from typing import NamedTuple

import numpy as np

from trackdepth import DepthEngine, DepthMeasurement, Source, TrackdepthError
from trackdepth.body.detector import MetricJoints
from trackdepth.engine.warm_up import live_size
from trackdepth.sources.images import meters_to_units
from trackdepth.sources.source import MILLIMETERS_PER_METER, check_has_color_and_depth
from trackdepth.sources.timing import paired_frames
from trackdepth_kinect.calibration import checked_rig
from trackdepth_kinect.session import SdkOptions
from trackdepth_kinect.skeleton import SKELETON
from trackdepth_kinect.synthesis import IrKind, KinectCapture, synthesize_capture
from trackdepth_kinect.tracker import MAX_WAIT_S, KinectDetector

KINDS: tuple[IrKind, ...] = ("luminance", "physical", "carried")

People = list[np.ndarray]  # each one's 32x3 metres
Run = dict[float, People]  # by capture time


class Agreement(NamedTuple):
    found: float  # the share of the people on the real captures who were found again
    errors_m: np.ndarray  # each joint's mean distance over those; NaN if there are none


def track_every_kind(
    source: Source, sdk: SdkOptions, *, captures: int, age: int, advance: Callable[[], None]
) -> dict[str, Run]:
    """A fresh tracker's unfiltered joints for "real", and for each kind of IR made from the capture `age` earlier."""
    if source.is_live:
        raise TrackdepthError("The check plays its source four times. Record with k4arecorder, and give the .mkv.")
    check_has_color_and_depth(source)
    runs: dict[str, Run] = {}
    for kind in (None, *KINDS):
        run = runs[kind or "real"] = {}
        with closing(KinectDetector(source.rig, "auto", MAX_WAIT_S, sdk)) as detector:
            for capture in islice(_captures(source, kind, age), captures):
                if not (found := detector.submit(capture)):
                    raise TrackdepthError(f"The tracker gave no result in {MAX_WAIT_S:g} s. Try other processing.")
                run[capture.timestamp] = [
                    person.positions for person in found[0].people if isinstance(person, MetricJoints)
                ]
                advance()
        if not any(runs["real"].values()):
            raise TrackdepthError(
                f"The tracker finds nobody in {len(run)} real captures. Give a longer recording, with a person in view."
            )
    return runs


def agreement(real: Run, other: Run) -> Agreement:
    """Each real person is matched to the nearest of the other run's, since ids differ from run to run."""
    distances = [
        min((np.linalg.norm(one - person, axis=1) for one in other[time]), key=np.sum)
        for time, people in real.items()
        for person in people
        if other[time]
    ]
    found = sum(min(len(people), len(other[time])) for time, people in real.items())
    errors = np.mean(distances, axis=0) if distances else np.full(len(SKELETON.names), np.nan)
    return Agreement(found / sum(map(len, real.values())), errors)


def _captures(source: Source, kind: IrKind | None, age: int) -> Iterator[KinectCapture]:
    """The real captures if `kind` is None. Every kind gives the same times."""
    rig = checked_rig(source.rig)
    engine = DepthEngine(rig, size=live_size(rig.color.size))
    recent: deque[DepthMeasurement] = deque(maxlen=age + 1)
    for color, real in paired_frames(source):
        if real.ir is None:
            raise TrackdepthError("The recording has no IR to compare with. Record with k4arecorder, which keeps it.")
        recent.append(real)
        is_old_enough = len(recent) > age
        if kind is None:
            if is_old_enough:
                yield KinectCapture(meters_to_units(real.depth, MILLIMETERS_PER_METER), real.ir, real.timestamp)
            continue
        if is_old_enough:
            engine.push(recent[0])
        if frame := engine.push_color(color.rgb, real.timestamp):
            yield synthesize_capture(frame, rig, kind)
