from dataclasses import replace

import numpy as np
import pytest

import trackdepth as td
from tests.body.figures import CAMERA, SKELETON, Scripted, figure, frame_of, landmarks, picture
from tests.scenes import BoxScene
from trackdepth.body.detector import Landmarks, MetricJoints
from trackdepth.body.joints import BODY_JOINTS, Skeleton
from trackdepth.synthetic import SyntheticSource

HAND = Skeleton({"wrist": None, "index_mcp": "wrist"})


def standing(time):
    return [landmarks(figure())]


def hand_at(point, camera):
    joints = np.array([point, np.add(point, (0, -0.09, 0))])
    return Landmarks(camera.project(joints), joints - joints[0], np.ones(2))


@pytest.mark.parametrize(("fps", "expected"), [(240, 60), (90, 60), (30, 30)])
def test_the_detector_runs_on_a_fixed_schedule(fps, expected):
    tracker = td.Tracker(detector := Scripted(lambda time: []), detection_rate=60)
    assert not any(tracker.track(frame_of(time=1000 + index / fps)) for index in range(fps))
    assert len(detector.times) == expected


@pytest.mark.parametrize("fps", [30, 240])
def test_a_still_hand_is_steady_and_a_swipe_does_not_lag(fps):
    def x_at(time):
        return 3 * max(time - 2, 0) - 0.5

    rng, blank = np.random.default_rng(0), picture()[0]
    tracker = td.Tracker(
        Scripted(lambda time: [hand_at(rng.normal((x_at(time), 0, 1), (0.005, 0.005, 0)), CAMERA)], HAND)
    )
    times, wrists = np.arange(round(2.33 * fps)) / fps, []
    for time in times:
        depth = np.full((240, 320), rng.normal(1, 0.005), np.float32)
        (body,) = tracker.track(td.DepthFrame.from_rgbd(blank, depth, time, CAMERA))
        wrists.append(body.position("wrist") / (body.position("wrist")[2], 1, 1))
    wrists = np.array(wrists)
    assert wrists[(times > 0.5) & (times < 2)].std(axis=0).max() < 0.003
    lags_s = (np.array([*map(x_at, times)]) - wrists[:, 0])[times > 2.02] / 3
    assert np.abs(lags_s).mean() < 0.005
    assert body.velocity("wrist")[0] == pytest.approx(3, abs=0.3)


@pytest.mark.parametrize("is_metric", [False, True])
def test_late_and_rare_detections_are_carried_on_the_motion(is_metric):
    scene = BoxScene(speed=240.0)

    def middle(time):
        return scene.camera.unproject((scene.left(time) + scene.side / 2, scene.top + scene.side / 2), 1.0)

    def found(time):
        hand = hand_at(middle(time), scene.camera)
        return [MetricJoints(hand.shape_m + middle(time), hand.confidences) if is_metric else hand]

    tracker = td.Tracker(Scripted(found, HAND, late=1), detection_rate=8)
    errors_px = [
        scene.camera.project(body.position("wrist")) - scene.camera.project(middle(frame.timestamp))
        for frame in scene.play(td.DepthEngine(td.Rig.aligned(scene.camera), "hold"), 72)
        for body in tracker.track(frame)
    ]
    assert len(errors_px) > 30
    assert np.abs(errors_px).max() < 4  # the box has gone 30 px or more since each detection


def test_wrists_do_not_wait_for_late_depth():
    source = SyntheticSource(1, size=(256, 144), duration=1.5, color_fps=30)
    camera, errors_m, held_errors_m = source.rig.color, [], []

    def found(time):
        joints = np.array([source.people_at(time)[0][name] for name in BODY_JOINTS])
        return [Landmarks(camera.project(joints), joints - joints[0], np.ones(len(joints)))]

    tracker = td.Tracker(Scripted(found))
    for frame in td.DepthEngine(model="hold").run(source):
        (body,), (now,), (then,) = (
            tracker.track(frame),
            *map(source.people_at, (frame.timestamp, frame.measurement.timestamp)),
        )
        for name in ("left_wrist", "right_wrist"):
            errors_m.append(np.linalg.norm(body.position(name) - now[name]))
            held_errors_m.append(abs(then[name][2] - now[name][2]))
    assert np.mean(errors_m) < 0.55 * np.mean(held_errors_m)


def test_metric_joints_keep_their_place_id_and_orientations():
    joints, turns = figure(x=1.4), np.tile([0.0, 1, 0, 0], (len(BODY_JOINTS), 1))
    confidences = np.where(np.array(BODY_JOINTS) == "nose", 0.4, 0.9)
    frame = replace(frame_of(), camera=replace(CAMERA, distortion=(-0.4, 0, 0, 0)))  # whose field ends at the hips
    (body,) = td.Tracker(Scripted(lambda time: [MetricJoints(joints, confidences, 7, turns)])).track(frame)
    np.testing.assert_allclose(body.position("left_wrist"), joints[SKELETON.names.index("left_wrist")], atol=1e-4)
    np.testing.assert_allclose(body.position("right_wrist"), joints[SKELETON.names.index("right_wrist")], atol=1e-4)
    assert (body.id, body.state("nose"), body.state("head")) == (7, "inferred", "measured")
    np.testing.assert_array_equal(body.orientations_xyzw, turns)


def test_a_caller_may_change_the_bodies_that_it_gets():
    tracker = td.Tracker(Scripted(lambda time: standing(time) if time < 0.01 else []))
    for time in np.arange(6) / 30:
        (body,) = tracker.track(frame_of(figure(), time=time))
        assert body.position("nose")[2] == pytest.approx(2, abs=0.05)
        body.positions[:] = 0


def test_errors_leave_the_tracker_usable():
    with td.Tracker(detector := Scripted(standing)) as tracker:
        assert tracker.track(None) == []
        tracker.track(frame_of(figure(), time=5.0))
        with pytest.raises(td.TrackdepthError, match="no intrinsics"):
            tracker.track(td.DepthFrame.from_rgbd(*picture(), 6.0))
        with pytest.raises(td.TrackdepthError, match=r"4\.0 after one of 5\.0"):
            tracker.track(frame_of(figure(), time=4.0))
        assert len(tracker.track(frame_of(figure(), time=5.0))) == 1
        tracker.reset()
        assert len(tracker.track(frame_of(figure(), time=4.0))) == 1
    tracker.close()
    assert detector.closings == 1
    with pytest.raises(td.TrackdepthError, match="closed"):
        tracker.track(frame_of(time=9.0))


def test_a_misshapen_detection_or_rate_is_refused():
    with pytest.raises(td.TrackdepthError, match="skeleton needs"):
        td.Tracker(Scripted(standing, HAND)).track(frame_of())
    with pytest.raises(td.TrackdepthError, match="detection_rate=0"):
        td.Tracker(Scripted(standing), detection_rate=0)
