import numpy as np
import pytest

import trackdepth as td
from trackdepth.synthetic.color_sensor import ColorSensor
from trackdepth.synthetic.mesh import Material
from trackdepth.synthetic.objects import MovingObject
from trackdepth.synthetic.props import Group, Prop, groups_to_mesh
from trackdepth.synthetic.rooms import Finish, Room
from trackdepth.synthetic.scene import Light, Scene, Viewpoint

CAMERA = td.Camera(100, 60, 100, 100, 49.5, 29.5)


def film_red_card(m_per_s, exposure_s):
    """The middle row of a card 20 px wide that crosses a black room 1 m away, as linear red, green and blue."""
    black, card = Material((0, 0, 0)), Prop("box", (0, 1, 0), (0.2, 0.2, 0.001), Material((1, 0, 0), glow=1))
    scene = Scene(
        room=Room(2, 2, -1, 2),
        finish=Finish(black, black),
        furniture=[Group([card._replace(center=(0, 1, 1.5))])],
        people=[],
        objects=[
            MovingObject(
                groups_to_mesh([Group([card])]), lambda t: (np.array([np.eye(3)] * 2), np.outer(t, (m_per_s, 0, 0)))
            )
        ],
        light=Light(np.array([0, 0.6, 0.8]), np.zeros(3), np.zeros(3)),
        viewpoint=Viewpoint(np.array([0, 1, 1]), np.array([0, 1, 0])),
    )
    sensor = ColorSensor(exposure_s, noise_levels=0, flicker=0, sweep_radians_per_s=m_per_s)
    return (sensor.capture(scene, 0, CAMERA, np.random.default_rng(0))[30] / 255) ** 2


def test_a_still_red_card_is_sharp_red_and_where_the_camera_projects_it():
    expected = np.zeros((100, 3))
    expected[40:60, 0] = 1
    np.testing.assert_allclose(film_red_card(0, 0.02), expected, atol=0.01)


def test_blur_is_as_long_as_the_motion_and_centred_on_the_timestamp():
    red = film_red_card(5, 0.02)[:, 0]
    assert np.count_nonzero((red > 0.01) & (red < 0.99)) == pytest.approx(2 * 10, abs=3)
    assert red.sum() == pytest.approx(20, abs=0.3)
    assert np.average(np.arange(100), weights=red) == pytest.approx(CAMERA.cx, abs=0.2)
