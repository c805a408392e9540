"""OpenCV's rational lens model, on the plane one unit in front of the camera.

Coefficients are always the eight `k1 k2 p1 p2 k3 k4 k5 k6`.
"""

from functools import lru_cache

import numpy as np

Coefficients = tuple[float, ...]

_WIDEST_RAY_DEGREES = 85.0
_TABLE_ROWS = 8192
_MAX_INVERSION_STEPS = 20
_INVERSION_TOLERANCE = 1e-7  # a ten-thousandth of a pixel at a focal length of 1000 px


def distort(x: np.ndarray, y: np.ndarray, coefficients: Coefficients) -> tuple[np.ndarray, np.ndarray]:
    """Where the lens bends the rays through (x, y, 1). NaN outside its field."""
    if not any(coefficients):
        return x, y
    squared_radius = x * x + y * y
    gain = np.where(squared_radius <= field_radius(coefficients) ** 2, _gain(squared_radius, coefficients), np.nan)
    shift_x, shift_y = _tangential_shift(x, y, coefficients)
    return x * gain + shift_x, y * gain + shift_y


def undistort(x: np.ndarray, y: np.ndarray, coefficients: Coefficients) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of `distort`. NaN where no ray lands.

    The radial part is inverted by table: OpenCV's own iteration diverges toward the rim of a wide lens.
    """
    if not any(coefficients):
        return x, y
    radii, gains = _radial_table(coefficients)
    radial_x, radial_y = x, y
    for _ in range(_MAX_INVERSION_STEPS):
        gain = np.interp(np.sqrt(radial_x**2 + radial_y**2), radii * gains, gains, right=np.nan)
        ray_x, ray_y = radial_x / gain, radial_y / gain
        shift_x, shift_y = _tangential_shift(ray_x, ray_y, coefficients)
        unsettled = np.abs(radial_x + shift_x - x) + np.abs(radial_y + shift_y - y) > _INVERSION_TOLERANCE
        if not unsettled.any():
            break
        radial_x, radial_y = x - shift_x, y - shift_y
    return np.where(unsettled, np.nan, ray_x), np.where(unsettled, np.nan, ray_y)


def field_radius(coefficients: Coefficients) -> float:
    """How far from the axis the model holds. Beyond this it folds back, and would put far-off points in the image."""
    return float(_radial_table(coefficients)[0][-1])


@lru_cache(maxsize=32)
def _radial_table(coefficients: Coefficients) -> tuple[np.ndarray, np.ndarray]:
    radii = np.tan(np.linspace(0.0, np.radians(_WIDEST_RAY_DEGREES), _TABLE_ROWS))
    with np.errstate(all="ignore"):
        gains = _gain(radii**2, coefficients)
        rising = np.diff(radii * gains) > 0
    rows = _TABLE_ROWS if rising.all() else int(rising.argmin()) + 1
    return radii[:rows], gains[:rows]


def _gain(r2: np.ndarray, coefficients: Coefficients) -> np.ndarray:
    k1, k2, _, _, k3, k4, k5, k6 = coefficients
    return (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))


def _tangential_shift(x: np.ndarray, y: np.ndarray, coefficients: Coefficients) -> tuple[np.ndarray, np.ndarray]:
    p1, p2 = coefficients[2:4]
    xx, xy, yy = x * x, x * y, y * y
    return 2 * p1 * xy + p2 * (3 * xx + yy), p1 * (xx + 3 * yy) + 2 * p2 * xy
