"""The depth of elbows and wrists since it was last measured.

A punch starts and ends within the time that depth is late by, so no speed foretells it. But the colour shows the arm
unfold, and a small network, trained on simulated arms, tells from that how far it has come.
"""

from collections import deque
from functools import cache

import numpy as np

from trackdepth.body.anatomy import Anatomy
from trackdepth.body.joints import SIDES
from trackdepth.body.reach import cover_depths, nearest_in_reach
from trackdepth.kernels import kernel
from trackdepth.models import Runner, load_runner, read_model

MODEL = ARCHITECTURE = "arm-depth"
READINGS_AGO_S = np.arange(5) / 30  # before the last reading
VIEWS_SHARE = np.array([0.4, 0.75, 1.0])  # of the way from the last reading to now
MAX_AGE_S = 0.25
# Each arm's joints: its shoulder, elbow and wrist, then the other shoulder.
ARM_JOINTS = tuple(
    (f"{side}_shoulder", f"{side}_elbow", f"{side}_wrist", f"{other}_shoulder") for side, other in (SIDES, SIDES[::-1])
)
MIRRORS = np.array([1.0, -1.0])
FEATURES = 7 + 12 * len(READINGS_AGO_S) + 6 * len(VIEWS_SHARE)
UNIT_M, UNIT_S = 0.2, 0.1
_CHANGE_UNIT_M = 0.1
_LARGEST_FEATURE = 8.0
_APPROACH_SHARE = 0.9  # of a forecast toward the camera: a punch that overshoots feels worse than one a little late


@kernel
def arm_features(
    readings: np.ndarray,
    views: np.ndarray,
    is_measured: np.ndarray,
    lengths_m: np.ndarray,
    ages_s: np.ndarray,
    mirrors: np.ndarray,
) -> np.ndarray:
    """The network's input for each of N arms, as for a left arm.

    `readings` is N x READINGS_AGO_S x ARM_JOINTS x (ray x, ray y, depth), and `views` is N x VIEWS_SHARE x ARM_JOINTS
    x (ray x, ray y). `is_measured` and `lengths_m` are Nx2, for the elbow and the wrist.
    """
    features = np.zeros((len(readings), FEATURES), np.float32)
    for arm in range(len(readings)):
        last, row = readings[arm, 0], features[arm]
        scales = mirrors[arm] * last[0, 2], last[0, 2], 1.0
        row[0], row[1], row[2] = ages_s[arm] / UNIT_S - 1, 4 * mirrors[arm] * last[0, 0], 4 * last[0, 1]
        for bone in range(2):
            row[3 + bone], row[5 + bone] = is_measured[arm, bone], lengths_m[arm, bone] / UNIT_M - 1
        column = 7
        for joint in range(4):
            for axis in range(3):
                row[column] = (last[joint, axis] - last[0, axis]) * scales[axis] / UNIT_M
                for moment in range(1, readings.shape[1]):
                    change = readings[arm, moment - 1, joint, axis] - readings[arm, moment, joint, axis]
                    row[column + moment] = 2 * change * scales[axis] / _CHANGE_UNIT_M
                column += readings.shape[1]
                if joint < 3 and axis < 2:
                    for moment in range(views.shape[1]):
                        row[column + moment] = (
                            (views[arm, moment, joint, axis] - last[joint, axis]) * scales[axis] / _CHANGE_UNIT_M
                        )
                    column += views.shape[1]
        for column in range(FEATURES):
            row[column] = min(max(row[column], -_LARGEST_FEATURE), _LARGEST_FEATURE)
    return features


@cache
def _network() -> Runner:
    return load_runner(read_model(MODEL), device="cpu", threads=1)


class Arms:
    """Remembers the last readings of a person's arms. `joints` are the elbows and wrists, as 2x2."""

    def __init__(self, anatomy: Anatomy) -> None:
        self._rows = np.array([[anatomy.names.index(name) for name in arm] for arm in ARM_JOINTS])
        self.joints = self._rows[:, 1:3]
        self._history: deque[tuple[float, np.ndarray]] = deque()
        self._readings, self._is_measured = np.empty(0), np.empty(0)

    @staticmethod
    def are_in(anatomy: Anatomy) -> bool:
        return all(name in anatomy.names for arm in ARM_JOINTS for name in arm)

    def uncovered(self, rays: np.ndarray, z: np.ndarray, is_measured: np.ndarray) -> np.ndarray:
        """Depths that were just read, with those moved back that were read off the arm in front of the joint."""
        return z + is_measured * cover_depths(self._rows, rays * z[:, None])

    def read(self, timestamp: float, rays: np.ndarray, z: np.ndarray, is_measured: np.ndarray) -> None:
        self._history.append((timestamp, np.column_stack([rays[:, :2], z])[self._rows]))
        while len(self._history) > 2 and self._history[1][0] <= timestamp - READINGS_AGO_S[-1]:
            self._history.popleft()
        times_s, readings = map(np.array, zip(*self._history, strict=True))
        shares = [np.interp(timestamp - READINGS_AGO_S, times_s, unit) for unit in np.eye(len(times_s))]
        self._readings = np.einsum("tm,tajc->amjc", shares, readings, order="C")
        self._is_measured = is_measured[self.joints]

    def forecast(self, age_s: float, views: np.ndarray, lengths_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The depths of `joints` and their rates, `age_s` after the last reading. `views` is VIEWS_SHARE x N rays."""
        arm_views = np.ascontiguousarray(views[:, self._rows, :2].swapaxes(0, 1))
        ages_s = np.full(2, min(age_s, MAX_AGE_S))
        features = arm_features(self._readings, arm_views, self._is_measured, lengths_m[self.joints], ages_s, MIRRORS)
        (output,) = _network()(features)
        moves_m, rates = output[:, :2], output[:, 2:]
        return self._readings[:, 0, 1:3, 2] + np.maximum(moves_m, _APPROACH_SHARE * moves_m), rates

    def keep_in_reach(self, rays: np.ndarray, z: np.ndarray, rates: np.ndarray, lengths_m: np.ndarray) -> None:
        """Stop, in place, each forecast wrist where its arm is straight. Only a reading can put it nearer."""
        limits_m = np.minimum(nearest_in_reach(self._rows, rays, z, lengths_m), self._readings[:, 0, 2, 2])
        for wrist, limit_m in zip(self.joints[:, 1], limits_m, strict=True):
            if z[wrist] < limit_m:
                z[wrist], rates[wrist] = limit_m, max(rates[wrist], 0.0)
