"""Where one person's joints are in the picture: detections, carried between and after on the colour's motion."""

from bisect import bisect_right
from collections import deque
from itertools import takewhile

import numpy as np

from trackdepth.body import kalman
from trackdepth.body.anatomy import Anatomy
from trackdepth.body.kalman import POSITION, VELOCITY, VELOCITY_VARIANCE
from trackdepth.kernels import inlined, kernel
from trackdepth.motion.history import HISTORY_S
from trackdepth.motion.snapshot import Motion

_DETECTION_NOISE_M = 0.006
_DOUBTFUL_NOISE_M = 0.008  # more, for a joint that the detector cannot see
_UNREST_M_PER_S = 0.6  # of a still wrist, in a second
_UNREST_PER_SPEED = 14.0
_NOISY_SPEED_M_PER_S = 0.5  # a speed below this adds little unrest, or noise would feed itself
_STOPPING_S, _FINGER_STOPPING_S = 0.4, 0.08
_SHORTEST_JOLT_S = 0.04
_FLOW_NOISE_M = 0.01  # of the distance travelled in a second, when still
_FLOW_NOISE_PER_SPEED = 0.012
_FLOW_DOUBT = 4.0  # flow that is this many deviations from the expected counts half
_NOT_NAN = 1e9  # NaN is below nothing, and kernels cannot ask isnan


class Trail:
    """A joint's coordinates are x and y in colour pixels, and the detector's own z in metres.

    A detection may come late. The joints are then carried again, from it to the newest frame.
    """

    def __init__(self, anatomy: Anatomy, timestamp: float, points: np.ndarray, confidences: np.ndarray) -> None:
        self._anatomy, self._flow_trust = anatomy, _flow_trust(anatomy, confidences)
        self._now = kalman.start(_shifted(points, anatomy.anchors, -1.0), _DETECTION_NOISE_M**2)
        self._now_s = timestamp
        self._detected = deque([(timestamp, self._now.copy())])

    @property
    def earliest(self) -> float:
        return self._detected[0][0]

    def current(self) -> np.ndarray:
        """Nx6: the coordinates and their velocities."""
        return _shifted(self._now[:, : VELOCITY + 3].copy(), self._anatomy.anchors, 1.0)

    def at(self, timestamp: float) -> np.ndarray:
        """Nx3 coordinates at a recent time."""
        known = [*self._detected, (self._now_s, self._now)]
        after = min(max(bisect_right(known, timestamp, key=lambda entry: entry[0]), 1), len(known) - 1)
        (start_s, start), (end_s, end) = known[after - 1 : after + 1]
        share = min(max((timestamp - start_s) / (end_s - start_s), 0.0), 1.0) if end_s > start_s else 1.0
        return _shifted((1 - share) * start[:, :3] + share * end[:, :3], self._anatomy.anchors, 1.0)

    def correct(
        self, timestamp: float, points: np.ndarray, confidences: np.ndarray, motion: Motion, pixels_per_m: float
    ) -> None:
        """Take in a detection, which is not older than the last. NaN is a joint that it lacks."""
        last_s, last = self._detected[-1]
        self._now, self._now_s = last.copy(), last_s
        self.carry(timestamp, motion, pixels_per_m)
        _detect(self._now, _shifted(points, self._anatomy.anchors, -1.0), confidences, pixels_per_m, timestamp - last_s)
        self._flow_trust = _flow_trust(self._anatomy, confidences)
        self._detected.append((timestamp, self._now.copy()))
        while self._detected[0][0] < timestamp - HISTORY_S:
            self._detected.popleft()

    def carry(self, timestamp: float, motion: Motion, pixels_per_m: float) -> None:
        """Move on to `timestamp`: along the motion where there is some, and otherwise at the last speed."""
        first = bisect_right(motion.steps, self._now_s, key=lambda step: step.end)
        for step in takewhile(lambda step: step.end <= timestamp, motion.steps[first:]):
            before = self._now[:, :2].copy()
            after = motion.until(step.end).carry_points(before, since=step.start)
            self._coast_to(step.end, pixels_per_m)
            _follow(self._now, before, after, step.end - step.start, motion.color_size, self._flow_trust, pixels_per_m)
        self._coast_to(timestamp, pixels_per_m)

    def _coast_to(self, timestamp: float, pixels_per_m: float) -> None:
        if timestamp > self._now_s:
            _coast(self._now, timestamp - self._now_s, self._anatomy.anchors, self._anatomy.agilities, pixels_per_m)
            self._now_s = timestamp


