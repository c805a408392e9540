import numpy as np
import pytest

from trackdepth.evaluation.enlarging import nearest
from trackdepth.superres.holes import fill_from_nearest, outline_holes


def trimmed(depth, scale):
    enlarged = nearest(depth, scale)
    outline_holes(enlarged, depth)
    return enlarged


def test_each_hole_takes_the_nearest_reading():
    depth = np.array([[1, 0, 0, 0, 0, 3], [2, 0, 0, 0, 0, 4]], np.float32)
    assert fill_from_nearest(depth).tolist() == [[1, 1, 1, 3, 3, 3], [2, 2, 2, 4, 4, 4]]
    assert not fill_from_nearest(np.zeros((2, 2), np.float32)).any()


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("scale", [2, 4])
def test_a_diagonal_outline_loses_the_tips_of_its_stairs(scale, turns):
    depth = np.rot90(2 * np.tri(6, dtype=np.float32), turns).copy()
    rows, columns = np.indices((6 * scale,) * 2)
    expected = 2 * ((columns - rows <= scale // 2) | (columns // scale <= rows // scale))
    inside = np.s_[scale:-scale, scale:-scale]
    np.testing.assert_array_equal(trimmed(depth, scale)[inside], np.rot90(expected, turns)[inside])


def test_boxes_specks_and_thin_lines_of_hole_are_untouched_at_small_scales():
    depth = np.ones((16, 16), np.float32)
    depth[1:5, 6:12] = depth[8, 12] = 0
    np.fill_diagonal(depth[7:15, 1:], 0)
    np.testing.assert_array_equal(trimmed(depth, 4), nearest(depth, 4))


def test_at_large_scales_a_hole_one_sample_wide_keeps_its_core_and_a_box_its_all():
    depth = np.tile(np.float32([1, 1, 0, 3, 3, 0, 0, 3]), (4, 1))
    depth[3] = 1, 0, 1, 3, 3, 3, 3, 3
    enlarged = trimmed(depth, 16)
    assert enlarged[8, 32:48].tolist() == [1] * 5 + [0] * 6 + [3] * 5
    assert not enlarged[:48, 80:112].any()
    assert enlarged[nearest(depth, 16) > 0].tolist() == nearest(depth, 16)[nearest(depth, 16) > 0].tolist()
