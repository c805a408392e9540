import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import trackdepth as td
from trackdepth.motion.ego import EgoMotion
from trackdepth.motion.view import Grid

CAMERA, GRID = td.Camera(320, 240, 280, 280, 159.5, 119.5), Grid(320, 240)
PIXELS = np.dstack(np.meshgrid(np.arange(80), np.arange(60))) * 4 + 1.5
NORMAL, DISTANCE_M = np.array([0.1, 0.5, 1.0]), 2.0  # a slanted plane, in the old camera's axes


def seen_after(turn, move):
    """The flow to the old picture, and each cell's depth now and then."""
    rays = Rotation.from_rotvec(turn).apply(CAMERA.unproject(PIXELS).reshape(-1, 3)).reshape(60, 80, 3)
    depth_now = (DISTANCE_M - NORMAL @ move) / (rays @ NORMAL)
    points = rays * depth_now[..., None] + move
    return ((CAMERA.project(points) - PIXELS) / 2).astype(np.float32), depth_now, points[..., 2]


OLD_DEPTH = seen_after(np.zeros(3), np.zeros(3))[1].astype(np.float32)


@given(st.floats(0.02, 0.1), st.floats(-0.05, 0.05), st.floats(-0.06, 0.06))
def test_a_moving_camera_gives_the_new_depth_despite_a_moving_object(yaw, roll, forward):
    flow, depth_now, depth_then = seen_after([0, yaw, roll], np.array([0.01, 0, forward]))
    spoilt = flow.copy()
    spoilt[20:40, 10:30] += 6
    ego = EgoMotion(CAMERA, GRID).fit(spoilt, OLD_DEPTH)
    np.testing.assert_allclose(ego.gain * (depth_then + ego.offset), depth_now, rtol=0.01)
    assert np.median(np.abs(ego.flow - flow)) < 0.1


def test_a_large_moving_object_is_not_taken_for_the_camera():
    flow = np.zeros((60, 80, 2), np.float32)
    flow[:, :48, 0] = 5
    ego_motion = EgoMotion(CAMERA, GRID)
    assert ego_motion.fit(flow, OLD_DEPTH) is ego_motion.still