def _flow_trust(anatomy: Anatomy, confidences: np.ndarray) -> np.ndarray:
    """Flow is poor on a plain shirt, wrong for a hidden joint, and too coarse for a finger."""
    return anatomy.agilities * confidences**2 * ~anatomy.is_finger


@kernel
def _shifted(rows: np.ndarray, anchors: np.ndarray, sign: float) -> np.ndarray:
    """With each anchor's row added to, or taken from, the rows that hang on it."""
    shifted = rows.copy()
    for joint in range(len(rows)):
        if anchors[joint] >= 0:
            for column in range(rows.shape[1]):
                shifted[joint, column] += sign * rows[anchors[joint], column]
    return shifted


@inlined
def _speed(row: np.ndarray, pixels_per_m: float) -> float:
    return np.hypot(row[VELOCITY], row[VELOCITY + 1]) / pixels_per_m


@kernel
def _coast(rows: np.ndarray, seconds: float, anchors: np.ndarray, agilities: np.ndarray, pixels_per_m: float) -> None:
    for joint in range(len(rows)):
        speed = _speed(rows[joint], pixels_per_m)
        unrest = agilities[joint] * (_UNREST_M_PER_S + _UNREST_PER_SPEED * speed**2 / (speed + _NOISY_SPEED_M_PER_S))
        kalman.coast(rows[joint], seconds, unrest, _STOPPING_S if anchors[joint] < 0 else _FINGER_STOPPING_S)


@kernel
def _detect(rows: np.ndarray, points: np.ndarray, confidences: np.ndarray, pixels_per_m: float, since_s: float) -> None:
    jolt_s = max(since_s, _SHORTEST_JOLT_S)
    for joint in range(len(rows)):
        row, point = rows[joint], points[joint]
        errors = point[0] - row[0], point[1] - row[1], point[2] - row[2]
        if abs(errors[0] + errors[1] + errors[2]) < _NOT_NAN:
            variance = (_DETECTION_NOISE_M + _DOUBTFUL_NOISE_M * (1 - confidences[joint]) ** 2) ** 2
            kalman.allow_for_jolt(row, (errors[0] ** 2 + errors[1] ** 2) / pixels_per_m**2, variance, jolt_s)
            kalman.observe(row, POSITION, errors, variance)


@kernel
def _follow(
    rows: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
    flow_s: float,
    size: tuple[int, int],
    trust: np.ndarray,
    pixels_per_m: float,
) -> None:
    """Take in the velocities of pixels that the motion has carried from `before` to `after`."""
    for joint in range(len(rows)):
        row, x, y = rows[joint], before[joint, 0], before[joint, 1]
        if not (trust[joint] > 0 and 0 <= x < size[0] and 0 <= y < size[1]):
            continue
        errors = (after[joint, 0] - x) / flow_s - row[VELOCITY], (after[joint, 1] - y) / flow_s - row[VELOCITY + 1], 0.0
        noise = _FLOW_NOISE_M + _FLOW_NOISE_PER_SPEED * _speed(row, pixels_per_m)
        variance = noise**2 / flow_s / trust[joint]
        surprise = (errors[0] ** 2 + errors[1] ** 2) / pixels_per_m**2 / (variance + row[VELOCITY_VARIANCE])
        kalman.observe(row, VELOCITY, errors, variance * (1 + surprise / _FLOW_DOUBT**2))
