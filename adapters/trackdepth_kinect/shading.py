"""IR from a model of the camera's own lamp: level x reflectance x (cosine of incidence + scatter) / distance²."""

import cv2
import numpy as np

from trackdepth.kernels import float32, inlined, kernel
from trackdepth_kinect.viewpoints import BLOCK, Viewpoints, block_centers

BRIGHTEST_IR = float32(65534)  # 65535 means saturated

# The model's five constants, chosen on one real capture.
_IR_AT_1_M = float32(1300)  # of an average surface that faces the camera
_SCATTER = float32(0.4)  # light that a surface returns even when it is edge on, beside 1 for the cosine
_VIGNETTING = 2  # Lamp and lens lose light toward the rim, as this power of the cosine of the angle off the axis.
_DARK_GREY = float32(16)  # added to every grey level: black in colour is seldom black in IR, and is mostly noise
_LIGHTING_WIDTH = 1 / 8  # Changes of brightness wider than this share of the picture are the room's lighting.

_SLOPE_REACH = 2  # blocks; over less, the steps of enlarged depth would show as ripples


def shade(viewpoints: Viewpoints, rgb: np.ndarray, predicted: np.ndarray, depth_mm: np.ndarray) -> np.ndarray:
    """uint16 IR for `depth_mm`. Where `predicted` is 0 the colour camera does not see, and reflectance is average."""
    grey = viewpoints.grey(rgb)
    cv2.max(grey, (1, 0, 0, 0), grey)  # 0 is left to mean unseen
    returns = cv2.blur(_lamp_returns(block_centers(depth_mm), viewpoints.block_optics), (3, 3))
    returns = cv2.resize(returns, None, fx=BLOCK, fy=1)  # `_reflect` does the other axis, and so saves a whole image
    return _reflect(viewpoints.warp_grey(grey, predicted), _lighting(viewpoints, grey), returns, depth_mm)


def _lighting(viewpoints: Viewpoints, grey: np.ndarray) -> np.ndarray:
    """The mean grey round each block. Dividing by it leaves reflectance, whatever the lamps and the exposure."""
    small = cv2.resize(grey, viewpoints.block_registration.camera.size, interpolation=cv2.INTER_NEAREST)
    side = round(_LIGHTING_WIDTH * small.shape[1]) | 1
    return viewpoints.block_registration.image_to_depth(cv2.blur(small, (side, side)), viewpoints.typical_blocks)


@kernel
def _lamp_returns(depth_mm: np.ndarray, optics: np.ndarray) -> np.ndarray:
    """Each block's IR if it had average reflectance and were at a depth of 1 m."""
    height, width = depth_mm.shape
    reach = _SLOPE_REACH
    distances = np.zeros((height + 2 * reach, width + 2 * reach), float32)
    for y in range(height):
        for x in range(width):
            distances[y + reach, x + reach] = float32(depth_mm[y, x]) * optics[0, y, x]
    returns = np.empty((height, width), float32)
    for y in range(height):
        above, row, below = distances[y], distances[y + reach], distances[y + 2 * reach]
        for x in range(width):
            here = row[x + reach]
            across = _gentler(here - row[x], row[x + 2 * reach] - here) / optics[1, y, x]
            down = _gentler(here - above[x + reach], below[x + reach] - here) / optics[2, y, x]
            run = float32(reach) * max(here, float32(1))
            cosine = run / np.sqrt(run * run + across * across + down * down)
            facing = (cosine + _SCATTER) / (float32(1) + _SCATTER)
            returns[y, x] = _IR_AT_1_M * facing / optics[0, y, x] ** (2 + _VIGNETTING)
    return returns


@inlined
def _gentler(before: float, after: float) -> float:
    """The smaller of two steps, which is the one that crosses no edge; 0 at a ridge, which is most often noise."""
    return min(abs(before), abs(after)) if before * after > 0 else float32(0)


@kernel
def _reflect(grey: np.ndarray, lighting: np.ndarray, returns: np.ndarray, depth_mm: np.ndarray) -> np.ndarray:
    """`lighting` has a value for each block, and `returns` a whole row for each row of blocks."""
    ir, per_mean = np.empty(grey.shape, np.uint16), np.empty(grey.shape[1], float32)
    for y in range(grey.shape[0]):
        if y % BLOCK == 0:
            for column, mean in enumerate(lighting[y // BLOCK]):
                inverse = float32(1) / (mean + _DARK_GREY)
                for x in range(BLOCK):
                    per_mean[np.uintp(column * BLOCK + x)] = inverse
        place = max((y + 0.5) / BLOCK - 0.5, 0)
        above, below, down = returns[int(place)], returns[min(int(place) + 1, len(returns) - 1)], float32(place % 1)
        for x in range(len(per_mean)):
            z, level, gain = float32(depth_mm[y, x]) * float32(0.001), grey[y, x], per_mean[x]
            reflectance = (level + _DARK_GREY) * gain if level > 0 else float32(1)
            value = (above[x] + (below[x] - above[x]) * down) * reflectance / (z * z)
            ir[y, x] = np.int32(min(value + float32(0.5), BRIGHTEST_IR) if z > 0 else float32(0))
    return ir
