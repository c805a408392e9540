"""Pieces of furniture. Each stands on y = 0, is centred on x = 0 and z = 0, and faces +z."""

import colorsys
from itertools import product

import numpy as np

from trackdepth.synthetic.mesh import Material, random_color, random_material, shade
from trackdepth.synthetic.patterns import CLOTHS, PICTURES, SURFACES
from trackdepth.synthetic.props import SHAPES, Prop, Vector

DEEPEST_M = 0.7
METAL = Material((0.2, 0.2, 0.22), gloss=0.7)


def wood(rng: np.random.Generator, pattern: str = "wood") -> Material:
    color = colorsys.hsv_to_rgb(rng.uniform(0.06, 0.1), rng.uniform(0.3, 0.55), rng.uniform(0.45, 0.85))
    return Material(color, shade(color, 0.75), pattern, 1.6, gloss=0.2)


def picture(rng: np.random.Generator, tile_m: float) -> Material:
    pattern = "collage" if rng.random() < 0.7 else "rubble"
    return Material((0.85, 0.83, 0.8), shade(random_color(rng), 0.5), pattern, tile_m)


def trinket(rng: np.random.Generator, foot: Vector, size_m: float) -> Prop:
    """Some small thing standing at `foot`."""
    width, height, depth = (size_m * rng.uniform(0.35, 1.2, 3)).tolist()
    material = random_material(rng, SURFACES + PICTURES * 2, 3 * size_m)
    center = (foot[0], foot[1] + height / 2, foot[2])
    return Prop(SHAPES[rng.integers(len(SHAPES))], center, (width, height, depth), material, (0, rng.uniform(0, 3), 0))


def _legs(width: float, height: float, depth: float, material: Material, thickness: float) -> list[Prop]:
    corners = product((thickness - width / 2, width / 2 - thickness), (thickness - depth / 2, depth / 2 - thickness))
    return [Prop("box", (x, height / 2, z), (thickness, height, thickness), material) for x, z in corners]


def table(rng: np.random.Generator, size: Vector = (1.2, 0.74, DEEPEST_M), top: Material | None = None) -> list[Prop]:
    width, height, depth = size
    top = top or wood(rng)
    spots = rng.uniform(-0.45, 0.45, (rng.integers(2, int(3 + 12 * width * depth)), 2)) * (width, depth)
    things = [trinket(rng, (x, height, z), rng.uniform(0.05, 0.2)) for x, z in spots]
    slab = Prop("box", (0, height - 0.02, 0), (width, 0.04, depth), top)
    return [*things, slab, *_legs(width, height - 0.04, depth, top, 0.05)]


def chair(rng: np.random.Generator) -> list[Prop]:
    cloth = random_material(rng, CLOTHS, 0.5)
    back = Prop("box", (0, 0.74, -0.22), (0.44, 0.36, 0.04), cloth, (-0.12, 0, 0))
    posts = [Prop("box", (x, 0.55, -0.2), (0.025, 0.2, 0.025), METAL) for x in (-0.18, 0.18)]
    return [Prop("box", (0, 0.45, 0), (0.46, 0.06, 0.46), cloth), back, *posts, *_legs(0.44, 0.42, 0.44, METAL, 0.025)]


def sofa(rng: np.random.Generator) -> list[Prop]:
    cloth = random_material(rng, ("knit", "folds"), 0.9)._replace(gloss=0)
    props = [Prop("box", (0, 0.2, 0), (1.3, 0.24, 0.66), cloth), *_legs(1.4, 0.08, 0.64, METAL, 0.05)]
    for side in (-1, 1):
        cushion = random_material(rng, CLOTHS, 0.5)._replace(gloss=0)
        props += [
            Prop("box", (side * 0.305, 0.39, 0.02), (0.59, 0.13, 0.66), cloth),
            Prop("box", (side * 0.305, 0.62, -0.24), (0.59, 0.5, 0.14), cloth, (-0.15, 0, 0)),
            Prop("box", (side * 0.68, 0.32, 0), (0.14, 0.48, 0.68), cloth),
            Prop("cylinder", (side * 0.68, 0.56, 0), (0.18, DEEPEST_M, 0.18), cloth, (np.pi / 2, 0, 0)),
            Prop("ball", (side * 0.42, 0.6, -0.08), (0.38, 0.34, 0.16), cushion, (-0.3, 0, 0)),
        ]
    return props


