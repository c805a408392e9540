"""Pairing depth with colour by their timestamps."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trackdepth as td
from tests.scenes import BoxScene

SCENE, TINY = BoxScene(speed=240), BoxScene((32, 24))


@pytest.mark.parametrize("delay", [0.03, 0.07, 0.2])
def test_late_depth_is_tied_to_the_colour_of_its_capture(delay):
    frames = list(SCENE.play(td.DepthEngine(), round(delay * 240) + 32, delay))[-12:]
    assert all(delay - 0.003 < frame.depth_age < delay + 0.034 for frame in frames)
    assert np.mean([SCENE.wrong_share(frame) for frame in frames]) < 0.06


def test_depth_captured_between_two_colour_frames_is_placed_between_them():
    engine = td.DepthEngine()
    for time in (0, 1 / 30, 2 / 30):
        engine.push_color(SCENE.rgb(time), time)
    engine.push_depth(SCENE.depth(0.05), 0.05)
    assert SCENE.wrong_share(engine.push_color(SCENE.rgb(0.1), 0.1)) < 0.05


def test_dropped_frames_leave_the_pairing_right_and_the_age_true():
    engine, random = td.DepthEngine(), np.random.default_rng(0)
    newest = None
    for index in range(90):
        if index >= 12 and (index - 12) % 8 == 0 and not 40 < index < 64:
            newest = (index - 12) / 240
            engine.push_depth(SCENE.depth(newest), newest)
        if random.random() > 0.05 and (frame := engine.push_color(SCENE.rgb(index / 240), index / 240)):
            assert frame.depth_age == pytest.approx(index / 240 - newest)
            assert index < 30 or SCENE.wrong_share(frame) < 0.15


def test_colour_must_rise_in_time_however_closely():
    engine = td.DepthEngine()
    engine.push_depth(TINY.depth(0), 0)
    for time in (0, 0.004):
        engine.push_color(TINY.rgb(0), time)
    with pytest.raises(td.TrackdepthError, match=r"0\.002 after 0\.004"):
        engine.push_color(TINY.rgb(0), 0.002)
    assert [engine.push_color(TINY.rgb(0), time).depth_age for time in (0.008, 0.0081)] == [0.008, 0.0081]


def test_captures_that_hold_only_depth_or_only_colour_are_not_lost():
    engine, depth, rgb = td.DepthEngine(), TINY.depth(0), TINY.rgb(0)
    engine.push_depth(depth, 0.0)
    used = [engine.push_color(rgb, 0.033).measurement.timestamp]
    engine.push_depth(depth, 0.066)
    used.append(engine.push_color(rgb, 0.066).measurement.timestamp)
    engine.push_depth(depth, 0.1)
    assert [*used, engine.push_color(rgb, 0.133).measurement.timestamp] == [0.0, 0.066, 0.1]


@given(st.lists(st.integers(-12, 12), min_size=6, max_size=6))
def test_the_newest_depth_that_is_due_is_used_whenever_it_arrives(lateness):
    engine, arrivals = td.DepthEngine(model="hold"), {}
    for number, late in enumerate(lateness):
        arrivals.setdefault(max(4 * number + late, 0) if number else 0, []).append(4 * number)
    arrived = []
    for index in range(34):
        for captured in arrivals.get(index, []):
            engine.push_depth(TINY.depth(0), captured / 100)
            arrived.append(captured)
        frame = engine.push_color(TINY.rgb(0), index / 100)
        assert frame.measurement.timestamp == max(captured for captured in arrived if captured <= index) / 100


def test_confidence_falls_with_age_to_nothing_after_a_second():
    frames = list(TINY.play(td.DepthEngine(), 12, fps=10, depth_every=100))
    confidence = [frame.confidence.mean() for frame in frames]
    assert confidence[0] > 0.8 and (np.diff(confidence[:11]) < 0).all() and confidence[10:] == [0, 0]


def test_an_empty_depth_frame_gives_nothing_at_first_and_is_passed_over_later():
    engine, rgb, depth = td.DepthEngine(), TINY.rgb(0), TINY.depth(0)
    engine.push_depth(depth * 0, 0)
    frame = engine.push_color(rgb, 0)
    assert not frame.depth.any() and not frame.confidence.any()
    for time, pushed in ((0.03, depth), (0.06, depth * np.nan)):
        engine.push_depth(pushed, time)
        frame = engine.push_color(rgb, time)
        np.testing.assert_allclose(frame.depth, depth, atol=1e-3)
    assert frame.depth_age == pytest.approx(0.03)


def test_depth_on_another_clock_is_an_error_and_not_a_frozen_picture():
    engine = td.DepthEngine()
    engine.push_color(TINY.rgb(0), 0)
    with pytest.raises(td.TrackdepthError, match="same clock"):
        for index in range(1, 200):
            engine.push_depth(TINY.depth(0), 1000 + index / 30)
            assert engine.push_color(TINY.rgb(0), index / 30) is None
