"""Scenes for training, of the kinds that people point a depth camera at. The subject is near x = z = 0."""

from dataclasses import dataclass, field

import numpy as np

from trackdepth.synthetic.choreography import Style
from trackdepth.synthetic.curves import STILL, Wobble, unit
from trackdepth.synthetic.furniture import FURNITURE, chair, table, trinket
from trackdepth.synthetic.gestures import exercise, handle_things, stand_about
from trackdepth.synthetic.mesh import random_material
from trackdepth.synthetic.objects import MovingObject, carried, pushed, thrown
from trackdepth.synthetic.patterns import PICTURES, SURFACES
from trackdepth.synthetic.person import Person
from trackdepth.synthetic.props import Group
from trackdepth.synthetic.rooms import Room, any_finish, furnish_walls
from trackdepth.synthetic.scene import Light, Scene, Viewpoint

TURN_RADIANS_PER_S = (np.radians(4), np.radians(150))  # bounds; a hand-held camera seldom reaches its own
TABLE_HEIGHT_M = 0.88
CAMERA_CLEARANCE_M = 1.1


@dataclass
class Shot:
    """A subject, and where it is filmed from."""

    eye: np.ndarray
    target: np.ndarray
    tempo: float
    handheld_chance: float = 0.25
    people: list[Person] = field(default_factory=list)
    objects: list[MovingObject] = field(default_factory=list)
    furniture: list[Group] = field(default_factory=list)


def draw_varied_scene(rng: np.random.Generator) -> tuple[Scene, float]:
    """A scene, and about how fast things cross its view in radians a second."""
    kinds, chances = (_player, _crowd, _portrait, _tabletop, _clutter), (0.22, 0.16, 0.17, 0.27, 0.18)
    shot = kinds[rng.choice(len(kinds), p=chances)](rng)
    distance_m = float(np.linalg.norm(shot.eye - shot.target))
    back_m = 0.9 + 4 * rng.random() ** 1.5 + 2 * (len(shot.people) > 1)
    room = Room(abs(shot.eye[0]) + rng.uniform(1.8, 3.8), rng.uniform(2.7, 3.4), -back_m, max(shot.eye[2], 0) + 1.5)
    furniture = shot.furniture + _scatter(rng, room, shot) + furnish_walls(room, rng, back_m + rng.uniform(-0.5, 1))
    for _ in range(rng.choice(4, p=(0.6, 0.2, 0.1, 0.1))):
        start, end = shot.target + distance_m * rng.uniform((-0.6, -0.35, -0.35), (0.6, 0.05, 0.35), (2, 3))
        shot.objects.append(thrown(rng, start, end, distance_m * rng.uniform(0.04, 0.16), min(1, 1.5 * shot.tempo)))
    shot.objects += [carried(rng, person, rng.uniform(0.06, 0.25)) for person in shot.people if rng.random() < 0.3]

    turn, shift, turn_speed = STILL, STILL, 0.0
    if rng.random() < shot.handheld_chance:
        turn_speed = TURN_RADIANS_PER_S[0] + np.ptp(TURN_RADIANS_PER_S) * rng.random() ** 1.5
        turn = Wobble.random(rng, turn_speed, reach=0.5)
        shift = Wobble.random(rng, min(distance_m, 2) * rng.uniform(0.02, 0.4), reach=min(0.15 * distance_m, 0.3))
    scene = Scene(
        room=room,
        finish=any_finish(rng),
        furniture=furniture,
        people=shot.people,
        objects=shot.objects,
        light=_light(rng),
        viewpoint=Viewpoint(shot.eye, shot.target, turn, shift),
    )
    return scene, turn_speed + 4 * shot.tempo / distance_m


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def _orbit(target: np.ndarray, distance_m: float, azimuth: float, elevation: float) -> np.ndarray:
    level = np.cos(elevation)
    return target + distance_m * np.array([level * np.sin(azimuth), np.sin(elevation), level * np.cos(azimuth)])


def _player(rng: np.random.Generator) -> Shot:
    """One whole person, moving briskly."""
    target, tempo = rng.uniform((-0.5, 0.85, 0), (0.5, 1.25, 0)), rng.uniform(0.25, 1.15)
    eye = _orbit(target, rng.uniform(1.5, 3.2), rng.normal(0, 0.2), rng.uniform(-0.08, 0.22))
    style = Style(heading=rng.normal(0, 0.4), roam_m=(rng.uniform(0.1, 0.45), rng.uniform(0.1, 0.4)), tempo=tempo)
    return Shot(eye, target, tempo, 0.15, [Person(style, rng)])


