"""The camera's own motion, fitted to flow and depth. It says how a still world moves, toward the camera too."""

from typing import NamedTuple

import numpy as np

from trackdepth.geometry.camera import Camera
from trackdepth.kernels import float32, inlined, kernel
from trackdepth.motion.view import CELL, Grid

_SAMPLE_STRIDE = 6  # cells
_MIN_SAMPLES = 24
_FITS_PX = 0.35  # view pixels: flow this near to a motion agrees with it
_STILL_SHARE = 0.4  # a camera is still unless that explains less than this share of what the best motion explains
_OUTLIER_SCALES_PX = (16.0, 6.0, 2.0, 1.0, 0.5, 0.5)
_NEAREST_M = float32(0.05)
_LEAST_SHARE_AHEAD = float32(0.2)  # of a ray, along the old optical axis
_STIFFNESS = (1.0, 1.0, 1.0, 300.0, 300.0, 300.0)  # against turning and moving, which a flat scene cannot tell apart


class Ego(NamedTuple):
    """For each cell: `flow` leads to where a still surface was, and depth z there has become gain * (z + offset)."""

    flow: np.ndarray
    gain: np.ndarray
    offset: float


class EgoMotion:
    def __init__(self, camera: Camera, grid: Grid) -> None:
        cell = grid.cell
        self._lens = (
            camera.fx / cell,
            camera.fy / cell,
            (camera.cx + 0.5) / cell - 0.5,
            (camera.cy + 0.5) / cell - 0.5,
        )
        self.still = Ego(np.zeros((*grid.shape, 2), float32), np.ones(grid.shape, float32), float32(0))

    def fit(self, flow: np.ndarray, old_depth: np.ndarray) -> Ego:
        """`old_depth` has one value for each cell of the picture that `flow` leads to."""
        samples = _sample(flow, old_depth, self._lens)
        agree_still = np.count_nonzero(samples[:, 5] < _FITS_PX)
        if len(samples) < _MIN_SAMPLES or agree_still >= _STILL_SHARE * len(samples):
            return self.still
        pose, agree = _fit_pose(samples, CELL * self._lens[0])
        if agree_still >= _STILL_SHARE * agree or not np.isfinite(pose).all():
            return self.still
        turn, move = pose[:, :3].T, pose[:, 3:]
        back = np.hstack([turn, -turn @ move]).astype(float32, order="C")
        return Ego(*_still_world(back, flow, old_depth, self._lens), offset=-back[2, 3])


@inlined
def _source_cell(flow: np.ndarray, row: int, column: int) -> tuple[int, int]:
    y = int(float32(row + 0.5) + flow[row, column, 1] * float32(1 / CELL))
    x = int(float32(column + 0.5) + flow[row, column, 0] * float32(1 / CELL))
    return min(max(y, 0), flow.shape[0] - 1), min(max(x, 0), flow.shape[1] - 1)


