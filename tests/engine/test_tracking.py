import threading

import pytest

import trackdepth as td
from tests.body.figures import CAMERA, Scripted, figure, landmarks, picture
from tests.engine.test_live import PATIENCE_S, Camera

RGB, DEPTH = picture(figure())


@pytest.fixture
def camera():
    camera = Camera()
    camera.rig = td.Rig.aligned(CAMERA)
    yield camera
    camera.items.put(None)


def step(camera, live, index):
    camera.send(td.DepthMeasurement(DEPTH, index / 240), td.ColorFrame(RGB, index / 240))
    return live.wait_for_bodies(PATIENCE_S)


def test_every_frame_has_a_body_while_the_detector_is_busy(camera):
    is_busy, may_finish = threading.Event(), threading.Event()

    def people_at(time):
        if time > 0:
            is_busy.set()
            may_finish.wait(PATIENCE_S)
        return [landmarks(figure())]

    detector = Scripted(people_at)
    with td.Live(camera, tracker=td.Tracker(detector), model="hold") as live:
        assert live.bodies_at(live.now()) == []
        step(camera, live, 0)
        while not detector.times:
            is_busy.wait(0.01)
        step(camera, live, 1)
        assert is_busy.wait(PATIENCE_S)
        for index in range(2, 8):
            frame, (body,) = step(camera, live, index)
            assert body.timestamp == frame.timestamp == index / 240
        (ahead,) = live.bodies_at(0.05)
        assert (ahead.timestamp, live.stats.detections) == (0.05, 1)
        assert ahead.positions == pytest.approx(body.positions, abs=0.01)
        may_finish.set()
    assert detector.times in ([0, 1 / 240], [0, 1 / 240, 7 / 240])
    assert detector.closings == 0
    assert "trackdepth-detect" not in [thread.name for thread in threading.enumerate()]


def test_the_detectors_error_reaches_the_caller(camera):
    with td.Live(camera, tracker=td.Tracker(Scripted(lambda time: 1 / 0)), model="hold") as live:
        camera.send(td.DepthMeasurement(DEPTH, 0.0), td.ColorFrame(RGB, 0.0))
        with pytest.raises(ZeroDivisionError):
            list(live)
        with pytest.raises(ZeroDivisionError):
            live.bodies_at(0.0)


def test_what_tracking_lacks_is_named(camera):
    with td.Live(camera, model="hold") as live, pytest.raises(td.TrackdepthError, match="tracker="):
        live.bodies_at(0.0)
    with pytest.raises(td.TrackdepthError, match="give a Tracker"):
        td.Live(camera, tracker=td.Tracker)
    with pytest.raises(td.TrackdepthError, match="no intrinsics"):
        td.Live(Camera(), tracker=td.Tracker(Scripted(list)))
