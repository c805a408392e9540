import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.scenes import texture
from trackdepth.halves import Halves
from trackdepth.motion.fields import chain, extend, reverse
from trackdepth.motion.flow import estimate_flow, refine_flow
from trackdepth.motion.view import Grid, View

GRID, WORLD = Grid(320, 240), texture(400, 480, 0)
STILL = np.zeros((*GRID.shape, 2), np.float32)
INNER = np.s_[10:-10, 10:-10]


def view(x=0, y=0, gain=1.0):
    return View.of_image((WORLD[80 + y : 320 + y, 80 + x : 400 + x] * gain).astype(np.uint8), GRID)


@given(st.integers(-14, 14), st.integers(-14, 14))
def test_a_shift_is_found_to_a_fraction_of_a_pixel(x, y):
    flow = estimate_flow(view(x, y), view(), STILL, Halves()) * GRID.shrink
    assert np.median(np.abs(flow[INNER] - (x, y))) < 0.25


def test_flicker_moves_nothing():
    assert np.abs(estimate_flow(view(gain=0.94), view(), STILL, Halves())).max() < 0.2


def test_refining_takes_the_drift_out_of_a_chain():
    drifted = np.full((GRID.shape[0] // 2, GRID.shape[1] // 2, 2), (20.8, -0.7), np.float32)
    assert np.median(np.abs(refine_flow(view(40), view(), drifted, Halves())[INNER] - (20, 0))) < 0.1


def test_chaining_adds_the_older_flow_from_where_the_newer_ends():
    older = np.dstack(np.meshgrid(np.arange(12) * 0.5, np.arange(8) * -0.25)).astype(np.float32)
    newer = np.full_like(older, (3, 2))
    columns, rows = np.meshgrid(np.minimum(np.arange(12) + 1.5, 11), np.minimum(np.arange(8) + 1, 7))
    np.testing.assert_allclose(chain(newer, older), newer + np.dstack([columns * 0.5, rows * -0.25]), atol=1e-3)


@pytest.mark.parametrize("stride", [1, 2])
def test_extending_adds_a_share_of_the_step_in_the_cell_where_the_flow_ends(stride):
    random = np.random.default_rng(0)
    step, flow = (random.normal(0, 5, (8 // n, 12 // n, 2)).astype(np.float32) for n in (1, stride))
    ends = (np.dstack(np.indices(flow.shape[:2])[::-1]) + 0.5) * stride + flow / 2
    columns, rows = np.clip(ends, 0, (11, 7)).astype(int).transpose(2, 0, 1)
    expected = flow + 0.5 * step[rows, columns]
    extend(flow, step, 0.5)
    np.testing.assert_allclose(flow, expected, atol=1e-5)


def test_reversed_flow_follows_the_mover_and_not_the_background_it_uncovers():
    backward = np.zeros((8, 20, 2), np.float32)
    backward[2:5, 10:13, 0] = -12
    assert (reverse(backward)[2:5, 4:7] == (12, 0)).all()


@pytest.mark.parametrize("size", [(16, 16), (481, 271), (270, 480), (960, 540), (1920, 1080), (2000, 17)])
def test_the_cells_cover_any_image(size):
    grid = Grid(*size)
    rows, columns = grid.shape
    assert 0 <= rows * grid.cell - size[1] < 4 * grid.cell and 0 <= columns * grid.cell - size[0] < 4 * grid.cell
    assert View.of_image(np.zeros((*size[::-1], 3), np.uint8), grid).rgb.shape == (2 * rows, 2 * columns, 3)
