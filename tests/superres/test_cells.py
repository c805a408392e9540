import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from tests.superres.scenes import noisy_with_holes
from trackdepth.superres import cells

PADDED = cells.pad(noisy_with_holes())
CORNERS = sliding_window_view(np.ma.masked_equal(PADDED, 0).filled(np.nan), (2, 2))
EDGES, RIMS = cells.find_cells(PADDED, 0.03)


def corners_of(found):
    return CORNERS[tuple(found.T)].reshape(-1, 4)


def painted_blocks(out, found, scale):
    """N x scale x scale, NaN beyond the output's border."""
    blocks = sliding_window_view(np.pad(out, scale // 2, constant_values=np.nan), (scale, scale))[::scale, ::scale]
    return blocks[tuple((found - 2).T)]


def own_samples(found, scale):
    return corners_of(found).reshape(-1, 2, 2).repeat(scale // 2, axis=1).repeat(scale // 2, axis=2)


def assert_painted(out, found, scale, expected):
    blocks = painted_blocks(out, found, scale)
    expected = np.where(np.isnan(own_samples(found, scale)), 0, expected)
    np.testing.assert_allclose(blocks[~np.isnan(blocks)], expected[~np.isnan(blocks)], rtol=1e-5)


def test_cells_are_sorted_into_edges_and_rims():
    corners = CORNERS[2:-2, 2:-2]
    near, far = np.fmin.reduce(corners, axis=(2, 3)), np.fmax.reduce(corners, axis=(2, 3))
    is_edge = far > 1.03 * near
    np.testing.assert_array_equal(EDGES - 2, np.argwhere(is_edge))
    np.testing.assert_array_equal(RIMS - 2, np.argwhere(np.isnan(corners).any(axis=(2, 3)) & (far > 0) & ~is_edge))


def test_patches_are_scaled_to_their_cells_own_step():
    near, far = np.nanmin(corners_of(EDGES), axis=1), np.nanmax(corners_of(EDGES), axis=1)
    samples = sliding_window_view(PADDED, (6, 6))[tuple((EDGES - 2).T)].reshape(-1, 36).T
    expected = np.clip(2 * (samples - near) / (far - near) - 1, -2, 2) * (samples > 0)
    np.testing.assert_allclose(cells.gather_patches(PADDED, EDGES), expected, atol=1e-4)


@pytest.mark.parametrize("scale", [2, 8])
def test_rims_interpolate_between_readings_only(scale):
    out = np.full((23 * scale, 31 * scale), -1, np.float32)
    cells.paint_rims(out, PADDED, RIMS, scale)
    along = (np.arange(scale) + 0.5) / scale
    weights = np.stack([np.outer(v, u) for v in (1 - along, along) for u in (1 - along, along)], axis=-1)
    readings = corners_of(RIMS)[:, None, None]
    assert_painted(out, RIMS, scale, np.nansum(weights * readings, -1) / (weights * (readings > 0)).sum(-1))


@pytest.mark.parametrize("scale", [2, 8])
def test_answers_are_moved_onto_the_closest_readings_surface(scale):
    answers = np.random.default_rng(1).uniform(-1.2, 1.2, (scale, len(EDGES), scale)).astype(np.float32)
    out = np.full((23 * scale, 31 * scale), -1, np.float32)
    cells.paint_edges(out, PADDED, EDGES, answers)

    slack = np.zeros_like(PADDED)
    for lines, total in ((PADDED, slack), (PADDED.T, slack.T)):
        steps = np.diff(np.where(lines > 0, lines, np.nan))
        total[:, 1:-1] += np.where(steps[:, 1:] * steps[:, :-1] > 0, np.fmin(abs(steps[:, 1:]), abs(steps[:, :-1])), 0)
    slacks = sliding_window_view(slack / 2, (2, 2))[tuple(EDGES.T)].reshape(-1, 1, 1, 4)
    readings = corners_of(EDGES)[:, None, None]
    near, far = np.nanmin(readings, -1), np.nanmax(readings, -1)
    depths = near + (far - near) * (answers.transpose(1, 0, 2) + 1) / 2
    is_own = np.eye(4).reshape(2, 2, 4).repeat(scale // 2, axis=0).repeat(scale // 2, axis=1)
    head_start = is_own * (far - near)[..., None] * cells.OWN_SAMPLE_HEAD_START / scale
    best = np.nanargmin(abs(depths[..., None] - readings) - head_start, axis=-1)[..., None]
    reading, slack = (np.take_along_axis(values, best, axis=-1)[..., 0] for values in (readings, slacks))
    assert_painted(out, EDGES, scale, depths.clip(reading - slack, reading + slack))
