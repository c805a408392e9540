import numpy as np
import pytest
from trackdepth_vos.history import History
from trackdepth_vos.masks import overlap
from trackdepth_vos.painting import paint
from trackdepth_vos.planes import color_table, departure, fill_color, fill_mismatch
from trackdepth_vos.rigid import fit_motion
from trackdepth_vos.shifts import search_costs
from trackdepth_vos.tracks import Track, expected_overlap
from trackdepth_vos.windows import Window, transformed

from tests.adapters.vos.clips import frame, moving

MOTION = np.array([[1.02, -0.05, 4.0], [0.05, 0.98, -3.0], [0, 0, 1]])
POINTS = Window(10, 20, 2.0, 40, 30).points


def test_a_motion_is_fitted_in_spite_of_outliers():
    sources = transformed(POINTS, MOTION)
    sources[:8] += 25
    fitted = fit_motion(POINTS, sources, np.ones(POINTS.shape[:2], bool), 1.0)
    assert np.abs(transformed(POINTS, fitted) - transformed(POINTS, MOTION)).max() < 0.5
    assert np.array_equal(fit_motion(POINTS, sources, np.zeros(POINTS.shape[:2], bool), 1.0), np.eye(3))


def test_the_kernels_match_their_numpy_statements():
    random = np.random.default_rng(0)
    (rgb, other), planes = random.integers(0, 256, (2, 30, 40, 3), np.uint8), np.empty((5, 30, 40), np.uint8)
    table = random.integers(0, 256, 4096, np.uint8)
    fill_color(rgb, table, planes[:4])
    fill_mismatch(rgb, other // 4, planes[4])
    r, g, b = rgb.transpose(2, 0, 1).astype(int)
    warmth, blueness = (np.clip((side - g + 68) // 8, 0, 15) for side in (r, b))
    assert np.array_equal(planes[:4], [r, g, b, table.reshape(16, 16, 16)[(r + 2 * g + b) // 64, warmth, blueness]])
    assert planes[4] == pytest.approx(np.minimum(16 * np.abs(rgb.astype(int) - other // 4).sum(2) ** 0.5, 255), abs=1)
    distance = np.linalg.norm(transformed(POINTS, MOTION) - POINTS, axis=2)
    assert departure(POINTS, POINTS, MOTION, 1.5) == pytest.approx(255 * distance / (distance + 3), abs=1.01)


def test_search_costs_match_their_numpy_statement():
    random = np.random.default_rng(0)
    patch, mask, area = (random.integers(0, 256, shape, np.uint8) for shape in ((4, 4, 3), (4, 4), (9, 9, 3)))
    places = np.lib.stride_tricks.sliding_window_view(area, (4, 4, 3))[:, :, 0].astype(int)
    assert search_costs(patch, mask, area) == pytest.approx(np.abs(places - patch).sum(4)[:, :, mask > 127].mean(2))


def test_the_colour_table_tells_the_object_from_its_surroundings():
    rgb, mask = np.full((20, 20, 3), (30, 90, 30), np.uint8), np.zeros((20, 20), np.uint8)
    rgb[:10], mask[:10], planes = (200, 40, 40), 255, np.empty((4, 20, 20), np.uint8)
    fill_color(rgb, color_table(rgb, mask), planes)
    assert planes[3] == pytest.approx(mask.astype(int), abs=10)


@pytest.mark.parametrize("pixels", [48**2, 100**2, 400**2])
def test_a_mask_comes_back_from_its_window_where_it_was(pixels):
    rgb, truth = frame({1: (301, 97)}, size=(481, 271), radius=90)
    track = Track.of_keyframe(History(rgb, 0).newest, truth > 0, lambda box: Window.around(box, pixels))
    assert overlap(paint({1: [(track, 1.0)]}, (481, 271), np.uint8) > 0, truth > 0) > 0.99


def test_hops_add_up_the_motion_of_the_pictures_left_out():
    first, *later = (rgb for rgb, _ in moving(8, radius=28))
    history = History(first, 0)
    for index, rgb in enumerate(later, 1):
        history.add(rgb, index)
    hops = history.since(1.2).hops(2)
    assert [(hop.last.timestamp, hop.picture.timestamp) for hop in hops] == [(1, 4), (4, 7)]
    assert hops[0].flow.at(np.float32([[[46, 54]]]))[0, 0] == pytest.approx((-12, -3), abs=1)
    assert hops[0].motion.carry_points([34, 51], since=1) == pytest.approx((46, 54), abs=1)


def test_a_windows_points_and_the_expected_overlap_match_their_numpy_statements():
    assert np.array_equal(POINTS, np.dstack(np.meshgrid(10.5 + 2 * np.arange(40), 20.5 + 2 * np.arange(30))))
    soft = np.random.default_rng(0).integers(0, 256, (9, 9), np.uint8)
    assert expected_overlap(soft) == pytest.approx(soft[soft > 127].sum() / np.where(soft > 127, 255, soft).sum())
