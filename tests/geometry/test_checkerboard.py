import cv2
import numpy as np
import pytest

import trackdepth as td
from tests.geometry.boards import BOARD, RIG, board_poses, corners_in, rendered_shots
from trackdepth.geometry.checkerboard import Checkerboard


def distance_px(found, true):
    return min(np.linalg.norm(found[turn] - true, axis=1).mean() for turn in BOARD.turns)


@pytest.mark.parametrize(
    "change",
    [
        lambda ir: ir,
        lambda ir: ir // 8,
        lambda ir: ir.astype(np.float32),
        lambda ir: (ir // 8).clip(0, 255).astype("u1"),
    ],
    ids=["16-bit with a glint", "dim", "float", "8-bit"],
)
def test_corners_are_found_in_any_kind_of_ir(change):
    assert distance_px(BOARD.find(change(rendered_shots()[0][0])), corners_in(RIG.depth, board_poses(1)[0])) < 0.1


def test_a_large_image_gives_corners_at_its_own_size():
    rgb, large = cv2.resize(rendered_shots()[0][2], (1920, 1080)), RIG.color.resized(1920, 1080)
    assert distance_px(BOARD.find(rgb), corners_in(large, RIG.depth_to_color @ board_poses(1)[0])) < 0.15


@pytest.mark.parametrize("shape", [(120, 160), (1, 1), (16, 16), (2, 4000), (120, 160, 3)])
def test_a_blank_image_has_no_board(shape):
    assert BOARD.find(np.zeros(shape, np.uint8)) is None


@pytest.mark.parametrize(("numbers", "message"), [((2, 6, 0.03), "inner corners"), ((9, 6, 25), "unit")])
def test_an_impossible_board_is_refused(numbers, message):
    with pytest.raises(td.TrackdepthError, match=message):
        Checkerboard(*numbers)
