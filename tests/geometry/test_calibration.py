from dataclasses import replace

import numpy as np
import pytest

import trackdepth as td
from tests.geometry.boards import BOARD, RIG, board_poses, projected_views, rig_errors
from tests.geometry.rigs import WIDE_LENS, camera, pose
from trackdepth.geometry.calibration import MAX_VIEWS, calibrate_rig
from trackdepth.geometry.checkerboard import Checkerboard

POSES = board_poses(20)
VIEWS = projected_views(POSES)


def assert_recovered(result, rig=RIG):
    np.testing.assert_array_less(rig_errors(result.rig, rig), (0.5, 3, 0.3))


def test_good_views_recover_the_rig_with_no_warning():
    result = calibrate_rig(VIEWS, BOARD)
    assert_recovered(result)
    assert result.reprojection_error_px == pytest.approx(0.05 * np.sqrt(2), rel=0.1)
    assert result.warnings == result.rejected == ()


@pytest.mark.parametrize(("roll", "board"), [(180, BOARD), (90, BOARD), (90, Checkerboard(7, 7, 0.04))])
def test_a_colour_camera_on_its_side_or_upside_down_is_recovered(roll, board):
    rig = replace(RIG, depth_to_color=pose((0, 0, roll), (0.05, 0.03, 0)))
    assert_recovered(calibrate_rig(projected_views(board_poses(20, rig, board), rig, board), board), rig)


def test_a_lens_of_120_degrees_is_recovered():
    rig = replace(RIG, color=camera(1280, 720, 450), depth=camera(1024, 1024, 504, WIDE_LENS))
    assert_recovered(calibrate_rig(projected_views(board_poses(30, rig, spread=1.1), rig), BOARD), rig)


def test_views_in_which_the_board_moved_between_the_exposures_are_left_out():
    moved = projected_views([pose(metres=(0.004, 0.002, 0)) @ placed for placed in POSES])
    views = [
        replace(view, color_corners=moved[i].color_corners) if i % 4 == 1 else view for i, view in enumerate(VIEWS)
    ]
    result = calibrate_rig(views, BOARD)
    assert result.rejected == ("1", "5", "9", "13", "17")
    assert_recovered(result)


def test_a_makers_lens_is_kept_if_it_fits_and_replaced_if_not():
    maker = td.Rig(RIG.depth, RIG.depth, raw_calibration="factory")
    kept = calibrate_rig(VIEWS, BOARD, maker)
    assert (kept.rig.depth, kept.rig.raw_calibration) == (RIG.depth, "factory")
    replaced = calibrate_rig(VIEWS, BOARD, replace(maker, depth=camera(640, 576, 504)))
    assert "fitted afresh" in replaced.warnings[0]
    assert replaced.rig.raw_calibration is None
    assert_recovered(replaced)


def test_of_many_views_the_most_varied_are_used():
    result = calibrate_rig(projected_views(POSES[:1] * 200 + POSES[1:]), BOARD)
    assert len(result.used) == MAX_VIEWS
    assert {str(index) for index in range(200, 219)} <= set(result.used)


def with_depth(scale):
    return [
        replace(view, measured_depth=np.full(54, scale * (placed @ (0.16, 0.1, 0, 1))[2]))
        for view, placed in zip(VIEWS, POSES, strict=True)
    ]


@pytest.mark.parametrize(
    ("views", "warning"),
    [
        (projected_views(board_poses(12, spread=0.03)), "Poor coverage"),
        (projected_views(board_poses(12, tilt_degrees=5)), "tilt varies"),
        (VIEWS[:6], "Only 6 views"),
        (projected_views(POSES, noise_px=1.0), "reprojection error"),
        (with_depth(1.1), "Measure the printed squares"),
    ],
)
def test_weak_views_get_a_warning(views, warning):
    assert any(warning in text for text in calibrate_rig(views, BOARD).warnings)


@pytest.mark.parametrize(
    ("views", "message"),
    [
        (VIEWS[:3], "3 different views"),
        ([*VIEWS, replace(VIEWS[0], color_size=(640, 360))], "differ in size"),
        ([replace(view, color_corners=VIEWS[i - 1].color_corners) for i, view in enumerate(VIEWS)], "disagree"),
    ],
)
def test_hopeless_views_are_refused(views, message):
    with pytest.raises(td.TrackdepthError, match=message):
        calibrate_rig(views, BOARD)