def bookcase(rng: np.random.Generator) -> list[Prop]:
    width, levels, spacing, boards = rng.uniform(0.7, 1.1), int(rng.integers(3, 7)), 0.34, wood(rng)
    height = (levels - 1) * spacing + 0.08
    props = [Prop("box", (side * width / 2, height / 2, -0.15), (0.03, height, 0.32), boards) for side in (-1, 1)]
    for y in np.arange(levels) * spacing + 0.08:
        books = Material((0.7, 0.66, 0.62), None, "books", 0.9)
        filled, side = width * rng.uniform(0.3, 0.65), rng.choice([-1, 1])
        props += [
            Prop("box", (0, y - 0.015, -0.15), (width - 0.03, 0.03, 0.3), boards),
            Prop("box", (side * (width - filled - 0.04) / 2, y + 0.11, -0.16), (filled, 0.22, 0.2), books),
            trinket(rng, (-side * width * 0.32, y, -0.14), 0.2),
        ]
    return props


def cabinet(rng: np.random.Generator) -> list[Prop]:
    width, drawers = rng.uniform(0.6, 1.2), int(rng.integers(2, 5))
    height, body = 0.24 * drawers + 0.04, wood(rng) if rng.random() < 0.5 else Material(random_color(rng), gloss=0.3)
    props = [Prop("box", (0, height / 2, -0.1), (width, height, 0.45), body)]
    for y in 0.15 + 0.24 * np.arange(drawers):
        props += [
            Prop("box", (0, y, 0.13), (width - 0.05, 0.21, 0.03), body._replace(color=shade(body.color, 1.1))),
            Prop("box", (0, y, 0.16), (0.16, 0.02, 0.02), METAL),
        ]
    screen = picture(rng, 1.2)._replace(glow=0.7) if rng.random() < 0.5 else Material((0.05, 0.05, 0.06), gloss=1)
    return [
        *props,
        Prop("box", (0, height + 0.24, -0.085), (0.56, 0.32, 0.01), screen),
        Prop("box", (0, height + 0.24, -0.1), (0.6, 0.36, 0.03), METAL),
        Prop("box", (0, height + 0.04, -0.11), (0.1, 0.08, 0.05), METAL),
    ]


def lamp(rng: np.random.Generator) -> list[Prop]:
    height = rng.uniform(1.3, 1.7)
    return [
        Prop("cylinder", (0, height, 0), (0.34, 0.26, 0.34), Material((1.0, 0.9, 0.72), glow=rng.uniform(0.3, 1.5))),
        Prop("cylinder", (0, height / 2, 0), (0.03, height, 0.03), METAL),
        Prop("cylinder", (0, 0.015, 0), (0.28, 0.03, 0.28), METAL),
    ]


def plant(rng: np.random.Generator) -> list[Prop]:
    height = rng.uniform(0.8, 1.4)
    props = [
        Prop("cylinder", (0, 0.15, 0), (0.28, 0.3, 0.28), Material(random_color(rng), gloss=0.3)),
        Prop("cylinder", (0, height / 2, 0), (0.02, height, 0.02), wood(rng)),
    ]
    for x, y, z in rng.uniform((-0.15, 0.45, -0.15), (0.15, height, 0.15), (14, 3)):
        green = Material(colorsys.hsv_to_rgb(rng.uniform(0.24, 0.36), 0.6, rng.uniform(0.3, 0.55)), gloss=0.3)
        props.append(Prop("ball", (x, y, z), (0.14, 0.32, 0.02), green, (5 * z, rng.uniform(-0.8, 0.8), -6 * x)))
    return props


# Each kind, and the width of floor that it needs in metres.
FURNITURE = [(sofa, 1.6), (bookcase, 1.15), (table, 1.25), (cabinet, 1.2), (plant, 0.55), (lamp, 0.4), (chair, 0.55)]
