"""Tiling textures, made once per process. Alpha mixes a material's two colours, and RGB, doubled, tints the result."""

from functools import cache

import cv2
import numpy as np

SIDE_PX = 256
CLOTHS = ("folds", "stripes", "plaid", "dots", "blotches", "knit")
SURFACES = ("plain", "plaster", "grain", "wood", "planks", "tiles", "bricks", "marble", "blotches", "dots", "stripes")
PICTURES = ("collage", "rubble", "print", "books")
PATTERNS = tuple(dict.fromkeys(CLOTHS + SURFACES + PICTURES))


@cache
def draw_patterns() -> np.ndarray:
    """len(PATTERNS) x SIDE_PX x SIDE_PX x RGBA, uint8."""
    rng = np.random.default_rng(0)
    v, u = np.mgrid[:SIDE_PX, :SIDE_PX] / SIDE_PX
    flat, fine, clouds, streaks = 0 * u, _noise(rng, 0.5), _noise(rng, 1.4), _noise(rng, 1.1, stretch=10)
    folds = 0.2 * (0.8 - np.abs(_noise(rng, 1.9, stretch=0.35))) + 0.04 * fine
    planks, plank_gaps = _courses(rng, u, v, 2, 12)
    tiles, tile_gaps = _courses(rng, u, v, 4, 4, stagger=0)
    bricks, mortar = _courses(rng, u, v, 6, 16)
    books, book_gaps = _courses(rng, v, u, 1, 24, stagger=0)
    letters = (v * 24 % 1 < 0.5) & (fine > 0) & (clouds > -0.6)
    # name: (mix, change in brightness)
    recipes = {
        "plain": (flat, flat),
        "plaster": (0.1 + 0.05 * clouds, 0.015 * fine),
        "grain": (0.4 + 0.2 * _noise(rng, 0.9), 0.1 * fine),
        "folds": (flat, folds),
        "knit": (0.25 + 0.15 * _noise(rng, 0.8), folds),
        "stripes": (v * 12 % 1 < 0.4, folds / 2),
        "plaid": (0.5 * (u * 8 % 1 < 0.4) + 0.5 * (v * 8 % 1 < 0.4), folds),
        "dots": (np.hypot(u * 12 % 1 - 0.5, v * 12 % 1 - 0.5) < 0.22, folds / 2),
        "blotches": (4 * _noise(rng, 1.5), folds),
        "wood": (0.5 + 0.2 * streaks, 0.06 * streaks),
        "marble": (np.exp(-5 * np.abs(clouds)), 0.03 * fine),
        "planks": (planks[..., 0], 0.09 * streaks - 0.45 * plank_gaps),
        "tiles": (0.4 * tiles[..., 0], 0.04 * clouds - 0.4 * tile_gaps),
        "bricks": (mortar, 0.4 * (bricks[..., 0] - 0.5) + 0.06 * fine),
        "print": (letters, flat),
        "books": (flat, (0.9 * books + 0.9 * books[..., :1] - 0.9) - book_gaps[..., None]),
        "collage": (flat, _dead_leaves(rng, 90, 70)),
        "rubble": (0.3 + 0.3 * clouds, _dead_leaves(rng, 900, 30)),
    }
    layers = np.empty((len(PATTERNS), SIDE_PX, SIDE_PX, 4))
    for layer, name in zip(layers, PATTERNS, strict=True):
        layer[..., 3], layer[..., :3] = recipes[name][0], (1 + np.atleast_3d(recipes[name][1])) / 2
    return (np.clip(layers, 0, 1) * 255).round().astype(np.uint8)


def _noise(rng: np.random.Generator, slope: float, stretch: float = 1.0) -> np.ndarray:
    """Unit variance, with amplitude falling as frequency to the power `slope`."""
    frequency = np.hypot(np.fft.fftfreq(SIDE_PX)[:, None], stretch * np.fft.rfftfreq(SIDE_PX)) + 2 / SIDE_PX
    image = np.fft.irfft2(np.fft.rfft2(rng.standard_normal((SIDE_PX, SIDE_PX))) / frequency**slope)
    return (image - image.mean()) / image.std()


def _courses(
    rng: np.random.Generator, u: np.ndarray, v: np.ndarray, columns: int, rows: int, stagger: float = 0.5
) -> tuple[np.ndarray, np.ndarray]:
    """Rows of blocks: three random numbers for each block, and the gaps between them."""
    row, down = np.divmod(v * rows, 1)
    column, along = np.divmod(u * columns + stagger * row, 1)
    gaps = (down < 1.5 * rows / SIDE_PX) | (along < 1.5 * columns / SIDE_PX)
    return rng.random((rows, columns, 3))[row.astype(int), column.astype(int) % columns], gaps


def _dead_leaves(rng: np.random.Generator, count: int, largest_px: int) -> np.ndarray:
    """Overlapping shapes of all sizes, whose statistics are close to a photograph's."""
    image = np.full((SIDE_PX, SIDE_PX, 3), 128, np.uint8)
    for radius in np.geomspace(largest_px, largest_px / 10, count).astype(int).tolist():
        x, y = rng.integers(SIDE_PX, size=2).tolist()
        color = (255 * (0.6 * rng.random() + 0.4 * rng.random(3)) ** 2).tolist()
        if rng.random() < 0.5:
            cv2.circle(image, (x, y), radius // 2, color, -1, cv2.LINE_AA)
        else:
            cv2.rectangle(image, (x - radius, y), (x + radius, y + int(radius * rng.uniform(0.1, 1.5))), color, -1)
    return image / 127.5 - 1