def _crowd(rng: np.random.Generator) -> Shot:
    """Several people from 1 to 6 m, and perhaps a chair that is being moved."""
    target, tempo = np.array([0, rng.uniform(0.8, 1.2), 0]), _log_uniform(rng, 0.12, 0.8)
    shot = Shot(_orbit(target, rng.uniform(2.4, 3.6), 0, rng.uniform(-0.03, 0.2)), target, tempo)
    for z in np.linspace(shot.eye[2] - rng.uniform(1.2, 2.2), -rng.uniform(0.5, 2), rng.integers(2, 5)):
        place = (rng.uniform(-0.4, 0.4) * min(shot.eye[2] - z, 3), z)
        repertoire = (stand_about, stand_about, handle_things, exercise)[rng.integers(4)]
        roam_m, pace = (rng.uniform(0, 0.6), rng.uniform(0, 0.4)), tempo * rng.uniform(0.3, 1.3)
        shot.people.append(Person(Style(repertoire, place, rng.uniform(-np.pi, np.pi), roam_m, tempo=pace), rng))
    if rng.random() < 0.5:
        spot = np.array([rng.uniform(-0.6, 0.6), rng.uniform(0, 0.3), shot.eye[2] - rng.uniform(1.1, 2)])
        shot.objects.append(pushed(rng, chair(rng), spot, 1.5 * tempo))
    return shot


def _portrait(rng: np.random.Generator) -> Shot:
    """An upper body, turning."""
    target, tempo = rng.uniform((-0.2, 1.15, 0), (0.2, 1.5, 0)), _log_uniform(rng, 0.06, 0.8)
    eye = _orbit(target, rng.uniform(0.85, 1.6), rng.normal(0, 0.2), rng.uniform(-0.15, 0.25))
    repertoire = (stand_about, stand_about, exercise)[rng.integers(3)]
    roam_m = (rng.uniform(0, 0.25), rng.uniform(0, 0.15))
    style = Style(repertoire, heading=rng.normal(0, 1.2), roam_m=roam_m, turn_radians=rng.uniform(1, 3), tempo=tempo)
    return Shot(eye, target, tempo, people=[Person(style, rng)])


def _tabletop(rng: np.random.Generator) -> Shot:
    """Arms and hands over a table, from in front or from beside their owner."""
    target, tempo = rng.normal((0, TABLE_HEIGHT_M + 0.17, -0.03), 0.04), _log_uniform(rng, 0.05, 0.8)
    eye = _orbit(target, rng.uniform(0.4, 1.05), rng.uniform(-2, 2), rng.uniform(0.15, 0.95))
    style = Style(handle_things, (0, -0.42), 0, (0.06, 0.04), turn_radians=0.3, bend_radians=0.2, tempo=tempo)
    width, depth = rng.uniform((1.0, 0.6), (2.2, 1.2))
    desk = table(rng, (width, TABLE_HEIGHT_M, depth), random_material(rng, ("plain", *SURFACES, *PICTURES), 0.7))
    shot = Shot(eye, target, tempo, 0.2, [Person(style, rng)], furniture=[Group(desk, (0, 0, depth / 2 - 0.22))])
    if rng.random() < 0.4:
        toy = [trinket(rng, (0, y, 0), 0.14) for y in (0, 0.06)]
        shot.objects.append(pushed(rng, toy, np.array([0, TABLE_HEIGHT_M, 0.12]), tempo))
    return shot


def _clutter(rng: np.random.Generator) -> Shot:
    """A hand-held camera among desks and boxes."""
    target = np.array([0, rng.uniform(0.5, 1.0), 0])
    shot = Shot(_orbit(target, rng.uniform(1.2, 2.4), rng.normal(0, 0.5), rng.uniform(0.1, 0.5)), target, 0.2, 1.0)
    for x, z in ((0, 0), (-1.3, 0.1), (1.3, -0.2)):
        desk = table(rng, top=random_material(rng, SURFACES + PICTURES, 0.9))
        boxes = [trinket(rng, (rng.uniform(-0.5, 0.5), y, rng.uniform(-0.3, 0.3)), 0.35) for y in (0, 0, 0.74, 0.74)]
        shot.furniture.append(Group(desk + boxes, (x, 0, z), rng.normal(0, 0.4)))
    if rng.random() < 0.25:
        shot.people.append(Person(Style(stand_about, (rng.uniform(-1, 1), -0.7), tempo=shot.tempo), rng))
    return shot


def _scatter(rng: np.random.Generator, room: Room, shot: Shot) -> list[Group]:
    """Furniture out on the floor, clear of the camera and the subject."""
    spots = rng.uniform((-room.half_width, room.back), (room.half_width, shot.eye[2]), (rng.integers(12), 2))
    return [
        Group(FURNITURE[rng.integers(len(FURNITURE))][0](rng), (x, 0, z), rng.uniform(-np.pi, np.pi))
        for x, z in spots
        if min(np.hypot(x, z), np.hypot(x - shot.eye[0], z - shot.eye[2])) > CAMERA_CLEARANCE_M
    ]


def _light(rng: np.random.Generator) -> Light:
    """From a dim room to one whose pale surfaces are blown out."""
    level = np.clip(1.2 * np.exp(rng.normal(0, 0.65)), 0.12, 3) * np.exp(rng.normal(0, 0.09, 3))
    direct_share = rng.uniform(0.1, 0.7)
    toward_lamp = unit(rng.uniform((-1, 0.4, -0.3), (1, 1.3, 1)))
    return Light(toward_lamp, 1.3 * level * direct_share, level * (1 - direct_share))
