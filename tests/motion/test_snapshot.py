from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trackdepth as td
from tests.scenes import BoxScene
from trackdepth.halves import Halves
from trackdepth.motion.history import MotionHistory
from trackdepth.motion.snapshot import Motion, Step
from trackdepth.motion.view import Grid

SCENE = BoxScene(speed=480)


@pytest.fixture(scope="module", params=[None, (160, 120)])
def frames(request):
    return list(SCENE.play(td.DepthEngine(model="hold", size=request.param), 31))


def test_points_ride_on_what_they_lie_on(frames):
    on_box, on_wall = (SCENE.left(0.025) + 40, SCENE.top + 40), (20, 20)
    carried = frames[-1].motion.carry_points([on_box, on_wall, (np.nan, 3)], since=0.025)
    np.testing.assert_allclose(carried[:2], [(on_box[0] + 48, on_box[1]), on_wall], atol=2)
    assert np.isnan(carried[2, 0])


def test_a_snapshot_does_not_change_as_the_stream_goes_on(frames):
    start = (SCENE.left(0) + 40, SCENE.top + 40)
    np.testing.assert_allclose(frames[10].motion.carry_points([start], since=0), [(start[0] + 20, start[1])], atol=1)


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float32])
def test_an_image_is_carried_with_its_values_whole(frames, dtype):
    then, now = ((SCENE.depth(time) < 2).astype(dtype) * 200 for time in (0.1, 0.125))
    carried = frames[-1].motion.carry_image(then, since=0.1)
    assert carried.dtype == dtype and set(np.unique(carried)) == {0, 200}
    assert (carried[now > 0] > 0).mean() > 0.95


def test_an_image_coarser_than_the_flow_is_carried_as_far(frames):
    then, now = ((SCENE.depth(time) < 2)[4::8, 4::8] for time in (0.025, 0.125))
    assert frames[-1].motion.carry_image(then, since=0.025)[now].mean() > 0.9


def test_motion_can_stop_at_an_earlier_time(frames):
    start, stopped = (SCENE.left(0) + 40, SCENE.top + 40), frames[-1].motion.until(frames[10].timestamp)
    np.testing.assert_allclose(stopped.carry_points(start, since=0), frames[10].motion.carry_points(start, since=0))


def test_a_history_takes_known_motion_onto_its_own_grid(frames):
    size = frames[0].color.shape[1::-1]
    history = MotionHistory(Grid(*size, 80 * 60), size, Halves(), seconds=np.inf, most_steps=5)
    for frame in frames[::2]:
        _, motion = history.add(np.zeros_like(frame.color), frame.timestamp, known=frame.motion)
    start = (SCENE.left(motion.earliest) + 40, SCENE.top + 40)
    np.testing.assert_allclose(motion.carry_points(start, motion.earliest), (start[0] + 20, start[1]), atol=1)


def test_a_picture_can_be_interpolated(frames):
    carried = frames[-1].motion.carry_image(SCENE.rgb(0.1), since=0.1, smooth=True)
    errors = [np.abs(rgb.astype(int) - SCENE.rgb(0.125))[SCENE.box(0.125)] for rgb in (carried, SCENE.rgb(0.1))]
    assert np.median(errors[0]) < np.median(errors[1]) / 3


@given(st.lists(st.floats(0.001, 0.1), min_size=1, max_size=12), st.floats(0, 1))
def test_steady_motion_is_shared_out_by_time_however_frames_fall(intervals, share):
    grid, times = Grid(64, 64), np.cumsum([0, *intervals]).tolist()
    steps = [
        Step(start, end, np.full((*grid.shape, 2), (-5 * (end - start), 0), np.float32))
        for start, end in pairwise(times)
    ]
    motion, since = Motion(grid, (64, 64), times[-1], tuple(steps)), share * times[-1]
    np.testing.assert_allclose(motion.carry_points([[8, 8]], since), [[8 + 10 * (times[-1] - since), 8]], atol=1e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda motion: motion.carry_points([1, 2, 3], 0), "Nx2"),
        (lambda motion: motion.carry_points([[1, 2]], np.nan), "timestamp"),
        (lambda motion: motion.carry_image(np.zeros((100, 100)), 0), "shaped like"),
        (lambda motion: motion.carry_image(np.zeros((240, 320), bool), 0, smooth=True), "bool"),
    ],
)
def test_bad_input_is_named(frames, call, message):
    with pytest.raises(td.TrackdepthError, match=message):
        call(frames[-1].motion)
