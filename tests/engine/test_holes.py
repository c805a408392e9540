import numpy as np
import pytest
from scipy.ndimage import distance_transform_cdt

from trackdepth.engine.holes import blind_regions, fill_holes


def test_holes_take_a_near_reading_negated_and_readings_stay():
    depth = np.full((40, 60), 3, np.float32)
    depth[:, :30] = 1
    holed = depth.copy()
    holed[10:20, 24:36] = holed[:3, :3] = 0
    filled = fill_holes(holed)
    np.testing.assert_array_equal(filled[holed > 0], depth[holed > 0])
    assert set(np.unique(filled[holed == 0])) == {-1, -3}
    assert (filled[15, 24], filled[15, 35], filled[0, 0]) == (-1, -3, -1)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize(("width", "expected"), [(1, [-3]), (2, [-1, -3]), (3, [-1, -3, -3]), (4, [-1, -1, -3, -3])])
def test_a_hole_at_an_edge_is_split_alike_whichever_way_it_faces(width, expected, turns):
    depth = np.tile(np.float32([1, 1, *[0] * width, 3, 3]), (5, 1))
    filled = np.rot90(fill_holes(np.rot90(depth, turns).copy()), -turns)
    assert filled[:, 2:-2].tolist() == [expected] * 5


def test_one_reading_fills_a_frame_and_none_leaves_it_empty():
    depth = np.zeros((9, 7), np.float32)
    assert not fill_holes(depth).any()
    depth[4, 3] = 2
    assert (np.abs(fill_holes(depth)) == 2).all()


def test_only_wide_holes_are_blind():
    depth = np.ones((240, 320), np.float32)
    depth[20:30, 20:200] = depth[100:180, 100:200] = 0
    expected = np.zeros_like(depth, bool)
    expected[100:180, 100:200] = True
    np.testing.assert_array_equal(blind_regions(depth), expected)


@pytest.mark.parametrize("shape", [(1, 70), (70, 1), (33, 64), (40, 97)])
def test_each_hole_takes_a_reading_that_is_nearest_by_city_blocks(shape):
    random = np.random.default_rng(0)
    depth = (random.uniform(1, 1.04, shape) * (random.random(shape) < 0.05)).astype(np.float32)
    depth[:, 30:66] = 0
    place_of = {depth[place]: place for place in zip(*np.nonzero(depth), strict=True)}
    sources = np.array([[place_of[value] for value in row] for row in np.abs(fill_holes(depth))])
    ways = np.abs(sources - np.dstack(np.indices(shape))).sum(axis=2)
    np.testing.assert_array_equal(ways, distance_transform_cdt(depth == 0, "taxicab"))
