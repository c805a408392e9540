"""The motion of a whole object, or of its background, fitted to a flow field."""

import numpy as np

from trackdepth.kernels import kernel

_MOST_SAMPLES = 400
_OUTLIER_SCALES = (3.0, 1.5, 0.7)  # in units of `pixel`
_STIFFNESS = 0.02  # against turning and stretching, which a thin or tiny region cannot show


@kernel
def fit_motion(points: np.ndarray, sources: np.ndarray, chosen: np.ndarray, pixel: float) -> np.ndarray:
    """The 3x3 affine matrix that takes most of the chosen HxWx2 points to their sources, to about a `pixel`."""
    matrix = np.eye(3)
    indices = np.flatnonzero(chosen)
    if not len(indices):
        return matrix
    indices = indices[:: len(indices) // _MOST_SAMPLES + 1]
    places = points.reshape(-1, 2)[indices].astype(np.float64)
    moves = sources.reshape(-1, 2)[indices] - places
    middle_x, middle_y = places[:, 0].mean(), places[:, 1].mean()
    fit = np.zeros((2, 3))  # the move along each axis, as slopes about the middle and an offset
    fit[0, 2], fit[1, 2] = np.median(moves[:, 0]), np.median(moves[:, 1])
    for scale in _OUTLIER_SCALES:
        sums = np.zeros((3, 5))
        for index in range(len(places)):
            x, y, u, v = places[index, 0] - middle_x, places[index, 1] - middle_y, moves[index, 0], moves[index, 1]
            miss = (fit[0, 0] * x + fit[0, 1] * y + fit[0, 2] - u) ** 2
            miss += (fit[1, 0] * x + fit[1, 1] * y + fit[1, 2] - v) ** 2
            weight, terms = 1 / (1 + miss / (scale * pixel) ** 2) ** 2, (x, y, 1.0, u, v)
            for i in range(3):
                for j in range(5):
                    sums[i, j] += weight * terms[i] * terms[j]
        stiffness = _STIFFNESS * (sums[0, 0] + sums[1, 1]) + 16 * pixel**2 * sums[2, 2]
        sums[0, 0] += stiffness
        sums[1, 1] += stiffness
        for pivot in range(3):  # Gauss-Jordan: numba's own solver would load SciPy
            sums[pivot] /= sums[pivot, pivot]
            for row in range(3):
                if row != pivot:
                    sums[row] -= sums[row, pivot] * sums[pivot]
        fit = sums[:, 3:].T.copy()
    for axis in range(2):
        matrix[axis] += fit[axis]
        matrix[axis, 2] -= fit[axis, 0] * middle_x + fit[axis, 1] * middle_y
    return matrix
