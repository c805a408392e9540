"""Furnished rooms. The floor is y = 0, and the back wall is toward -z."""

import colorsys
from typing import NamedTuple

import numpy as np

from trackdepth.synthetic.furniture import DEEPEST_M, FURNITURE, picture, wood
from trackdepth.synthetic.mesh import Material, random_color, random_material, shade
from trackdepth.synthetic.patterns import PICTURES, SURFACES
from trackdepth.synthetic.props import Group, Prop

WHITE_PAINT = Material((0.92, 0.91, 0.89), gloss=0.2)
WALL_THICKNESS_M = 0.1


class Room(NamedTuple):
    half_width: float
    height: float
    back: float  # z
    front: float  # z


class Finish(NamedTuple):
    walls: Material
    floor: Material


def home_finish(rng: np.random.Generator) -> Finish:
    paint = colorsys.hsv_to_rgb(rng.uniform(0.05, 0.62), rng.uniform(0.05, 0.16), rng.uniform(0.75, 0.9))
    return Finish(Material(paint, shade(paint, 0.75), "plaster", 2.0), wood(rng, "planks"))


def any_finish(rng: np.random.Generator) -> Finish:
    walls, floor = home_finish(rng)
    walls = [walls, walls._replace(pattern="plain"), random_material(rng, SURFACES + PICTURES, 2.0)][rng.integers(3)]
    return Finish(walls, floor if rng.random() < 0.3 else random_material(rng, SURFACES, 1.5))


def build_shell(room: Room, finish: Finish) -> Group:
    """The walls, floor and ceiling."""
    width, length, middle, t = (
        2 * room.half_width,
        room.front - room.back,
        (room.front + room.back) / 2,
        WALL_THICKNESS_M,
    )
    y, height = room.height / 2, room.height + t
    return Group(
        [
            Prop("box", (0, -t / 2, middle), (width + t, t, length + t), finish.floor),
            Prop("box", (0, room.height + t / 2, middle), (width + t, t, length + t), WHITE_PAINT._replace(glow=0.2)),
            *(
                Prop("box", (0, y, z), (width + t, height, t), finish.walls)
                for z in (room.back - t / 2, room.front + t / 2)
            ),
            *(
                Prop("box", (side * (width + t) / 2, y, middle), (t, height, length + t), finish.walls)
                for side in (-1, 1)
            ),
        ]
    )


def furnish_walls(room: Room, rng: np.random.Generator, side_length_m: float) -> list[Group]:
    """Furniture and hangings along the back wall, and along `side_length_m` of each side wall."""
    groups = _line_wall(rng, np.array([-room.half_width, 0, room.back]), 0, 2 * room.half_width)
    near, far = room.back + DEEPEST_M + side_length_m, room.back + DEEPEST_M
    groups += _line_wall(rng, np.array([-room.half_width, 0, near]), np.pi / 2, side_length_m)
    return groups + _line_wall(rng, np.array([room.half_width, 0, far]), -np.pi / 2, side_length_m)


def _line_wall(rng: np.random.Generator, start: np.ndarray, yaw: float, length_m: float) -> list[Group]:
    if length_m <= 0:
        return []
    along, outward = np.array([np.cos(yaw), 0, -np.sin(yaw)]), np.array([np.sin(yaw), 0, np.cos(yaw)])
    skirting = Prop("box", (length_m / 2, 0.05, 0), (length_m, 0.1, 0.03), WHITE_PAINT)
    groups, used_m = [Group([skirting], tuple(start), yaw)], rng.uniform(0, 0.3)
    for kind in np.tile(rng.permutation(len(FURNITURE)), 2):
        build, width_m = FURNITURE[kind]
        if used_m + width_m > length_m:
            continue
        spot = start + along * (used_m + width_m / 2)
        groups.append(Group(build(rng), tuple(spot + outward * DEEPEST_M / 2), yaw))
        if width_m > 1.15:
            groups.append(Group(_window(rng) if rng.random() < 0.35 else _painting(rng), tuple(spot), yaw))
        used_m += width_m + rng.uniform(0.05, 0.4)
    return groups


def _painting(rng: np.random.Generator) -> list[Prop]:
    width, height, y = rng.uniform((0.5, 0.4, 1.6), (1.1, 0.75, 1.85))
    return [
        Prop("box", (0, y, 0.02), (width - 0.07, height - 0.07, 0.03), picture(rng, 1.2)),
        Prop("box", (0, y, 0.01), (width, height, 0.04), Material(shade(random_color(rng), 0.4))),
    ]


def _window(rng: np.random.Generator) -> list[Prop]:
    sky = Material((0.72, 0.85, 1.0), (1.0, 1.0, 1.0), "marble", 4.0, glow=rng.uniform(0.7, 2.5))
    bars = [Prop("box", (x, 1.7, 0.02), (0.05, 1.1, 0.06), WHITE_PAINT) for x in (-0.5, 0, 0.5)]
    bars += [Prop("box", (0, y, 0.02), (1.06, 0.05, 0.07), WHITE_PAINT) for y in (1.15, 1.85, 2.25)]
    return [*bars, Prop("box", (0, 1.7, 0), (1.0, 1.1, 0.02), sky)]
