"""What a seed stands for: a scene, and the cameras that film it."""

from typing import NamedTuple

import numpy as np

from trackdepth.synthetic.choreography import Style
from trackdepth.synthetic.color_sensor import ColorSensor, random_color_sensor
from trackdepth.synthetic.curves import unit
from trackdepth.synthetic.depth_sensor import DepthSensor, random_depth_sensor, reference_depth_sensor
from trackdepth.synthetic.person import Person
from trackdepth.synthetic.rooms import Room, furnish_walls, home_finish
from trackdepth.synthetic.scene import Light, Scene, Viewpoint
from trackdepth.synthetic.varied import draw_varied_scene

REFERENCE_DISTANCE_M = 2.25
REFERENCE_WALL_BEHIND_M = (1.45, 1.75)
REFERENCE_HAND_M_PER_S, REFERENCE_TORSO_M_PER_S = 5.0, 1.0
REFERENCE_CAMERA_HEIGHT_M = 1.02
REFERENCE_FOCAL_LENGTH = 0.94  # 56 degrees, which just holds a whole person at 2 m
VARIED_FOCAL_LENGTHS = (0.85, 1.45)


class Setup(NamedTuple):
    scene: Scene
    focal_length: float  # in shorter sides of the image
    color_sensor: ColorSensor
    depth_sensor: DepthSensor


def reference_setup(rng: np.random.Generator, color_fps: float) -> Setup:
    """The scene behind every figure on synthetic truth. The seed picks the person, the routine and the room."""
    room = Room(rng.uniform(3.5, 3.9), 2.9, -rng.uniform(*REFERENCE_WALL_BEHIND_M), REFERENCE_DISTANCE_M + 1)
    target = np.array([0, REFERENCE_CAMERA_HEIGHT_M, 0])
    toward_lamp = unit(np.array([rng.choice([-1, 1]) * rng.uniform(0.4, 0.7), 0.75, 0.8]))
    scene = Scene(
        room=room,
        finish=home_finish(rng),
        furniture=furnish_walls(room, rng, side_length_m=0),
        people=[Person(Style(limits_m_per_s=(REFERENCE_HAND_M_PER_S, REFERENCE_TORSO_M_PER_S)), rng)],
        light=Light(toward_lamp, lamp=np.array([0.68, 0.62, 0.53]), ambient=np.array([0.5, 0.52, 0.56])),
        viewpoint=Viewpoint(target + np.array([0, 0, REFERENCE_DISTANCE_M]), target),
    )
    color_sensor = ColorSensor(exposure_s=min(ColorSensor.exposure_s, 1 / color_fps))
    return Setup(scene, REFERENCE_FOCAL_LENGTH, color_sensor, reference_depth_sensor(rng))


def varied_setup(rng: np.random.Generator, color_fps: float) -> Setup:
    """For training: the seed picks everything. The scene itself does not depend on the frame rate."""
    scene, sweep_radians_per_s = draw_varied_scene(rng)
    focal_length, depth_sensor = rng.uniform(*VARIED_FOCAL_LENGTHS), random_depth_sensor(rng)
    return Setup(scene, focal_length, random_color_sensor(rng, color_fps, sweep_radians_per_s), depth_sensor)


SETUPS = {"reference": reference_setup, "varied": varied_setup}
