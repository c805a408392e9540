"""Constant-velocity Kalman filters, one to a row of an array.

A row holds up to three coordinates and their velocities, which share one covariance in metres and seconds.
"""

import numpy as np

from trackdepth.kernels import inlined

POSITION, VELOCITY, POSITION_VARIANCE, COVARIANCE, VELOCITY_VARIANCE, COLUMNS = 0, 3, 6, 7, 8, 9
_UNKNOWN_SPEED_M_PER_S = 1.0


def start(positions: np.ndarray, variances: np.ndarray | float) -> np.ndarray:
    rows = np.zeros((len(positions), COLUMNS))
    rows[:, POSITION : POSITION + positions.shape[1]] = positions
    rows[:, POSITION_VARIANCE], rows[:, VELOCITY_VARIANCE] = variances, _UNKNOWN_SPEED_M_PER_S**2
    return rows


@inlined
def coast(row: np.ndarray, seconds: float, unrest: float, stopping_s: float) -> None:
    """Let time pass. Speed fades over `stopping_s`, and wanders by `unrest` m/s in a second."""
    kept = np.exp(-seconds / stopping_s)
    travel_s, noise = stopping_s * (1 - kept), unrest**2 * seconds
    for axis in range(3):
        row[POSITION + axis] += travel_s * row[VELOCITY + axis]
        row[VELOCITY + axis] *= kept
    covariance, velocity_variance = row[COVARIANCE], row[VELOCITY_VARIANCE]
    row[POSITION_VARIANCE] += travel_s * (2 * covariance + travel_s * (velocity_variance + noise / 3))
    row[COVARIANCE] = kept * (covariance + travel_s * (velocity_variance + noise / 2))
    row[VELOCITY_VARIANCE] = kept**2 * (velocity_variance + noise)


@inlined
def observe(row: np.ndarray, what: int, errors: tuple[float, float, float], variance: float) -> None:
    """Take in a reading of POSITION or VELOCITY that differs from the row's by `errors`."""
    position_variance, covariance, velocity_variance = row[POSITION_VARIANCE], row[COVARIANCE], row[VELOCITY_VARIANCE]
    with_position, with_velocity = (
        (position_variance, covariance) if what == POSITION else (covariance, velocity_variance)
    )
    total = variance + (position_variance if what == POSITION else velocity_variance)
    for axis in range(3):
        row[POSITION + axis] += with_position / total * errors[axis]
        row[VELOCITY + axis] += with_velocity / total * errors[axis]
    row[POSITION_VARIANCE] -= with_position**2 / total
    row[COVARIANCE] -= with_position * with_velocity / total
    row[VELOCITY_VARIANCE] -= with_velocity**2 / total


@inlined
def allow_for_jolt(row: np.ndarray, squared_error: float, variance: float, over_s: float) -> None:
    """An error too large for noise means a sudden change of speed in the last `over_s`: trust the row less."""
    excess = squared_error - 9 * (row[POSITION_VARIANCE] + variance)
    if excess > 0:
        row[POSITION_VARIANCE] += excess
        row[COVARIANCE] += excess / over_s
        row[VELOCITY_VARIANCE] += excess / over_s**2
