"""Tracker: a detector's slow and occasional findings, made into bodies for every frame."""

from typing import Self

import numpy as np

from trackdepth.body.anatomy import Anatomy
from trackdepth.body.body import Body
from trackdepth.body.crowd import Crowd
from trackdepth.body.detector import Detection, Detector
from trackdepth.body.lifting import color_camera
from trackdepth.body.sighting import Sighting, sight
from trackdepth.errors import TrackdepthError
from trackdepth.frames import DepthFrame
from trackdepth.inputs import checked_time

DETECTION_RATE_HZ = 60.0
_EARLY_SHARE = 0.1  # of the time between detections: timestamps jitter

Sightings = tuple[float, list[Sighting]]


class Tracker:
    """Tracks what `detector` finds, in one stream of frames.

    `track` runs the detector at most `detection_rate` times a second of capture time. Live instead runs `detect` on a
    thread of its own, as often as it can, and `follow` on every frame. `constrain_bones` lets the bone lengths that are
    learned of each person help to place the joints. Beyond `max_bodies`, those who are missed give way at once.
    """

    def __init__(
        self,
        detector: Detector,
        *,
        detection_rate: float = DETECTION_RATE_HZ,
        constrain_bones: bool = True,
        max_bodies: int | None = None,
    ) -> None:
        if not detection_rate > 0:
            detector.close()
            raise TrackdepthError(f"Got detection_rate={detection_rate}; give detections a second, above 0.")
        self.skeleton = detector.skeleton
        self._detector, self._period_s, self._constrain_bones = detector, 1 / detection_rate, constrain_bones
        self._anatomy, self._max_bodies = Anatomy(detector.skeleton), max_bodies
        self._is_closed = False
        self._timestamp = self._due_s = -np.inf
        self.reset()

    def track(self, frame: DepthFrame | None) -> list[Body]:
        """Everybody in the frame, in order of id. None, which the engine gives until it has depth, holds nobody."""
        if frame is None:
            return []
        self._check(frame)
        is_due = frame.timestamp >= self._due_s - _EARLY_SHARE * self._period_s
        detections = self.detect(frame) if is_due else []
        if is_due:
            is_on_schedule = frame.timestamp < self._due_s + self._period_s
            self._due_s = (self._due_s if is_on_schedule else frame.timestamp) + self._period_s
        return self.follow(frame, detections)

    def detect(self, frame: DepthFrame) -> list[Sightings]:
        """The slow half of `track`. It may run beside `follow`."""
        color_camera(frame)
        return [self.sight(detection, frame) for detection in self._detector.detect(frame)]

    def sight(self, detection: Detection, frame: DepthFrame) -> Sightings:
        """A detection in the form that `follow` takes. `frame` is the one that it came from, or one soon after."""
        timestamp = checked_time(detection.timestamp)
        sightings = (sight(found, timestamp, frame, self._anatomy) for found in detection.people)
        return timestamp, list(filter(None, sightings))

    def follow(self, frame: DepthFrame, detections: list[Sightings]) -> list[Body]:
        """The quick half of `track`, given what `detect` has returned since the last frame."""
        self._check(frame)
        self._timestamp = frame.timestamp
        return self._crowd.step(frame, detections)

    def reset(self) -> None:
        """Forget everybody, as for a new recording."""
        self._crowd = Crowd(self._anatomy, self._max_bodies, constrain_bones=self._constrain_bones)
        self._timestamp = self._due_s = -np.inf

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._detector.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def _check(self, frame: DepthFrame) -> None:
        color_camera(frame)
        if self._is_closed:
            raise TrackdepthError("This tracker is closed; make a new one.")
        if frame.timestamp < self._timestamp:
            raise TrackdepthError(
                f"Got a frame of time {frame.timestamp} after one of {self._timestamp}. Give frames in order, and call"
                " reset() before another recording."
            )
