"""Made-up textures with the statistics of photographs: clouds of noise, overlapping scraps, stripes and tiles."""

from functools import lru_cache

import cv2
import numpy as np

SIDE_PX = 192
KINDS = 600  # patterns; each scene colours, turns and scales them afresh
_PATTERN_UNIT = 40  # grey levels for one deviation of a stored pattern


def natural_color(random: np.random.Generator) -> np.ndarray:
    """Mostly dull, along the warm-cold and green axes, and now and then vivid."""
    if random.random() < 0.15:
        return random.uniform(0, 255, 3)
    grey = 255 * random.beta(1.5, 1.8)
    tint = random.normal(0.08, 0.2) * np.array([1, 0.1, -1]) + random.normal(0, 0.08) * np.array([-0.4, 1, -0.8])
    return np.clip(grey * (1 + tint * random.uniform(0.2, 1.3)), 0, 255)


def texture(random: np.random.Generator, color: np.ndarray, other: np.ndarray, contrast: float) -> np.ndarray:
    """A uint8 RGB square of `color`, shaded, and patterned with `other`. `contrast` runs from 0 to about 1."""
    shade = color * 0.35 + 12
    weights = np.stack(
        [(other - color) * random.uniform(0.1, 0.7), shade * random.uniform(0.2, 1), random.normal(0, 7, 3)]
    )
    weights *= contrast / _PATTERN_UNIT
    matrix = np.column_stack([weights.T, color - 128 * weights.sum(axis=0)])
    return cv2.transform(_patterns(int(random.integers(KINDS))), matrix)


def clouds(random: np.random.Generator, roughness: float, side: int = SIDE_PX) -> np.ndarray:
    """Fractal noise of unit deviation. Each finer octave is `roughness` times as strong."""
    noise: np.ndarray = np.zeros((2, 2), np.float32)
    size, strength = 3, 1.0
    while len(noise) < side:
        noise = cv2.resize(noise, (size, size), interpolation=cv2.INTER_CUBIC)
        noise = np.add(noise, strength * random.standard_normal((size, size), np.float32))
        size, strength = min(2 * size, side), strength * roughness
    return (noise - noise.mean()) / noise.std()


@lru_cache(KINDS)
def _patterns(kind: int) -> np.ndarray:
    """Three grey patterns, as the channels of one image."""
    random = np.random.default_rng(kind)
    makers = (_scraps, _scraps, _blotches, _stripes, _grain)
    first, second = (makers[random.integers(len(makers))](random) for _ in range(2))
    planes = [first, 0.7 * second + 0.7 * _grain(random), _grain(random)]
    return np.clip(128 + _PATTERN_UNIT * cv2.merge(planes), 0, 255).astype(np.uint8)


def _grain(random: np.random.Generator) -> np.ndarray:
    return clouds(random, random.uniform(0.5, 1.2))


def _blotches(random: np.random.Generator) -> np.ndarray:
    return np.tanh(random.uniform(2, 12) * (clouds(random, random.uniform(0.5, 1.0)) - random.normal(0, 0.6)))


def _stripes(random: np.random.Generator) -> np.ndarray:
    y, x = np.mgrid[:SIDE_PX, :SIDE_PX].astype(np.float32)
    bend = random.choice([0, 0, 6]) * clouds(random, 0.4)
    across, along = (np.sin((axis + bend) * random.uniform(0.08, 0.9)) + random.uniform(-0.8, 0.8) for axis in (x, y))
    return np.tanh(4 * (np.minimum(across, along) if random.random() < 0.5 else across)).astype(np.float32)


def _scraps(random: np.random.Generator) -> np.ndarray:
    image, boxy = np.full((SIDE_PX, SIDE_PX), 128, np.uint8), random.random()
    radii = np.minimum(random.uniform(1.5, 7) / random.random(random.integers(20, 250)) ** 0.6, 60)
    for radius in np.sort(radii)[::-1]:
        x, y, grey = (int(value) for value in (*random.uniform(0, SIDE_PX, 2), random.uniform(0, 255)))
        width, height = int(radius * random.uniform(0.1, 1.5)), int(radius * random.uniform(0.3, 1.5))
        if random.random() < boxy:
            cv2.rectangle(image, (x - width, y - height), (x + width, y + height), (grey,), -1)
        else:
            cv2.ellipse(image, (x, y), (width, height), random.uniform(0, 180), 0, 360, (grey,), -1, cv2.LINE_AA)
    return (image.astype(np.float32) - 128) / 60
