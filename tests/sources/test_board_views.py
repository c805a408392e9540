import numpy as np
import pytest

import trackdepth as td
from tests.geometry.boards import BOARD, rendered_shots
from trackdepth.sources.board_views import BoardFinder


def frames(shots, step_s=0.3):
    for number, (ir, depth, rgb) in enumerate(shots):
        yield td.DepthMeasurement(depth, number * step_s, ir)
        yield td.ColorFrame(rgb, number * step_s)


def test_each_still_pose_gives_one_view_and_a_moving_board_none():
    shots = [rendered_shots()[index] for index in (0, 0, 0, 5, 1, 1, 6, 2, 2, 0, 0, 3, 3)]
    names = [view.name for view in BoardFinder(BOARD).in_source(frames(shots))]
    assert names == ["0.300 s", "1.500 s", "2.400 s", "3.600 s"]


def test_an_endless_source_with_no_ir_is_refused():
    shot = None, np.ones((16, 16), np.float32), np.zeros((16, 16, 3), np.uint8)
    with pytest.raises(td.TrackdepthError, match="no IR"):
        list(BoardFinder(BOARD).in_source(frames(iter(lambda: shot, None))))


def test_a_board_that_only_ir_sees_is_explained():
    ir, depth, rgb = rendered_shots()[0]
    with pytest.raises(td.TrackdepthError, match="never in the colour"):
        list(BoardFinder(BOARD).in_source(frames([(ir, depth, rgb[:100, :100])])))
