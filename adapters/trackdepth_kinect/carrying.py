"""The camera's last real IR image, brought to the present along the colour's motion."""

import cv2
import numpy as np

from trackdepth import DepthFrame
from trackdepth.kernels import float32, kernel
from trackdepth_kinect.shading import BRIGHTEST_IR, shade
from trackdepth_kinect.viewpoints import BLOCK, Viewpoints, block_centers

_SAME_SURFACE = float32(0.06)  # the most that noise changes a depth, as a share of it
_SAME_OBJECT = float32(0.2)  # the most that motion does: 0.4 m at 2 m
_STILL_PX = 1.5  # Less motion than this is the flow's own noise.
_LIMB_REACH = 0.1  # radians from a moved outline to the middle of what moved: half a torso at 2 m
_FLOWING_SHARE_OF_MOVING_CAMERA = 0.85
_SPECK, _MARGIN = np.ones((2, 2), np.uint8), np.ones((5, 5), np.uint8)  # in blocks
_LEVEL_WINDOW = (15, 15)
_STIRRED_WEIGHT = float32(0.02)


def carry_ir(
    viewpoints: Viewpoints, frame: DepthFrame, ir: np.ndarray, predicted: np.ndarray, depth_mm: np.ndarray
) -> np.ndarray:
    """A new image from `ir`, the frame's real one. What has not moved is copied exactly.

    `predicted` is the present depth where the colour camera sees, and `depth_mm` is the capture's.
    """
    measured = frame.measurement.depth
    before, now = block_centers(measured), block_centers(predicted)
    shifts = _block_shifts(viewpoints, frame, now)
    stirred, moving_depth = _what_moved(before, now, shifts, round(_LIMB_REACH * viewpoints.rig.depth.fx / BLOCK))
    if not stirred.any():
        return ir.copy()
    # What the real image did not show is shaded. It is little, and half the resolution costs a quarter.
    shaded = shade(viewpoints.halved, frame.color, predicted[::2, ::2].copy(), depth_mm[::2, ::2].copy())
    levels = _levels(block_centers(ir), shaded[BLOCK // 4 :: BLOCK // 2, BLOCK // 4 :: BLOCK // 2], stirred)
    return _move_pixels(ir, measured, predicted, shifts, stirred, moving_depth, shaded, levels)


def _block_shifts(viewpoints: Viewpoints, frame: DepthFrame, depth: np.ndarray) -> np.ndarray:
    """HxWx2: the depth camera's pixels from where each block's content is to where it was when measured."""
    places = viewpoints.map_in_depth
    shifts = cv2.patchNaNs(frame.motion.carry_image(places, frame.measurement.timestamp, smooth=True) - places, 0)
    return cv2.merge([viewpoints.block_registration.image_to_depth(shift, depth) for shift in cv2.split(shifts)])


def _what_moved(before: np.ndarray, now: np.ndarray, shifts: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """Which blocks to redraw, and for each the depth out to which its flow is believed.

    Flow spreads from a person over the plain wall behind. So it is believed only as far out as something near by
    whose outline has moved in depth too, unless the camera itself has moved.
    """
    flows = cv2.magnitude(*cv2.split(shifts)) > _STILL_PX
    nearer = np.minimum(before, now)
    differs = (nearer > 0) & (np.abs(before - now) > _SAME_SURFACE * now)
    # Every outline differs by a pixel or so after two registrations.
    moved_outlines = cv2.erode(differs.view(np.uint8), _SPECK)
    if np.count_nonzero(flows) > _FLOWING_SHARE_OF_MOVING_CAMERA * np.count_nonzero(now):
        moving_depth = np.full_like(now, np.inf)
    else:
        moving_depth = cv2.dilate(nearer * moved_outlines, np.ones((2 * reach + 1,) * 2, np.uint8)) * (1 + _SAME_OBJECT)
    # The margin takes in the holes that lined the old outlines.
    return cv2.dilate(np.bitwise_or(moved_outlines, flows & (now < moving_depth)), _MARGIN), moving_depth


def _levels(real: np.ndarray, shaded: np.ndarray, stirred: np.ndarray) -> np.ndarray:
    """How much brighter than the model the real IR is round each block, where nothing has moved."""
    is_known = (real > 0) & (shaded > 0)
    weights = is_known * np.where(stirred, _STIRRED_WEIGHT, float32(1))
    log_ratios = cv2.log(np.maximum(real, float32(1)) / np.maximum(shaded, float32(1)))
    return cv2.exp(cv2.blur(log_ratios * weights, _LEVEL_WINDOW) / (cv2.blur(weights, _LEVEL_WINDOW) + float32(1e-4)))


@kernel
def _move_pixels(
    ir: np.ndarray,
    measured: np.ndarray,
    predicted: np.ndarray,
    shifts: np.ndarray,
    stirred: np.ndarray,
    moving_depth: np.ndarray,
    shaded: np.ndarray,
    levels: np.ndarray,
) -> np.ndarray:
    """A pixel of a stirred block takes the real IR from where it came from, if the depth there was like its own.

    Failing that it keeps its own if its depth is unchanged, and is otherwise newly uncovered, and shaded.
    """
    height, width = ir.shape
    carried = ir.copy()
    for row in range(stirred.shape[0]):
        for column in range(stirred.shape[1]):
            if not stirred[row, column]:
                continue
            across, down = round(shifts[row, column, 0]), round(shifts[row, column, 1])
            for y in range(row * BLOCK, (row + 1) * BLOCK):
                for x in range(column * BLOCK, (column + 1) * BLOCK):
                    from_y, from_x = min(max(y + down, 0), height - 1), min(max(x + across, 0), width - 1)
                    now, then = predicted[y, x], measured[from_y, from_x]
                    if now < moving_depth[row, column] and abs(then - now) < _SAME_OBJECT * now:
                        carried[y, x] = min(ir[from_y, from_x] * (then / now) ** 2 + float32(0.5), BRIGHTEST_IR)
                    elif now > 0 and abs(measured[y, x] - now) > _SAME_SURFACE * now:
                        carried[y, x] = min(levels[row, column] * shaded[y // 2, x // 2] + float32(0.5), BRIGHTEST_IR)
    return carried
