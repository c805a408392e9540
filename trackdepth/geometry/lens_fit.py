"""One camera's lens, from its views of a checkerboard."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from trackdepth.geometry.camera import Camera
from trackdepth.geometry.checkerboard import Checkerboard

# From simple to rich. Terms that the views do not call for would fit noise, and go wild toward the image's corners.
_LENS_MODELS = (
    cv2.CALIB_ZERO_TANGENT_DIST | cv2.CALIB_FIX_K1 | cv2.CALIB_FIX_K2 | cv2.CALIB_FIX_K3,
    cv2.CALIB_ZERO_TANGENT_DIST | cv2.CALIB_FIX_K3,
    cv2.CALIB_FIX_K3,
    0,
    cv2.CALIB_RATIONAL_MODEL,
)
_WORTHWHILE_GAIN = 1.02  # a richer model must cut the error by this factor
_KNOWN_LENS_SLACK_PX = 0.1  # a known lens may have twice the error of a fresh fit, and this
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-9)


@dataclass(frozen=True, eq=False)
class LensFit:
    camera: Camera
    points: np.ndarray  # views x corners x 3: where the board was, in the camera's axes
    errors_px: np.ndarray  # RMS for each view

    @property
    def typical_error_px(self) -> float:
        return float(np.median(self.errors_px))


def fit_lens(
    corners: list[np.ndarray], board: Checkerboard, size: tuple[int, int], known: Camera | None = None
) -> LensFit:
    """The `known` lens if it explains the views, or else the simplest lens that does."""
    fits = [
        cv2.calibrateCamera([board.points] * len(corners), corners, size, None, None, flags=model, criteria=_STOP)[:3]
        for model in _LENS_MODELS
    ]
    least_error_px = min(error_px for error_px, _, _ in fits)
    _, matrix, distortion = next((fit for fit in fits if fit[0] <= _WORTHWHILE_GAIN * least_error_px), fits[0])
    (fx, _, cx), (_, fy, cy), _ = matrix
    fitted = _locate_boards(corners, board, Camera(*size, fx, fy, cx, cy, tuple(distortion.ravel())))
    if known is None:
        return fitted
    kept = _locate_boards(corners, board, known)
    return kept if kept.typical_error_px <= 2 * fitted.typical_error_px + _KNOWN_LENS_SLACK_PX else fitted


def _locate_boards(corners: list[np.ndarray], board: Checkerboard, camera: Camera) -> LensFit:
    points, errors_px = [], []
    for pixels in corners:
        _, (turn,), (shift,), error_px = cv2.solvePnPGeneric(
            board.points.astype(float), pixels.astype(float), camera.matrix, np.array(camera.coefficients)
        )
        points.append(board.points @ cv2.Rodrigues(turn)[0].T + shift.ravel())
        errors_px.append(np.sqrt(2) * error_px.item())  # OpenCV's is for each coordinate
    return LensFit(camera, np.array(points), np.array(errors_px))
