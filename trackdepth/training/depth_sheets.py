"""Procedural truth for super-resolution: sheets of surfaces, and sheets of objects to lay over them.

Values are disparity in the levels of an 8-bit map, so larger is nearer, and 0 in a sheet of objects is empty.
"""

import cv2
import numpy as np
from numpy.random import Generator

SHEET_SIDE_PX = 512
RELIEF_LEVELS_PER_PX = 0.09  # the slope of a surface at 45 degrees to a stereo camera of about a megapixel
_SUBPIXEL_BITS = 4


def surface_sheet(rng: Generator) -> np.ndarray:
    """A room's corner or a wall, perhaps draped, with shallow things on it."""
    walls = np.max([_plane(rng, SHEET_SIDE_PX) + rng.normal(0, 5) for _ in range(rng.integers(1, 4))], axis=0)
    sheet = (100 + walls + _folds(rng, SHEET_SIDE_PX)).clip(min=10)
    for _ in range(rng.integers(0, 10)):
        _add_object(rng, sheet, float(np.median(sheet[::32, ::32])) + log_uniform(rng, 1, 25))
    return roughen(rng, sheet)


def object_sheet(rng: Generator) -> np.ndarray:
    sheet = np.zeros((SHEET_SIDE_PX, SHEET_SIDE_PX), np.float32)
    spread = log_uniform(rng, 8, 100)
    for _ in range(round(log_uniform(rng, 3, 30))):
        _add_object(rng, sheet, 100 + spread * rng.random())
    return roughen(rng, sheet)


def roughen(rng: Generator, sheet: np.ndarray) -> np.ndarray:
    """The ragged outlines and faint noise that measured truth has."""
    side = len(sheet)
    ramp = np.arange(side, dtype=np.float32)
    raggedness_px = log_uniform(rng, 0.1, 1.0)
    shift = raggedness_px * smooth_noise(rng, side, log_uniform(rng, 2.5, 10))
    moved = cv2.remap(
        sheet, ramp + shift, ramp[:, None] + shift[::-1, ::-1], cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE
    )
    noise = log_uniform(rng, 0.01, 0.15) * smooth_noise(rng, side, log_uniform(rng, 2, 8))
    return moved + noise * (moved > 0)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def smooth_noise(rng: Generator, side: int, grain_px: float) -> np.ndarray:
    knots = rng.standard_normal((int(side / grain_px) + 2,) * 2, np.float32)
    return cv2.resize(knots, (side, side), interpolation=cv2.INTER_CUBIC)


