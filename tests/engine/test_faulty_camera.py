"""The whole live pipeline, on a camera that drops, delays and repeats frames and stalls."""

import numpy as np
import pytest

import trackdepth as td
from benchmarks.faults import FAULT_SHARES, FaultyCamera
from tests.body.figures import CAMERA, SKELETON, Scripted, figure, landmarks, picture
from tests.engine.test_live import PATIENCE_S, Camera

FPS, DEPTH_EVERY, DEPTH_LATE_FRAMES = 60, 2, 5


def swaying(time):
    return figure(x=0.3 * np.sin(time))


def frames(seconds):
    for index in range(round(seconds * FPS)):
        if (captured := index - DEPTH_LATE_FRAMES) >= 0 and captured % DEPTH_EVERY == 0:
            yield td.DepthMeasurement(picture(swaying(captured / FPS))[1], captured / FPS)
        yield td.ColorFrame(picture(swaying(index / FPS))[0], index / FPS)


def tracked_in_step(arrivals):
    """Each frame is sent once the last is done, so that the machine's speed decides nothing but the detections."""
    camera, newest_s, has_depth = Camera(), -np.inf, False
    camera.rig = td.Rig.aligned(CAMERA)
    with td.Live(camera, tracker=td.Tracker(Scripted(lambda time: [landmarks(swaying(time))]))) as live:
        for _, item in arrivals:
            camera.send(item)
            has_depth |= isinstance(item, td.DepthMeasurement)
            if isinstance(item, td.ColorFrame) and item.timestamp > newest_s:
                newest_s = item.timestamp
                if has_depth:
                    yield live.wait_for_bodies(PATIENCE_S)
        camera.items.put(None)


@pytest.mark.filterwarnings("error")
def test_the_person_is_followed_through_every_fault():
    faulty = FaultyCamera(frames(8), td.Rig.aligned(CAMERA), seed=1, stall_every_s=1.5)
    errors_m, ids, wrist = [], set(), SKELETON.names.index("left_wrist")
    for frame, bodies in tracked_in_step(faulty.arrivals()):
        assert np.isfinite([frame.depth, frame.confidence]).all()
        for body in bodies:
            ids.add(body.id)
            errors_m.append(np.linalg.norm(body.positions[wrist] - swaying(frame.timestamp)[wrist]))
    assert {*FAULT_SHARES, "stalls"} <= faulty.counts.keys()
    assert ids == {0} and np.isfinite(errors_m).all() and np.median(errors_m) < 0.06
