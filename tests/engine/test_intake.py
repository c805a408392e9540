import numpy as np
import pytest

from trackdepth.engine.holes import fill_holes
from trackdepth.engine.intake import DepthIntake
from trackdepth.evaluation.enlarging import nearest
from trackdepth.superres import Sharpener


def shadowed_disc(side):
    """A near disc, and the same with a ring of holes just outside it."""
    y, x = (np.indices((side, side)) + 0.5) / side - 0.5
    depth = np.where(np.hypot(x, y) < 0.3, np.float32(1), np.float32(3))
    return depth, np.where(abs(np.hypot(x, y) - 0.307) < 0.007, np.float32(0), depth)


def test_an_edge_inside_a_thin_hole_is_placed_better_than_by_the_nearest_pixel():
    (truth, _), (_, coarse) = shadowed_disc(128), shadowed_disc(64)
    filled = DepthIntake(None, (128, 128), Sharpener)(coarse).filled
    ours, plain = (np.sum(abs(abs(depth) - truth) > 0.1) for depth in (filled, fill_holes(nearest(coarse, 2))))
    assert ours < 0.8 * plain


@pytest.mark.parametrize("side", [128, 127])
def test_what_enlarging_invents_is_marked_and_stays_out_of_the_measurement(side):
    coarse = shadowed_disc(64)[1]
    measured, filled = DepthIntake(None, (side, side), Sharpener)(coarse)
    assert measured.shape == (side, side) and filled.all()
    np.testing.assert_array_equal(measured, np.maximum(filled, 0))
    assert np.mean(measured == 0) == pytest.approx(np.mean(coarse == 0), rel=0.3)