def _add_object(rng: Generator, sheet: np.ndarray, level: float) -> None:
    """Draw one object somewhere, behind whatever is nearer."""
    outline = _OUTLINES[rng.choice(len(_OUTLINES), p=_OUTLINE_SHARES)]
    side = round(log_uniform(rng, 24 if outline in (_polygon, _blob, _figure) else 100, 500))
    mask = outline(rng, side)
    relief = _facets(rng, side) if outline is _polygon else _plane(rng, side) + _rounding(rng, mask)
    shape = (level + relief + _folds(rng, side)).clip(min=10) * mask
    top, left = rng.integers(-side // 2, SHEET_SIDE_PX - side // 2, 2)
    window = sheet[max(top, 0) : top + side, max(left, 0) : left + side]
    np.maximum(window, shape[max(-top, 0) :, max(-left, 0) :][: window.shape[0], : window.shape[1]], out=window)


def _plane(rng: Generator, side: int) -> np.ndarray:
    ramp = np.arange(side, dtype=np.float32) - side / 2
    steepness = RELIEF_LEVELS_PER_PX * log_uniform(rng, 0.1, 1.5)
    return steepness * rng.normal() * ramp + steepness * rng.normal() * ramp[:, None]


def _facets(rng: Generator, side: int) -> np.ndarray:
    return np.min([_plane(rng, side) + rng.normal(0, 0.01 * side) for _ in range(rng.integers(1, 4))], axis=0)


def _folds(rng: Generator, side: int) -> np.ndarray | float:
    if rng.random() < 0.45:
        return 0.0
    grain_px = log_uniform(rng, 10, 150)
    waves = smooth_noise(rng, side, grain_px)
    creased = np.abs(waves) if rng.random() < 0.3 else waves
    return creased * grain_px * RELIEF_LEVELS_PER_PX * log_uniform(rng, 0.05, 0.6)


def _rounding(rng: Generator, mask: np.ndarray) -> np.ndarray:
    """A circular profile that falls away toward the outline."""
    inside_px = cv2.blur(cv2.distanceTransform(mask, cv2.DIST_L2, 5), (3, 3))
    radius_px = float(inside_px.max()) * rng.uniform(0.3, 1)
    inside_px = inside_px.clip(0, radius_px)
    return np.sqrt(inside_px * (2 * radius_px - inside_px)) * RELIEF_LEVELS_PER_PX * rng.uniform(0.3, 1.5)


def _polygon(rng: Generator, side: int) -> np.ndarray:
    if rng.random() < 0.65:
        corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [0.33, rng.uniform(0.04, 0.33)]
        corners += rng.normal(0, 0.012, (4, 2))
    else:
        angles = np.sort(rng.uniform(0, 2 * np.pi, rng.integers(3, 10)))
        corners = np.stack([np.cos(angles), np.sin(angles)], axis=1) * rng.uniform(0.2, 0.49, (len(angles), 1))
    return cv2.fillPoly(_blank(side), [_placed(rng, corners, side)], (1,), shift=_SUBPIXEL_BITS)


def _blob(rng: Generator, side: int) -> np.ndarray:
    squares = np.linspace(-1, 1, side, dtype=np.float32) ** 2
    field = 1 - 2 * (squares + squares[:, None]) + 0.35 * smooth_noise(rng, side, side / rng.uniform(1, 6))
    return (field + log_uniform(rng, 0.003, 0.1) * smooth_noise(rng, side, log_uniform(rng, 5, 25)) > 0).view(np.uint8)


def _figure(rng: Generator, side: int) -> np.ndarray:
    """Joined ellipses or rings."""
    mask = _blank(side)
    thickness = max(2, round(side * rng.uniform(0.02, 0.12))) if rng.random() < 0.25 else cv2.FILLED
    for _ in range(rng.integers(1, 6)):
        box = side * rng.uniform(0.3, 0.7, 2), side * rng.uniform(0.08, 0.58, 2), rng.uniform(0, 180)
        cv2.ellipse(mask, box, (1,), thickness)  # type: ignore[arg-type]
    return mask


def _sticks(rng: Generator, side: int) -> np.ndarray:
    """Rods, cables and fingers."""
    mask, along = _blank(side), np.linspace(-0.45, 0.45, 24)
    for _ in range(rng.integers(1, 5)):
        across = rng.normal(0, 0.1) + (rng.normal(0, 0.6) * along**2 if rng.random() < 0.4 else 0 * along)
        path = _placed(rng, np.stack([along, across], axis=1), side)
        cv2.polylines(mask, [path], False, (1,), round(log_uniform(rng, 2, 30)), shift=_SUBPIXEL_BITS)
    return mask


def _lattice(rng: Generator, side: int) -> np.ndarray:
    """Railings, shelves and baskets."""
    mask, ramp, angle = _blank(side), np.arange(side, dtype=np.float32), _angle(rng)
    for turn in (angle, angle + rng.normal(np.pi / 2, 0.2))[: rng.integers(1, 3)]:
        bars = (float(np.cos(turn)) * ramp + float(np.sin(turn)) * ramp[:, None]) / log_uniform(rng, 14, 90)
        mask |= bars - np.floor(bars) < rng.uniform(0.15, 0.6)
    return mask & _polygon(rng, side)


def _blank(side: int) -> np.ndarray:
    return np.zeros((side, side), np.uint8)


def _angle(rng: Generator) -> float:
    """Made things often stand nearly upright."""
    return rng.normal(0, 0.08) + rng.integers(2) * np.pi / 2 if rng.random() < 0.45 else rng.uniform(0, np.pi)


def _placed(rng: Generator, points: np.ndarray, side: int) -> np.ndarray:
    """Points within 0.5 of the origin, turned, as OpenCV's fixed-point pixels."""
    angle = _angle(rng)
    turned = points @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    return np.rint((turned + 0.5) * side * 2**_SUBPIXEL_BITS).astype(np.int32)


_OUTLINES = (_polygon, _blob, _figure, _sticks, _lattice)
_OUTLINE_SHARES = (0.32, 0.27, 0.2, 0.16, 0.05)
