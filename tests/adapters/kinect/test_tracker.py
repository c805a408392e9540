import ctypes
import gc
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from trackdepth_kinect import KinectBodyTracker, SdkOptions, sdk, synthesize_capture
from trackdepth_kinect.modes import DEPTH_MODES
from trackdepth_kinect.skeleton import SKELETON, to_metric_joints

import trackdepth as td
from tests.adapters.kinect.boards import color, exact_frame, measurement, predicted_frames
from tests.adapters.kinect.k4a import kinect_rig
from trackdepth.body.joints import BODY_JOINTS

RIG = kinect_rig()
FRAME = exact_frame(RIG)
PELVIS = np.array([-0.032, 0, 1])  # the board's middle, from the colour camera
CREATE, ENQUEUE, POP, SKELETON_CALL = range(1, 5)


def at(time):
    return replace(FRAME, timestamp=time, motion=replace(FRAME.motion, timestamp=time))


def weighted_sum(image):
    return int(image.ravel() @ (np.arange(image.size) % 251))


def test_structures_have_the_layout_of_the_published_headers():
    assert [ctypes.sizeof(kind) for kind in (sdk.Calibration, sdk.Configuration, sdk.Joints)] == [1032, 24, 1024]
    assert [getattr(sdk.Configuration, name).offset for name, _ in sdk.Configuration._fields_] == [0, 4, 8, 16]
    assert [getattr(sdk.Joint, name).offset for name, _ in sdk.Joint._fields_] == [0, 12, 28]


def test_joints_are_in_the_sdks_order_and_hold_those_that_every_tracker_gives():
    numbers = {"neck": 3, "left_wrist": 7, "left_thumb": 10, "right_shoulder": 12, "left_hip": 18, "right_foot": 25}
    numbers |= {"head": 26, "nose": 27, "left_eye": 28, "left_ear": 29, "right_eye": 30, "right_ear": 31}
    assert {name: SKELETON.names.index(name) for name in numbers} == numbers
    assert len(SKELETON.names) == sdk.JOINT_COUNT
    assert set(BODY_JOINTS) < set(SKELETON.names)


