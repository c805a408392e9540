from dataclasses import replace

import numpy as np
import pytest
from trackdepth_kinect import synthesize_capture
from trackdepth_kinect.carrying import _move_pixels

import trackdepth as td
from tests.adapters.kinect import boards
from tests.adapters.kinect.ir_scores import log_error
from tests.adapters.kinect.k4a import kinect_rig

RIG = kinect_rig()


def test_a_still_scene_keeps_its_real_ir_exactly():
    frame = boards.predicted_frames(RIG, 4)[-1]
    assert np.array_equal(synthesize_capture(frame, RIG).ir, frame.measurement.ir)


def test_a_moving_board_takes_its_ir_along_and_leaves_no_ghost():
    frame = boards.predicted_frames(RIG, 7, speed=1.0)[-1]
    frame = replace(frame, depth=boards.exact_frame(RIG, frame.timestamp, speed=1.0).depth)
    then, now = frame.measurement, boards.measurement(RIG, frame.timestamp, speed=1.0)
    error = log_error(synthesize_capture(frame, RIG).ir, now.ir)
    board, uncovered = now.depth < 2, then.depth < now.depth
    assert np.median(error[board]) < 0.5 * np.median(log_error(then.ir, now.ir)[board])
    assert np.median(error[uncovered]) < 0.5  # A ghost would be nine times too bright.
    assert np.mean(error[~board & ~uncovered] == 0) > 0.99


def test_a_turning_camera_moves_even_a_flat_wall():
    rig = td.Rig.aligned(td.Camera(320, 288, 250, 250, 159.5, 143.5))
    wall, paint, ir = np.full((288, 320), 2.0), boards.PAINT[:288], boards.IR_PAINT[:288] + np.uint16(100)
    engine = td.DepthEngine(rig, threads=1)
    engine.push_depth(wall, 0.0, ir[:, :320])
    frame = [engine.push_color(paint[:, 3 * index : 3 * index + 320], index / 60) for index in range(4)][-1]
    assert np.median(log_error(synthesize_capture(frame, rig).ir, ir[:, 9:329])) < 0.02


def test_moving_pixels_is_as_numpy_states_it():
    rng, shape = np.random.default_rng(0), (24, 32)
    ir, shaded = rng.integers(1, 900, shape, np.uint16), rng.integers(1, 900, (12, 16), np.uint16)
    measured, now = rng.choice(np.float32([0, 1, 1.1, 3]), (2, *shape))
    shifts, stirred = np.float32(rng.normal(0, 5, (6, 8, 2))), rng.integers(0, 2, (6, 8), np.uint8)
    moving_depth, levels = np.float32(rng.uniform(0.5, 4, (2, 6, 8)))

    def enlarged(image, factor=4):
        return image.repeat(factor, axis=0).repeat(factor, axis=1)

    rows, columns = np.indices(shape) + np.rint(enlarged(shifts)).astype(int).transpose(2, 0, 1)[::-1]
    source = rows.clip(0, 23), columns.clip(0, 31)
    is_carried = (now < enlarged(moving_depth)) & (np.abs(measured[source] - now) < 0.2 * now)
    is_new = (now > 0) & (np.abs(measured - now) > 0.06 * now)
    expected = np.select(
        [enlarged(stirred) == 0, is_carried, is_new],
        [ir, ir[source] * (measured[source] / np.maximum(now, 1)) ** 2, enlarged(levels) * enlarged(shaded, 2)],
        ir,
    )
    moved = _move_pixels(ir, measured, now, shifts, stirred, moving_depth, shaded, levels)
    assert moved == pytest.approx(expected, abs=0.51)
