import cv2
import numpy as np
import pytest
from trackdepth_kinect import synthesize_capture
from trackdepth_kinect.shading import _lamp_returns, _reflect

import trackdepth as td
from tests.adapters.kinect.boards import exact_frame
from tests.adapters.kinect.k4a import kinect_rig
from trackdepth.geometry.camera import pixel_rays

RIG = kinect_rig()
CAMERA = RIG.color.resized(640, 360)
GREY = np.full((360, 640, 3), 120, np.uint8)


def ir_ahead(depth, rgb=GREY):
    """Round the depth camera's axis."""
    frame = td.DepthFrame.from_rgbd(rgb, np.broadcast_to(depth, (360, 640)), 0.0, CAMERA)
    return synthesize_capture(frame, RIG).ir[156:176, 150:170].astype(float)


def test_brightness_falls_with_the_square_of_distance():
    assert ir_ahead(1.0).mean() == pytest.approx(1300, rel=0.01)
    assert ir_ahead(2.0).mean() == pytest.approx(1300 / 4, rel=0.01)


def test_a_turned_surface_is_darker():
    wall_at_60_degrees = 2 / np.maximum(1 - 3**0.5 * pixel_rays(CAMERA)[..., 1], 0.2)
    assert ir_ahead(wall_at_60_degrees).mean() / ir_ahead(2.0).mean() == pytest.approx(0.9 / 1.4, abs=0.04)


def test_a_pattern_shows_and_the_rooms_lighting_does_not():
    stripes = GREY.copy()
    stripes[np.arange(360) % 12 < 6] = 60
    assert ir_ahead(2.0, stripes).max() > 1.7 * ir_ahead(2.0, stripes).min()
    assert np.array_equal(ir_ahead(2.0, GREY // 3), ir_ahead(2.0))


def test_a_step_in_depth_is_not_shaded_as_a_slope():
    frame = exact_frame(RIG)
    capture = synthesize_capture(td.DepthFrame.from_rgbd(GREY, frame.depth, 0.0, CAMERA), RIG)
    assert capture.ir[capture.depth_mm == 1000].min() > 0.75 * 1300


def test_the_lamps_returns_are_as_numpy_states_them():
    rng = np.random.default_rng(0)
    depth_mm = rng.integers(1990, 2020, (12, 20)).astype(np.uint16)
    optics = np.float32(rng.uniform(1, 1.002, (3, 12, 20)) * np.reshape([1, 0.008, 0.01], (3, 1, 1)))
    padded = np.pad(distance := depth_mm * optics[0], 2)

    def tangent(before, after, radians):
        steps = np.stack([distance - before, after - distance])
        return np.where(steps.prod(axis=0) > 0, np.abs(steps).min(axis=0), 0) / (2 * radians * distance)

    across = tangent(padded[2:-2, :-4], padded[2:-2, 4:], optics[1])
    down = tangent(padded[:-4, 2:-2], padded[4:, 2:-2], optics[2])
    expected = 1300 * ((1 + across**2 + down**2) ** -0.5 + 0.4) / 1.4 / optics[0] ** 4
    assert _lamp_returns(depth_mm, optics) == pytest.approx(expected, rel=1e-4)


def test_reflection_is_as_numpy_states_it():
    rng = np.random.default_rng(0)
    grey, returns = np.float32(rng.integers(0, 8, (16, 24)) * 30), np.float32(rng.uniform(0, 200, (4, 24)))
    lighting, depth_mm = np.float32(rng.uniform(0, 255, (4, 6))), np.uint16(rng.integers(0, 60, (16, 24)) * 50)
    reflectance = np.where(grey > 0, (grey + 16) / (np.kron(lighting, np.ones((4, 4))) + 16), 1)
    ir = cv2.resize(returns, (24, 16)) * reflectance / np.where(depth_mm > 0, depth_mm / 1000, np.inf) ** 2
    assert np.abs(_reflect(grey, lighting, returns, depth_mm) - np.minimum(ir, 65534)).max() < 0.6
