"""Where one person's joints are in the picture: detections, carried between and after on the colour's motion."""

from bisect import bisect_right
from collections import deque

import numpy as np

from trackdepth.body import kalman
from trackdepth.body.anatomy import Anatomy
from trackdepth.body.kalman import POSITION, VELOCITY, VELOCITY_VARIANCE
from trackdepth.kernels import float32, inlined, kernel
from trackdepth.motion.fields import flow_at
from trackdepth.motion.history import HISTORY_S
from trackdepth.motion.snapshot import Motion
from trackdepth.motion.view import CELL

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
_NO_FLOW = np.zeros((0, 0, 2), np.float32)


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
        anatomy = self._anatomy
        first = bisect_right(motion.steps, self._now_s, key=lambda step: step.end)
        spans = [
            (step.end, step.forward, step.end - step.start) for step in motion.steps[first:] if step.end <= timestamp
        ]
        for end_s, flow, flow_s in (*spans, (timestamp, _NO_FLOW, 1.0)):
            if end_s > self._now_s:
                _coast(self._now, end_s - self._now_s, anatomy.anchors, anatomy.agilities, pixels_per_m)
                self._now_s = end_s
                if flow.size:
                    _follow(self._now, flow, flow_s, motion.cell_size, self._flow_trust, pixels_per_m)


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
    flow: np.ndarray,
    flow_s: float,
    cell_size: tuple[float, float],
    trust: np.ndarray,
    pixels_per_m: float,
) -> None:
    """Read each joint's velocity from the flow of the step that it has just coasted through."""
    cell_width, cell_height = cell_size
    for joint in range(len(rows)):
        row = rows[joint]
        x, y = row[0] - flow_s * row[VELOCITY], row[1] - flow_s * row[VELOCITY + 1]
        column, line = (x + 0.5) / cell_width, (y + 0.5) / cell_height
        if not (trust[joint] > 0 and 0 <= column < flow.shape[1] and 0 <= line < flow.shape[0]):
            continue
        u, v = flow_at(flow, float32(column - 0.5), float32(line - 0.5))
        errors = (
            u * cell_width / (CELL * flow_s) - row[VELOCITY],
            v * cell_height / (CELL * flow_s) - row[VELOCITY + 1],
            0.0,
        )
        noise = _FLOW_NOISE_M + _FLOW_NOISE_PER_SPEED * _speed(row, pixels_per_m)
        variance = noise**2 / flow_s / trust[joint]
        surprise = (errors[0] ** 2 + errors[1] ** 2) / pixels_per_m**2 / (variance + row[VELOCITY_VARIANCE])
        kalman.observe(row, VELOCITY, errors, variance * (1 + surprise / _FLOW_DOUBT**2))
