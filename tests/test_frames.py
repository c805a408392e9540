import numpy as np
import pytest

import trackdepth as td
from tests.scenes import BoxScene

SCENE = BoxScene((96, 64))


def test_a_frame_from_rgbd_has_clean_depth_no_age_and_no_motion():
    depth = SCENE.depth(0)
    depth[0, :3] = np.nan, np.inf, -1
    frame = td.DepthFrame.from_rgbd(SCENE.rgb(0), depth, 2.0, SCENE.camera)
    assert frame.depth[0, :4].tolist() == [0, 0, 0, 3]
    assert frame.confidence[0, :4].tolist() == [0, 0, 0, 1]
    assert frame.depth_age == 0
    np.testing.assert_allclose(frame.motion.carry_points([[5, 6]], since=1.9), [[5, 6]])


def test_the_camera_describes_the_depth_when_that_is_smaller_than_the_colour():
    frame = td.DepthFrame.from_rgbd(SCENE.rgb(0), SCENE.depth(0)[::2, ::2], 0, SCENE.camera)
    assert frame.camera.size == (48, 32)
    np.testing.assert_allclose(frame.camera.project(frame.point_cloud()[10, 20]), (20, 10), atol=1e-4)


def test_depth_of_another_shape_is_refused():
    with pytest.raises(td.TrackdepthError, match="registered"):
        td.DepthFrame.from_rgbd(SCENE.rgb(0), SCENE.depth(0)[:, :64], 0, SCENE.camera)


def test_a_point_cloud_needs_intrinsics():
    with pytest.raises(td.TrackdepthError, match="intrinsics"):
        td.DepthFrame.from_rgbd(SCENE.rgb(0), SCENE.depth(0), 0).point_cloud()
