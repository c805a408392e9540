"""Triangles and what they are made of."""

import colorsys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trackdepth.synthetic.patterns import PATTERNS

Color = tuple[float, float, float]  # RGB from 0 to 1, as displayed

# The columns of Mesh.looks, in the order in which the shaders take them.
UV, PATTERN, OBJECT_ID, COLOR, GLOSS, ACCENT, GLOW = slice(0, 2), 2, 3, slice(4, 7), 7, slice(8, 11), 11


class Material(NamedTuple):
    color: Color
    accent: Color | None = None
    pattern: str = "plain"
    tile_m: float = 1.0
    gloss: float = 0.0
    glow: float = 0.0

    def to_look(self) -> tuple[float, ...]:
        """A row of `Mesh.looks`, whose UV is the number of tiles in a metre."""
        tiles = 1 / self.tile_m
        accent = self.accent or self.color
        return (tiles, tiles, PATTERNS.index(self.pattern), 0, *self.color, self.gloss, *accent, self.glow)


class Mesh(NamedTuple):
    positions: np.ndarray  # V x 3, metres, y up
    normals: np.ndarray  # V x 3
    looks: np.ndarray  # V x 12
    triangles: np.ndarray  # N x 3, anticlockwise from outside


def join_meshes(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.positions) for mesh in meshes[:-1]])
    *attributes, triangles = zip(*meshes, strict=True)
    positions, normals, looks = (np.concatenate(parts, dtype=np.float32) for parts in attributes)
    shifted = [part + start for part, start in zip(triangles, starts, strict=True)]
    return Mesh(positions, normals, looks, np.concatenate(shifted, dtype=np.int32))


def random_color(rng: np.random.Generator) -> Color:
    """As in real rooms, most colours are muted, and some are nearly black or white."""
    hue, saturation, value = rng.random(3).tolist()
    return colorsys.hsv_to_rgb(hue, 0.9 * saturation**2, min(0.95, 0.08 + value))


def shade(color: Color, factor: float) -> Color:
    red, green, blue = (min(1.0, channel * factor) for channel in color)
    return red, green, blue


def random_material(rng: np.random.Generator, patterns: Sequence[str], tile_m: float) -> Material:
    color = random_color(rng)
    accent = random_color(rng) if rng.random() < 0.5 else shade(color, rng.uniform(0.6, 0.95))
    pattern = patterns[int(rng.integers(len(patterns)))]
    return Material(color, accent, pattern, tile_m * 2 ** rng.uniform(-1, 1), gloss=rng.random() ** 4)
