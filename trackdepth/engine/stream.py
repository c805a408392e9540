"""The state of one colour stream, and the depth that is carried on it."""

from collections import deque

import numpy as np

from trackdepth.engine.intake import DepthIntake
from trackdepth.engine.predictor import Keyframe, Model, Moment
from trackdepth.frames import DepthFrame, DepthMeasurement
from trackdepth.geometry.camera import Camera
from trackdepth.halves import Halves
from trackdepth.motion.history import MotionHistory
from trackdepth.motion.snapshot import Motion
from trackdepth.motion.view import Grid

MAX_DEPTH_AGE_S = 1.0  # confidence reaches 0 here
_MOST_ADOPTED_AT_ONCE = 3  # of a burst of depth; older ones add nothing
_GUESSED_FOCAL_LENGTH = 0.85  # of the longer side: a 61 degree view


class Stream:
    def __init__(
        self,
        model: Model,
        intake: DepthIntake,
        color_size: tuple[int, int],
        size: tuple[int, int],
        camera: Camera | None,
        threads: int | None = 1,
    ) -> None:
        self.color_size = color_size
        self.timestamp = -np.inf
        self.frames_far_behind = 0  # colour frames in a row for which all waiting depth lay far in the future
        halves = Halves(threads)
        self.predictor = model(camera or _guessed_camera(*size), halves)
        self._intake, self._camera = intake, camera
        self._history = MotionHistory(Grid(*size), color_size, halves)
        self._pictures: deque[tuple[float, np.ndarray]] = deque()
        self._measurement: DepthMeasurement | None = None
        self._measured_depth = np.zeros(size[::-1], np.float32)
        self._has_readings = False

    def advance(self, rgb: np.ndarray, timestamp: float, waiting: list[DepthMeasurement]) -> DepthFrame | None:
        """Take one colour frame, and from `waiting` (oldest first) the depth whose time has come."""
        now = Moment(rgb, *self._history.add(rgb, timestamp))
        self.timestamp = timestamp
        picture = self.predictor.picture(now)
        self._keep(picture, now.motion)
        for measurement in self._take_due(waiting, now.motion):
            self._adopt(measurement, now.motion)
        if self._measurement is None:
            return None
        depth, confidence = self.predictor.predict(picture, now, _freshness(timestamp - self._measurement.timestamp))
        return DepthFrame(
            depth, confidence, rgb, timestamp, self._camera, self._measurement, now.motion, self._measured_depth
        )

    def _keep(self, picture: np.ndarray, motion: Motion) -> None:
        """Keep the pictures that depth yet to come may belong to: those from about the last depth's time on."""
        self._pictures.append((motion.timestamp, picture))
        needed_from = max(motion.earliest, self._measurement.timestamp if self._measurement else -np.inf)
        while len(self._pictures) > 1 and self._pictures[1][0] <= needed_from:
            self._pictures.popleft()

    def _take_due(self, waiting: list[DepthMeasurement], motion: Motion) -> list[DepthMeasurement]:
        """Depth is due once no later colour frame is likely to be nearer to it. The very first is used at once."""
        interval = min((step.end - step.start for step in motion.steps[-3:]), default=0.0)
        count = sum(measurement.timestamp <= motion.timestamp + interval / 2 for measurement in waiting)
        is_far_behind = bool(waiting) and waiting[0].timestamp > motion.timestamp + MAX_DEPTH_AGE_S
        self.frames_far_behind = self.frames_far_behind + 1 if is_far_behind else 0
        if count == 0:
            # It stays waiting, to be tied to its own colour when that comes.
            return waiting[:1] if self._measurement is None and not is_far_behind else []
        due = waiting[:count]
        del waiting[:count]
        return due[-_MOST_ADOPTED_AT_ONCE:]

    def _adopt(self, measurement: DepthMeasurement, motion: Motion) -> None:
        has_readings = bool(measurement.depth.max() > 0)
        if self._measurement is not None:
            is_superseded = measurement.timestamp < self._measurement.timestamp
            if self._has_readings and (is_superseded or not has_readings):
                return
        picture_timestamp, picture = min(self._pictures, key=lambda kept: abs(kept[0] - measurement.timestamp))
        key = Keyframe(*self._intake(measurement.depth), measurement.timestamp, picture, picture_timestamp)
        self.predictor.measure(key, motion)
        self._measurement, self._measured_depth, self._has_readings = measurement, key.depth, has_readings


def _freshness(age: float) -> float:
    return max(1 - (age / MAX_DEPTH_AGE_S) ** 2, 0.0)


def _guessed_camera(width: int, height: int) -> Camera:
    focal = _GUESSED_FOCAL_LENGTH * max(width, height)
    return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)