def test_a_turned_colour_camera_turns_positions_and_orientations_alike():
    joints = np.zeros(32, np.dtype(sdk.Joint))
    joints["position_mm"], joints["orientation_wxyz"] = (0, 100, 2000), (0.5**0.5, 0, 0, 0.5**0.5)
    depth_to_color = np.array([[1, 0, 0, -0.03], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
    found = to_metric_joints(1, joints, depth_to_color)
    assert found.positions[5] == pytest.approx([-0.03, -2, 0.1])
    # The joint's x is the depth camera's y, which is the colour camera's z.
    assert Rotation.from_quat(found.orientations_xyzw[5]).apply([1, 0, 0]) == pytest.approx([0, 0, 1], abs=1e-6)


@pytest.mark.parametrize("mode", DEPTH_MODES, ids=lambda mode: mode.name)
def test_the_sdk_gets_the_synthesized_capture_and_its_joints_come_back_in_our_terms(k4abt, mode):
    rig, k4abt.people = kinect_rig(mode.name), 2
    with KinectBodyTracker(rig, ir="luminance") as tracker:
        first, second = tracker.track(at(5000.25))
    capture = synthesize_capture(FRAME, rig, "luminance")
    assert (k4abt.depth_sum, k4abt.ir_sum) == (weighted_sum(capture.depth_mm), weighted_sum(capture.ir))
    assert (k4abt.last_time, k4abt.depth_mode, k4abt.color_resolution) == (
        5_000_250_000,
        DEPTH_MODES.index(mode) + 1,
        1,
    )
    assert (first.id, second.id, first.timestamp, first.names) == (7, 10, 5000.25, SKELETON.names)
    assert first.position("pelvis") == pytest.approx(PELVIS, abs=0.005)
    assert second.position("left_wrist") == pytest.approx(PELVIS + np.array([0.007, 0.014, 1.5]), abs=0.005)
    assert np.abs(first.orientations_xyzw[0]) == pytest.approx([0, 0, 0.5**0.5, 0.5**0.5])
    assert first.confidence("pelvis") > first.confidence("left_thumb") > first.confidence("right_thumb")
    assert [first.state(name) for name in ("pelvis", "left_thumb", "right_thumb")] == ["measured", *["inferred"] * 2]


def test_joints_ride_the_motion_between_the_sdks_results(k4abt):
    frames = predicted_frames(RIG, 8, speed=1.0)
    with KinectBodyTracker(RIG, detection_rate=1) as tracker:
        xs = [tracker.track(frame)[0].position("pelvis")[0] for frame in frames]
    assert k4abt.accepted == 1
    assert xs == pytest.approx([PELVIS[0] + frame.timestamp for frame in frames], abs=0.02)


def test_nobody_in_view_is_an_empty_list(k4abt):
    k4abt.people = 0
    with KinectBodyTracker(RIG) as tracker:
        assert tracker.track(FRAME) == []


def test_a_full_queue_is_never_waited_for(k4abt):
    with KinectBodyTracker(RIG) as tracker:
        k4abt.full = 1
        assert [tracker.track(at(index / 30)) for index in range(5)] == [[]] * 5
        k4abt.full = 0
        assert len(tracker.track(at(0.2))) == 1
    assert k4abt.waits == 0


@pytest.mark.parametrize(("wait_s", "waits"), [(0, 0), (2, 1)])
def test_a_stalled_tracker_is_waited_for_once_at_most_and_its_late_result_is_used(k4abt, wait_s, waits):
    with KinectBodyTracker(RIG, wait_s=wait_s) as tracker:
        k4abt.stalled = 1
        assert [tracker.track(at(index / 30)) for index in range(4)] == [[]] * 4
        assert (k4abt.accepted, k4abt.waits) == (1, waits)
        k4abt.stalled, k4abt.full = 0, 1
        assert len(tracker.track(at(4 / 30))) == 1


def test_a_capture_that_is_never_answered_is_given_up(k4abt):
    with KinectBodyTracker(RIG) as tracker:
        k4abt.stalled = 1
        assert [tracker.track(at(6.0 * index)) for index in range(6)] == [[]] * 6
        k4abt.stalled = 0
        assert tracker.track(at(40.0))[0].timestamp == 40.0


def test_the_sdks_clock_rises_through_negative_times_and_a_reset(k4abt):
    with KinectBodyTracker(RIG) as tracker:
        assert [tracker.track(at(time))[0].timestamp for time in (-0.04, 0.0, 0.04)] == [-0.04, 0.0, 0.04]
        k4abt.stalled = 1
        tracker.track(at(0.08))
        tracker.reset()
        k4abt.stalled = k4abt.people = 0
        assert tracker.track(at(0.0)) == []


def test_it_runs_live(k4abt):
    class Still:
        rig = RIG

        def __iter__(self):
            rgb, depth = color(RIG, 0).rgb, measurement(RIG, 0)
            for index in range(600):
                yield from (replace(depth, timestamp=index / 30), td.ColorFrame(rgb, index / 30))

    with KinectBodyTracker(RIG) as tracker, td.Live(Still(), size=(320, 180), tracker=tracker) as live:
        while not (bodies := live.wait_for_bodies(20)[1]):
            pass
    assert bodies[0].position("pelvis") == pytest.approx(PELVIS, abs=0.02)


def test_options_reach_the_sdk(k4abt, sdk_folder, tmp_path, monkeypatch):
    monkeypatch.delenv("TRACKDEPTH_K4ABT")
    (model := tmp_path / "lite.onnx").touch()
    options = SdkOptions(folder=sdk_folder, model=model, processing="tensorrt", gpu_id=2, mounting="clockwise")
    KinectBodyTracker(replace(RIG, color=RIG.color.resized(640, 360)), sdk=options).close()
    assert (k4abt.orientation, k4abt.mode, k4abt.gpu, k4abt.model, k4abt.color_resolution) == (1, 3, 2, str(model), 0)


def test_a_second_tracker_is_refused_until_the_first_is_closed_or_dropped(k4abt):
    with KinectBodyTracker(RIG) as first:
        with pytest.raises(td.TrackdepthError, match="one body tracker in a process"):
            KinectBodyTracker(RIG)
        assert first.track(FRAME)
    first.close()
    with pytest.raises(td.TrackdepthError, match="closed"):
        first.track(at(1.0))
    KinectBodyTracker(RIG)
    gc.collect()
    KinectBodyTracker(RIG).close()


@pytest.mark.parametrize(
    ("call", "cause"),
    [(CREATE, "did not start"), (ENQUEUE, "take a capture"), (POP, "give a result"), (SKELETON_CALL, "a skeleton")],
)
def test_a_failure_inside_the_sdk_is_reported_and_leaks_nothing(k4abt, call, cause):
    k4abt.failing = call
    with pytest.raises(td.TrackdepthError, match=cause), KinectBodyTracker(RIG) as tracker:
        tracker.track(FRAME)
    k4abt.failing = 0
    KinectBodyTracker(RIG).close()


def test_what_is_refused_after_the_sdk_has_loaded_leaks_nothing(k4abt):
    with pytest.raises(td.TrackdepthError, match="detection_rate"):
        KinectBodyTracker(RIG, detection_rate=0)
    with pytest.raises(td.TrackdepthError, match="libk4a refuses"):
        KinectBodyTracker(replace(RIG, raw_calibration=RIG.raw_calibration.replace("InertialSensors", "Other")))


@pytest.mark.parametrize(
    ("rig", "options", "cause"),
    [
        (None, {}, "Kinect's rig is needed"),
        (td.Rig.aligned(RIG.color), {}, "not a Kinect's"),
        (replace(RIG, raw_calibration=None), {}, "no factory calibration"),
        (RIG, {"ir": "thermal"}, "Choose from auto"),
        (RIG, {"wait_s": float("inf")}, "wait_s"),
        (RIG, {"sdk": SdkOptions(processing="tpu")}, "Choose from gpu"),
        (RIG, {"sdk": SdkOptions(gpu_id=-1)}, "gpu_id"),
        (RIG, {"sdk": SdkOptions(model="absent.onnx")}, "no model absent.onnx"),
    ],
    ids=range(8),
)
def test_bad_arguments_say_what_to_do_with_no_sdk_installed(rig, options, cause):
    with pytest.raises(td.TrackdepthError, match=cause):
        KinectBodyTracker(rig, **options)


def test_a_library_that_does_not_load_says_what_to_install(tmp_path):
    for name in ("libk4a.so.1.4", "k4a.dll"):
        (tmp_path / name).write_text("not a library")
    with pytest.raises(td.TrackdepthError, match=r"Body Tracking SDK 1\.1.*TRACKDEPTH_K4ABT"):
        KinectBodyTracker(RIG, sdk=SdkOptions(folder=tmp_path))
