import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import trackdepth as td
from tests.geometry.discs import RIG, Discs
from tests.geometry.rigs import camera, pose
from tests.memory import traced_bytes
from trackdepth.synthetic import SyntheticSource

FRAME_S = 1 / 240


def error_s(offset, scene, time):
    return abs(offset.to_color_time(scene.depth_time(time)) - time)


def shifted(frames, shift_s):
    return (replace(f, timestamp=f.timestamp + shift_s) if isinstance(f, td.DepthMeasurement) else f for f in frames)


@settings(max_examples=8)
@given(st.floats(-2, 2), st.floats(-400e-6, 400e-6), st.sampled_from([30, 60, 240]), st.integers(0, 99))
def test_any_offset_is_found_within_a_frame(offset_s, drift, color_fps, seed):
    scene = Discs(offset_s, drift, seed=seed)
    assert error_s(td.find_clock_offset(scene.frames(3, color_fps), RIG), scene, 1.5) < FRAME_S


def test_a_person_seen_by_two_separate_cameras_aligns_them():
    rig = td.Rig(camera(192, 108, 145), camera(160, 144, 125), pose((2, -1, 1), (0.06, -0.04, 0.01)))
    source = SyntheticSource(rig=rig, duration=1.6, color_fps=60, clock_offset=-1.7)
    assert td.find_clock_offset(source, rig).offset_s == pytest.approx(-1.7, abs=FRAME_S)


def test_cameras_that_drift_390_ppm_apart_stay_aligned_for_ten_minutes():
    scene, aligner, errors = Discs(0.2, 390e-6), td.ClockAligner(RIG, reach_s=0.3), []
    for frame in scene.frames(600, color_fps=15, depth_fps=15):
        aligner.push(frame)
        if isinstance(frame, td.ColorFrame) and frame.timestamp > 30:
            errors.append(error_s(aligner.offset, scene, frame.timestamp))
    assert max(errors) < FRAME_S
    assert aligner.offset.drift == pytest.approx(390e-6, abs=20e-6)


@pytest.mark.parametrize("silent", [None, td.ColorFrame, td.DepthMeasurement])
def test_memory_stops_growing_in_a_still_room_or_with_one_camera_silent(silent):
    aligner, held = td.ClockAligner(RIG, reach_s=0.3), []
    tracemalloc.start()
    for count, frame in enumerate(Discs(pace=lambda time: 0).frames(60, color_fps=10, depth_fps=10)):
        if type(frame) is not silent:
            aligner.push(frame)
        if count in (400, 1190):
            held.append(traced_bytes())
    tracemalloc.stop()
    assert held[1] < 1.05 * held[0]


@pytest.mark.parametrize("rig", [RIG, None], ids=["rig", "no rig"])
def test_a_still_scene_with_noise_and_flicker_says_so(rig):
    with pytest.raises(td.TrackdepthError, match="too little motion"):
        td.find_clock_offset(Discs(pace=lambda time: 0).frames(8, 60), rig)


def test_motion_that_only_one_camera_sees_is_not_believed():
    frames = [*Discs(seed=1).colors(5, 60), *Discs(seed=2).depths(5)]
    with pytest.raises(td.TrackdepthError, match="too little motion"):
        td.find_clock_offset(sorted(frames, key=lambda frame: frame.timestamp), RIG)


@pytest.mark.parametrize("frames", [[], list(Discs().depths(2)), list(Discs().frames(0.2))])
def test_too_few_frames_say_so(frames):
    with pytest.raises(td.TrackdepthError, match="too little motion"):
        td.find_clock_offset(frames, RIG)


def test_repeating_motion_cannot_set_the_offset_but_keeps_a_known_one():
    def swing(time):
        return 0.3 * np.sin(2 * np.pi * time)

    with pytest.raises(td.TrackdepthError, match="repeats"):
        td.find_clock_offset(Discs(0.4, pace=swing).frames(6, 60), RIG)
    scene = Discs(0.4, 400e-6, pace=lambda time: min(time, 6) + swing(max(time, 6)))
    assert error_s(td.find_clock_offset(scene.frames(40, 30), RIG), scene, 40) < FRAME_S


def test_a_clock_that_jumps_is_followed():
    scene, aligner = Discs(), td.ClockAligner(RIG, reach_s=1)
    for frame in scene.frames(16, 60):
        aligner.push(next(shifted([frame], 0.5 * (frame.timestamp > 7))))
    assert aligner.offset.at(16) == pytest.approx(0.5, abs=FRAME_S)


def test_with_no_rig_a_board_moved_from_pose_to_pose_aligns_roughly():
    times = np.cumsum(np.random.default_rng(0).uniform(0.6, 1.8, 40))
    scene = Discs(1.3, pace=lambda time: np.interp(time, times, np.arange(40) // 2 * 0.6))
    assert error_s(td.find_clock_offset(scene.frames(30, 30), None), scene, 15) < 0.03


@pytest.mark.parametrize("name", ["rgbd/office_people", "rgbd/hand_blocks"])
def test_a_shift_of_a_real_recordings_clock_is_recovered(real_data, name):
    with td.open_source(real_data / name) as source:
        frames = list(source)
    own, moved = (td.find_clock_offset(shifted(frames, shift_s), source.rig).offset_s for shift_s in (0, 1.2345))
    assert abs(own) < 1 / 30  # no sensor's own two clocks agree exactly
    assert moved - own == pytest.approx(1.2345, abs=0.001)


def test_frames_that_do_not_match_the_rig_are_refused_and_the_aligner_goes_on():
    aligner = td.ClockAligner(RIG)
    with pytest.raises(td.TrackdepthError, match=r"64x48.*160x90"):
        aligner.push(td.ColorFrame(np.zeros((48, 64, 3), np.uint8), -1))
    for frame in Discs(0.3).frames(2, 60):
        aligner.push(frame)
    assert aligner.finish().offset_s == pytest.approx(0.3, abs=FRAME_S)


def test_rig_of_absurd_size_is_refused_by_the_first_frame_with_no_tables_built(monkeypatch):
    monkeypatch.delattr("trackdepth.geometry.registration.pixel_rays")
    huge = td.Camera(8192, 8192, 4000, 4000, 4096, 4096)
    aligner = td.ClockAligner(td.Rig(huge.resized(640, 640), huge))
    with pytest.raises(td.TrackdepthError, match="8192x8192"):
        aligner.push(td.DepthMeasurement(np.ones((576, 640), np.float32), 0.0))
