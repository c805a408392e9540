"""What a low reprojection error does not show: whether the views were good enough to trust the rig."""

import cv2
import numpy as np

from trackdepth.geometry.camera import pixel_rays
from trackdepth.geometry.checkerboard import BoardView
from trackdepth.geometry.lens_fit import LensFit
from trackdepth.geometry.rig import Rig

_GOOD_VIEWS = 10
_GOOD_COVERAGE = 0.6
_GOOD_TILT_DEGREES = 25.0
_GOOD_ERROR_PX = 1.0
_GOOD_SCALE_ERROR = 0.03
_COVERAGE_CELLS = (8, 6)


def shared_view_coverage(rig: Rig, views: list[BoardView], color: LensFit) -> float:
    """Of the cells of the colour image that the depth camera sees too, the share in which a corner fell."""
    cells = rig.color.resized(*_COVERAGE_CELLS)
    centres = pixel_rays(cells) * np.median(color.points[..., 2])
    in_depth = rig.depth.project(cv2.transform(centres, np.linalg.inv(rig.depth_to_color)[:3]))
    unseen = ((in_depth < 0) | (in_depth > rig.depth.size)).any(axis=-1)
    x, y = np.concatenate([view.color_corners for view in views]).T
    visited = np.histogram2d(y, x, (cells.height, cells.width), ((0, rig.color.height), (0, rig.color.width)))[0] > 0
    return float(visited.sum() / (visited | ~unseen).sum())


def find_weaknesses(views: list[BoardView], ir: LensFit, color: LensFit, error_px: float, coverage: float) -> list[str]:
    """A sentence for each, with its cure."""
    found = []
    if len(views) < _GOOD_VIEWS:
        found.append(f"Only {len(views)} views were usable. Take about 20.")
    if coverage < _GOOD_COVERAGE:
        found.append(
            f"Poor coverage: the board visited {coverage:.0%} of the view that the cameras share."
            " Add views at the edges and in the corners."
        )
    elif np.isnan(pixel_rays(color.camera.resized(*_COVERAGE_CELLS))).any():
        found.append("The colour lens is unknown in the image's corners, which will get no depth. Add views there.")
    if (tilt := _tilt_range_degrees(color.points)) < _GOOD_TILT_DEGREES:
        found.append(
            f"The board's tilt varies by only {tilt:.0f} degrees, which leaves the focal lengths uncertain."
            " Tilt it about 30 degrees left, right, up and down."
        )
    if error_px > _GOOD_ERROR_PX:
        found.append(
            f"The reprojection error is {error_px:.1f} px. Use a flat, stiff board, more light and fixed focus."
        )
    if abs((scale := _measured_over_fitted_depth(views, ir)) - 1) > _GOOD_SCALE_ERROR:
        found.append(
            f"The depth camera measures the board at {scale:.2f} times the distance that its squares imply."
            " Measure the printed squares again."
        )
    return found


def _tilt_range_degrees(points: np.ndarray) -> float:
    normals = np.linalg.svd(points - points.mean(axis=1, keepdims=True), full_matrices=False)[2][:, 2]
    return float(np.degrees(np.arccos(min(1.0, np.abs(normals @ normals.T).min()))))


def _measured_over_fitted_depth(views: list[BoardView], ir: LensFit) -> float:
    """1 where the board has no depth readings to compare with."""
    ratios = [
        ratio
        for view, points in zip(views, ir.points, strict=True)
        if view.measured_depth is not None
        for ratio in view.measured_depth / points[:, 2]
        if ratio > 0
    ]
    return float(np.median(ratios)) if ratios else 1.0
