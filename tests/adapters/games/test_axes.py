import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from trackdepth_games.axes import quaternions_to_euler_degrees

ANGLES = st.floats(-180, 180) | st.sampled_from([-180, -90, 0, 90, 180])


@pytest.mark.parametrize("order", ["ZXY", "YXZ"])
@given(angles=st.tuples(ANGLES, ANGLES, ANGLES), scale=st.sampled_from([1, -1, 0.7]))
def test_euler_angles_give_back_the_rotation_even_at_gimbal_lock(order, angles, scale):
    rotation = Rotation.from_euler(order, angles, degrees=True)
    found = quaternions_to_euler_degrees(scale * rotation.as_quat(), order)
    assert (Rotation.from_euler(order, found, degrees=True).inv() * rotation).magnitude() < 1e-9


@pytest.mark.parametrize("order", ["ZXY", "YXZ"])
def test_they_are_the_angles_that_scipy_gives(order):
    rotations = Rotation.from_quat(np.random.default_rng(0).normal(size=(50, 4)))
    np.testing.assert_allclose(
        quaternions_to_euler_degrees(rotations.as_quat(), order), rotations.as_euler(order, True)
    )
