import numpy as np
import pytest

import trackdepth as td
from trackdepth.synthetic import DepthSensor, SyntheticSource
from trackdepth.synthetic.renderer import Geometry

CAMERA = td.Camera(200, 160, 300, 300, 99.5, 79.5)
BOX = np.s_[40:120, 80:120]


def box_and_wall():
    depth = np.full((160, 200), 3, np.float32)
    depth[BOX] = 1
    return depth


def measure(depth=None, echo=1.0, seed=0, **faults):
    depth = box_and_wall() if depth is None else depth
    seen = Geometry(depth, np.zeros_like(depth), np.ones_like(depth) * echo)
    return DepthSensor(**faults).measure(seen, CAMERA, np.random.default_rng(seed))


def test_no_faults_change_nothing():
    np.testing.assert_array_equal(measure(), box_and_wall())


@pytest.mark.parametrize(("offset_m", "columns"), [(0.05, range(71, 80)), (-0.05, range(120, 129))])
def test_a_shadow_falls_on_the_wall_away_from_the_projector(offset_m, columns):
    # The disparities differ by 300 x 0.05 x (1/1 - 1/3) = 10 px, so the tenth pixel is just lit.
    assert np.flatnonzero(measure(projector_offset_m=offset_m)[80] == 0).tolist() == list(columns)


@pytest.mark.parametrize(("mean_px", "widths"), [(1, {1}), (1.5, {1, 2}), (3, {3})])
def test_edge_holes_have_their_width(mean_px, widths):
    assert set((measure(edge_holes_px=mean_px)[45:115, :100] == 0).sum(axis=1).tolist()) == widths


def test_a_grazing_floor_has_no_edges():
    floor = np.tile(1 / np.linspace(0.1, 1.5, 160, dtype=np.float32)[:, None], 200)
    assert measure(floor, edge_holes_px=2)[1:].all()


def test_fattening_grows_the_nearer_surface():
    assert np.flatnonzero(measure(fattening_px=2)[80] == 1).tolist() == list(range(78, 122))


def test_jitter_moves_outlines_and_invents_no_depth():
    depth = measure(edge_jitter_px=0.8)
    assert np.unique(depth).tolist() == [1, 3]
    assert 30 < np.count_nonzero(depth != box_and_wall()) < 240


def test_smearing_leaves_points_between_the_surfaces():
    depth = measure(edge_smear=1.0)
    assert np.flatnonzero((depth[80] > 1.1) & (depth[80] < 2.9)).tolist() == [79, 80, 119, 120]


@pytest.mark.parametrize(("fault", "correlation"), [("white_noise_m", 0), ("blotchy_noise_m", 1)])
def test_noise_grows_as_distance_squared(fault, correlation):
    errors = np.array([measure(seed=seed, **{fault: 0.002}) - box_and_wall() for seed in range(8)])
    box, wall = errors[:, *BOX], errors[:, :40]
    assert (box.std(), wall.std()) == pytest.approx((0.002, 0.018), rel=0.1)
    assert np.corrcoef(wall[..., 1:].ravel(), wall[..., :-1].ravel())[0, 1] == pytest.approx(correlation, abs=0.05)


def test_disparity_steps_grow_as_distance_squared():
    levels = np.unique(measure(np.tile(np.linspace(2, 4, 200, dtype=np.float32), (160, 1)), disparity_step_m=0.01))
    np.testing.assert_allclose(np.diff(levels), 0.01 * levels[1:] * levels[:-1], rtol=1e-3)


def test_dark_surfaces_drop_out_in_blobs_that_mostly_stay_put():
    first, second = (measure(echo=0.3, seed=seed, dropout_level=3) == 0 for seed in (0, 1))
    assert np.mean(measure(dropout_level=3) == 0) < 0.02 < 0.2 < first.mean()
    assert 0.6 < second[first].mean() < 0.95


def test_range_and_border():
    depth = measure(range_m=(1.5, 5), blind_border=(0.05, 0.1, 0, 0.025))
    expected = np.zeros_like(depth)
    expected[16:156, 10:], expected[BOX] = 3, 0
    np.testing.assert_array_equal(depth, expected)


def test_misregistration_shifts_the_view_and_lag_the_time():
    source = SyntheticSource(size=(160, 90), sensor=DepthSensor(misregistration_px=(2, 1), lag_s=0.05))
    difference = source.measure_at(0.1).depth[1:, 2:] - source.truth_at(0.15).depth[:-1, :-2]
    assert np.mean(np.abs(difference) < 0.001) > 0.999
