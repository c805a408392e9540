"""What the shipped "fast" model does with plain scenes."""

import numpy as np
import pytest

import trackdepth as td
from tests.scenes import BOX_M, WALL_M, BoxScene
from trackdepth.engine.fast.jumps import Jump, find_jump
from trackdepth.evaluation.footage import registered_pairs
from trackdepth.evaluation.recordings import score_recording
from trackdepth.evaluation.scores import wrong_pixels

STILL = BoxScene()


def test_a_box_that_jumps_covers_the_wall_ahead_and_uncovers_the_wall_behind():
    scene = BoxScene(speed=600)
    frame = list(scene.play(td.DepthEngine(), 2, fps=30))[-1]
    rows, left = slice(scene.top + 4, scene.top + scene.side - 4), scene.left(0)
    assert np.mean(np.abs(frame.depth[rows, left + 2 : left + 18] - WALL_M) < 0.07) > 0.95
    assert np.mean(np.abs(frame.depth[rows, left + scene.side :][:, 2:18] - BOX_M) < 0.03) > 0.95


def test_no_depth_floats_between_the_surfaces():
    for frame in BoxScene(speed=400).play(td.DepthEngine(), 60, delay=0.09):
        assert not ((frame.depth > BOX_M + 0.1) & (frame.depth < WALL_M - 0.3)).any()


def test_motion_toward_the_camera_is_carried_on():
    scene, engine = BoxScene(speed=120), td.DepthEngine()

    def depth_at(time):
        return np.where(scene.depth(time) < 2, 2 - 0.9 * time, WALL_M).astype(np.float32)

    for index in range(12):
        if index >= 3:
            engine.push_depth(depth_at((index - 3) / 30), (index - 3) / 30)
        frame = engine.push_color(scene.rgb(index / 30), index / 30)
    assert wrong_pixels(frame.depth, depth_at(11 / 30))[scene.box(11 / 30)].mean() < 0.1


@pytest.mark.parametrize(("light", "noise", "hz"), [(1, 1, 100), (1, 1, 120), (0.1, 8, 100)])
def test_flicker_and_a_dark_noisy_room_do_not_move_a_still_scene(light, noise, hz):
    engine, random = td.DepthEngine(), np.random.default_rng(0)
    for index in range(70):
        if index >= 22 and (index - 22) % 8 == 0:
            engine.push_depth(STILL.depth(0), (index - 22) / 240)
        lit = STILL.rgb(0) * light * (0.9 + 0.1 * np.cos(2 * np.pi * hz * index / 240))
        rgb = np.clip(lit + random.normal(0, noise, lit.shape), 0, 255).astype(np.uint8)
        if frame := engine.push_color(rgb, index / 240):
            assert np.mean(np.abs(frame.depth - STILL.depth(0)) > 0.02) < 0.002


def test_small_holes_are_filled_with_low_confidence_and_blind_regions_stay_empty():
    engine, depth = td.DepthEngine(), STILL.depth(0)
    small, blind = np.s_[20:30, 200:210], np.s_[160:, 220:]
    depth[small] = depth[blind] = 0
    for index in range(4):
        engine.push_depth(depth, index / 30)
        frame = engine.push_color(STILL.rgb(0), index / 30)
    np.testing.assert_allclose(frame.depth[small], WALL_M, atol=1e-3)
    assert frame.confidence[small].min() > 0 and frame.confidence[small].max() < 0.5
    assert 0.9 < np.median(frame.confidence) <= frame.confidence.max() <= 1
    assert not frame.depth[blind].any() and not frame.confidence[blind].any()


def test_something_that_passes_over_a_lasting_hole_leaves_no_ghost():
    scene, engine = BoxScene(speed=240), td.DepthEngine()
    for index in range(20):
        depth = scene.depth(index / 30)
        depth[:, 110:112] *= depth[:, 110:112] < 2
        engine.push_depth(depth, index / 30)
        frame = engine.push_color(scene.rgb(index / 30), index / 30)
    np.testing.assert_allclose(frame.depth[:, 110:112], WALL_M, atol=0.05)


def test_the_sensors_noise_is_averaged_away_and_not_taken_for_speed():
    engine, random = td.DepthEngine(), np.random.default_rng(0)
    for index in range(14):
        if index >= 3:
            engine.push_depth(STILL.depth(0) * random.normal(1, 0.008, (240, 320)), (index - 3) / 30)
        frame = engine.push_color(STILL.rgb(0), index / 30)
    assert np.std((frame.depth / STILL.depth(0))[:70]) < 0.006


def test_a_stray_far_reading_does_not_spread_into_what_is_uncovered():
    scene, engine = BoxScene(speed=600), td.DepthEngine()
    depth, row, column = scene.depth(0), scene.top + scene.side // 2, scene.left(0) + 8
    depth[row - 6 : row + 6, column - 6 : column + 6] = 0
    depth[row, column] = 60
    engine.push_depth(depth, 0)
    frames = [engine.push_color(scene.rgb(time), time) for time in (0, 1 / 30)]
    assert np.count_nonzero(frames[-1].depth > 2 * WALL_M) <= 2


def test_a_still_wire_one_pixel_wide_survives():
    engine, depth = td.DepthEngine(), STILL.depth(0)
    depth[:, 250] = 2
    for index in range(4):
        engine.push_depth(depth, index / 30)
        frame = engine.push_color(STILL.rgb(0), index / 30)
    np.testing.assert_allclose(frame.depth, depth, atol=0.005)


def test_a_wide_hole_that_the_sensor_has_only_just_got_is_filled_from_memory():
    engine, depth = td.DepthEngine(), STILL.depth(0)
    for index in range(6):
        depth[160:, 220:] *= index < 5
        engine.push_depth(depth, index / 30)
        frame = engine.push_color(STILL.rgb(0), index / 30)
    np.testing.assert_allclose(frame.depth[160:, 220:], WALL_M, atol=0.05)


@pytest.mark.parametrize(
    ("last_shift_m", "shift_m", "sudden_m", "doubted_m"),
    [(0, 0.004, 0.004, 0.002), (0, -0.03, -0.03, -0.005), (0.03, -0.03, -0.03, 0), (0.03, 0.03, 0, 0)],
    ids=["a small jump", "a large jump", "a jump back", "a steady drift"],
)
def test_only_a_sudden_shift_of_the_whole_frame_is_a_jump(last_shift_m, shift_m, sudden_m, doubted_m):
    changes, weights = np.full((40, 40), shift_m), np.ones((40, 40))
    changes[:24], weights[:16] = 0.5, 0  # a mover, and cells with no readings
    assert find_jump(changes, weights, Jump(last_shift_m)) == pytest.approx((shift_m, sudden_m, doubted_m))


def test_a_recording_in_which_one_frame_jumps_is_predicted_better_than_held(real_data):
    with td.open_source(real_data / "files" / "open3d_folder") as source:
        results = score_recording(registered_pairs(source))
    assert all(result.ratio.rmse < 1 and result.ratio.wrong < 1 for result in results)