@kernel
def _sample(flow: np.ndarray, old_depth: np.ndarray, lens: tuple[float, ...]) -> np.ndarray:
    """Rows of: the old point's x, y, z; the ray x/z, y/z on which it is now; the length of its flow."""
    fx, fy, cx, cy = lens
    rows, columns = old_depth.shape
    samples, count = np.empty(((rows // _SAMPLE_STRIDE + 1) * (columns // _SAMPLE_STRIDE + 1), 6)), 0
    for row in range(_SAMPLE_STRIDE // 2, rows, _SAMPLE_STRIDE):
        for column in range(_SAMPLE_STRIDE // 2, columns, _SAMPLE_STRIDE):
            u, v = flow[row, column, 0], flow[row, column, 1]
            x, y, z = column + u / CELL, row + v / CELL, old_depth[_source_cell(flow, row, column)]
            if z > 0 and 0 <= x < columns and 0 <= y < rows:
                values = ((x - cx) / fx * z, (y - cy) / fy * z, np.float64(z), (column - cx) / fx, (row - cy) / fy)
                for index in range(5):
                    samples[count, index] = values[index]
                samples[count, 5] = np.hypot(u, v)
                count += 1
    return samples[:count]


@inlined
def _transform(pose: np.ndarray, x: float, y: float, z: float) -> tuple[float, float, float]:
    return (
        pose[0, 0] * x + pose[0, 1] * y + pose[0, 2] * z + pose[0, 3],
        pose[1, 0] * x + pose[1, 1] * y + pose[1, 2] * z + pose[1, 3],
        pose[2, 0] * x + pose[2, 1] * y + pose[2, 2] * z + pose[2, 3],
    )


@kernel
def _fit_pose(samples: np.ndarray, focal_px: float) -> tuple[np.ndarray, int]:
    """The 3x4 transform from the old axes to the new, by reweighted Gauss-Newton, and how many samples agree."""
    pose, agree = np.zeros((3, 4)), 0
    pose[0, 0] = pose[1, 1] = pose[2, 2] = 1
    for scale in _OUTLIER_SCALES_PX:
        system, agree = np.zeros((6, 7)), 0
        for sample in range(len(samples)):
            x, y, z = _transform(pose, samples[sample, 0], samples[sample, 1], samples[sample, 2])
            near = 1 / max(z, _NEAREST_M)
            a, b = x * near, y * near
            along_x = (-a * b, 1 + a * a, -b, near, 0.0, -a * near, samples[sample, 3] - a)
            along_y = (-1 - b * b, a * b, a, 0.0, near, -b * near, samples[sample, 4] - b)
            miss = (along_x[6] ** 2 + along_y[6] ** 2) * focal_px**2
            agree += miss < _FITS_PX**2
            weight = (focal_px / (1 + miss / scale**2)) ** 2
            for i in range(6):
                for j in range(7):
                    system[i, j] += weight * (along_x[i] * along_x[j] + along_y[i] * along_y[j])
        for i in range(6):
            system[i, i] += _STIFFNESS[i]
        _solve_in_place(system)
        _apply_step(pose, system[:, 6])
    return pose, agree


@inlined
def _solve_in_place(system: np.ndarray) -> None:
    """Gauss-Jordan on a positive definite system; numba's own solver would load SciPy and its thread pool."""
    for pivot in range(6):
        for row in range(6):
            factor = system[row, pivot] / system[pivot, pivot] if row != pivot else 0.0
            for column in range(7):
                system[row, column] -= factor * system[pivot, column]
        scale = 1 / system[pivot, pivot]
        for column in range(7):
            system[pivot, column] *= scale


@inlined
def _apply_step(pose: np.ndarray, step: np.ndarray) -> None:
    """Turn by step[:3] as a Cayley rotation, which is exactly orthogonal, then move by step[3:]."""
    a, b, c = step[0] / 2, step[1] / 2, step[2] / 2
    scale = 2 / (1 + a * a + b * b + c * c)
    for column in range(4):
        x, y, z = pose[0, column], pose[1, column], pose[2, column]
        p, q, r = b * z - c * y, c * x - a * z, a * y - b * x
        pose[0, column] += scale * (p + b * r - c * q)
        pose[1, column] += scale * (q + c * p - a * r)
        pose[2, column] += scale * (r + a * q - b * p)
    for row in range(3):
        pose[row, 3] += step[3 + row]


@kernel
def _still_world(
    back: np.ndarray, flow: np.ndarray, old_depth: np.ndarray, lens: tuple[float, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """The flow and the gain of each cell. `back` is the float32 3x4 transform from the new axes to the old."""
    fx, fy, cx, cy = float32(lens[0]), float32(lens[1]), float32(lens[2]), float32(lens[3])
    (xx, xy, xz, xt), (yx, yy, yz, yt), (zx, zy, zz, zt) = back[0], back[1], back[2]
    still, gain, depths = np.empty_like(flow), np.empty_like(old_depth), np.empty(flow.shape[1], float32)
    for row in range(flow.shape[0]):
        for column in range(flow.shape[1]):
            depths[column] = max(abs(old_depth[_source_cell(flow, row, column)]), _NEAREST_M + max(zt, float32(0)))
        # With the scattered reads apart, this loop compiles to SIMD.
        for column in range(flow.shape[1]):
            a, b = (float32(column) - cx) / fx, (float32(row) - cy) / fy
            gain[row, column] = float32(1) / max(zx * a + zy * b + zz, _LEAST_SHARE_AHEAD)
            z, near = (depths[column] - zt) * gain[row, column], float32(1) / depths[column]
            x, y = (xx * a + xy * b + xz) * z + xt, (yx * a + yy * b + yz) * z + yt
            still[row, column, 0] = (x * near * fx + cx - float32(column)) * float32(CELL)
            still[row, column, 1] = (y * near * fy + cy - float32(row)) * float32(CELL)
    return still, gain
