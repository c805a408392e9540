"""From views of a checkerboard to a rig."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from trackdepth.errors import TrackdepthError
from trackdepth.geometry.calibration_checks import find_weaknesses, shared_view_coverage
from trackdepth.geometry.camera import Camera
from trackdepth.geometry.checkerboard import BoardView, Checkerboard
from trackdepth.geometry.lens_fit import LensFit, fit_lens
from trackdepth.geometry.rig import Rig

MIN_VIEWS = 4
MAX_VIEWS = 40  # of more than this, the most varied are used
_OUTLIER_FACTOR = 2.5  # times the error that each camera has alone
_HARMLESS_ERROR_PX = 0.3


@dataclass(frozen=True, eq=False)
class Calibration:
    rig: Rig
    reprojection_error_px: float  # RMS, over every corner in both cameras
    coverage: float  # the share of the view common to both cameras that the board visited
    used: tuple[str, ...]  # names of views
    rejected: tuple[str, ...]
    warnings: tuple[str, ...]


def calibrate_rig(views: Sequence[BoardView], board: Checkerboard, maker_rig: Rig | None = None) -> Calibration:
    """Fit both lenses and the pose between them, leaving out views on which the two cameras disagree.

    With `maker_rig`, the depth camera keeps its factory lens, which a hand-held board rarely betters.
    """
    _check_views(views, maker_rig)
    views = _most_varied(views)
    known_lens = maker_rig.depth if maker_rig else None
    try:
        ir, color = _fit_lenses(views, board, known_lens)
        kept = _agreeing_views(_turned_alike(views, board, ir, color), board, ir, color)
        ir, color = _fit_lenses(kept, board, known_lens)
        transform, errors_px = _fit_pose(kept, board, ir.camera, color.camera)
    except cv2.error as error:
        raise TrackdepthError("These views fix no lens. Tilt the board another way in each.") from error
    has_makers_lens = maker_rig is not None and ir.camera == known_lens
    rig = Rig(color.camera, ir.camera, transform, maker_rig.raw_calibration if maker_rig and has_makers_lens else None)
    error_px, coverage = float(np.sqrt(np.mean(errors_px**2))), shared_view_coverage(rig, kept, color)
    warnings = find_weaknesses(kept, ir, color, error_px, coverage)
    if known_lens and not has_makers_lens:
        warnings.append("The depth camera's stated lens does not fit these views, so it was fitted afresh.")
    used = tuple(view.name for view in kept)
    rejected = tuple(view.name for view in views if view.name not in used)
    return Calibration(rig, error_px, coverage, used, rejected, tuple(warnings))


def _check_views(views: Sequence[BoardView], maker_rig: Rig | None) -> None:
    if len(views) < MIN_VIEWS:
        raise TrackdepthError(
            f"Both cameras saw the whole board in {len(views)} different views. Take at least {MIN_VIEWS}, better 20."
        )
    first = views[0]
    for view in views:
        if (view.ir_size, view.color_size) != (first.ir_size, first.color_size):
            raise TrackdepthError(f"Views {first.name} and {view.name} differ in size. Keep each camera in one mode.")
    if maker_rig and maker_rig.depth.size != first.ir_size:
        raise TrackdepthError(
            f"The IR images have the size {first.ir_size}, but the depth lens given is for {maker_rig.depth.size}."
            " Use one depth mode for both."
        )


def _most_varied(views: Sequence[BoardView]) -> list[BoardView]:
    if len(views) <= MAX_VIEWS:
        return list(views)
    outlines = np.array([np.sort(view.ir_corners, axis=0).ravel() for view in views])  # the same in every turn
    chosen, distances = [0], np.full(len(views), np.inf)
    while len(chosen) < MAX_VIEWS:
        distances = np.minimum(distances, np.linalg.norm(outlines - outlines[chosen[-1]], axis=1))
        distances[chosen] = -1
        chosen.append(int(distances.argmax()))
    return [views[index] for index in sorted(chosen)]


def _fit_lenses(views: list[BoardView], board: Checkerboard, known_lens: Camera | None) -> tuple[LensFit, LensFit]:
    return (
        fit_lens([view.ir_corners for view in views], board, views[0].ir_size, known_lens),
        fit_lens([view.color_corners for view in views], board, views[0].color_size),
    )


def _turned_alike(views: list[BoardView], board: Checkerboard, ir: LensFit, color: LensFit) -> list[BoardView]:
    """List the colour corners in the IR corners' order, even where one camera is on its side or upside down.

    Each turn of each view proposes a pose between the cameras. Only the true pose suits the other views too.
    """
    turned = np.stack([color.points[:, turn] for turn in board.turns], axis=1)  # views x turns x corners x 3

    def misfits_m(start: np.ndarray, end: np.ndarray) -> np.ndarray:
        left, _, right = np.linalg.svd((end - end.mean(axis=0)).T @ (start - start.mean(axis=0)))
        rotation = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
        moved = (ir.points - start.mean(axis=0)) @ rotation.T + end.mean(axis=0)
        return np.linalg.norm(turned - moved[:, None], axis=-1).mean(axis=-1)

    proposals = (misfits_m(start, end) for start, ends in zip(ir.points, turned, strict=True) for end in ends)
    best_turns = min(proposals, key=lambda misfits: float(np.median(misfits.min(axis=1)))).argmin(axis=1)
    return [
        replace(view, color_corners=view.color_corners[board.turns[turn]])
        for view, turn in zip(views, best_turns, strict=True)
    ]


def _agreeing_views(views: list[BoardView], board: Checkerboard, ir: LensFit, color: LensFit) -> list[BoardView]:
    """Drop the worst view until the rest share one pose. A board that moved between the two exposures fits none."""
    limit_px = _HARMLESS_ERROR_PX + _OUTLIER_FACTOR * max(ir.typical_error_px, color.typical_error_px)
    kept = list(views)
    while len(kept) >= max(MIN_VIEWS, len(views) / 2):
        errors_px = _fit_pose(kept, board, ir.camera, color.camera)[1].max(axis=1)
        if errors_px.max() <= limit_px:
            return kept
        del kept[errors_px.argmax()]
    raise TrackdepthError(
        "The two cameras disagree about where the board was in most views. Hold it still for each view, fix the"
        " cameras to each other, turn off mirroring and stabilisation, and check that the images are rightly paired."
    )


def _fit_pose(views: list[BoardView], board: Checkerboard, ir: Camera, color: Camera) -> tuple[np.ndarray, np.ndarray]:
    """The 4x4 transform from IR to colour, and each view's RMS error in each camera."""
    transform = np.eye(4)
    result = cv2.stereoCalibrateExtended(
        [board.points] * len(views),
        [view.ir_corners for view in views],
        [view.color_corners for view in views],
        *(ir.matrix, np.array(ir.coefficients), color.matrix, np.array(color.coefficients)),
        *(ir.size, np.eye(3), np.zeros((3, 1))),
        flags=cv2.CALIB_FIX_INTRINSIC | cv2.CALIB_RATIONAL_MODEL,
    )
    transform[:3, :3], transform[:3, 3:] = result[5:7]
    return transform, result[-1]
