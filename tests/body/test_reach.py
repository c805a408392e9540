"""An arm that points at the camera."""

import numpy as np
import pytest

import trackdepth as td
from tests.body.figures import SKELETON, Scripted, figure, frame_of, landmarks
from trackdepth.body.anatomy import Anatomy
from trackdepth.body.arms import Arms
from trackdepth.body.reach import cover_depths, nearest_in_reach

ARM = np.array([[0, 1, 2]])
WRIST = SKELETON.names.index("left_wrist")


def test_the_more_an_arm_points_at_the_camera_the_more_it_covers():
    steps = [0.25 * np.array([np.sin(angle), 0, -np.cos(angle)]) for angle in np.radians([0, 25, 50])]
    covers = np.array([cover_depths(ARM, np.array([0, 0, 2]) + np.outer(range(4), step)) for step in steps])
    assert covers[0] == pytest.approx([0.045, 0.035, 0.025, 0])
    assert (np.diff(covers[:, :3], axis=0) < 0).all()


@pytest.mark.parametrize("step", [(0.25, 0, 0), (0, 0, 0.25), (0, 0, 0)])
def test_an_arm_that_does_not_point_at_the_camera_covers_nothing(step):
    assert not cover_depths(ARM, np.array([0, 0, 2]) + np.outer(range(3), step)).any()


@pytest.mark.parametrize("across", [0.0, 0.1, 0.3, 0.6])
def test_nearest_in_reach_is_found_by_a_search_along_the_ray(across):
    rays, depths = np.array([(0.1, -0.2, 1), (0, 0, 1), (across, -0.1, 1)]), np.linspace(1, 3, 2001)
    distances = np.linalg.norm(np.outer(depths, rays[2]) - 2 * rays[0], axis=1)
    expected = depths[distances <= max(0.5, distances.min())][0]
    assert nearest_in_reach(ARM, rays, np.full(3, 2.0), np.array([0, 0.3, 0.2])) == pytest.approx([expected], abs=0.002)


@pytest.mark.parametrize(("read", "forecast", "kept"), [(1.7, 1.6, 1.6), (1.7, 1.3, 1.5), (1.4, 1.3, 1.4)])
def test_only_a_reading_takes_a_wrist_beyond_reach(read, forecast, kept):
    arms, count = Arms(Anatomy(SKELETON)), len(SKELETON.names)
    rays, z, rates = np.tile([0.0, 0.0, 1.0], (count, 1)), np.full(count, 2.0), np.full(count, -1.0)
    z[WRIST] = read
    arms.read(0.0, rays, z, np.ones(count, bool))
    z[WRIST] = forecast
    arms.keep_in_reach(rays, z, rates, np.full(count, 0.25))
    assert (z[WRIST], rates[WRIST]) == pytest.approx((kept, -1 if kept == forecast else 0))


def test_only_a_forecast_toward_the_camera_is_shortened(monkeypatch):
    monkeypatch.setattr("trackdepth.body.arms._network", lambda: lambda _: [np.array([(0.2, -0.2, 0, 0)] * 2)])
    arms, rays, z = Arms(Anatomy(SKELETON)), figure() / 2, figure()[:, 2]
    arms.read(0.0, rays, z, np.ones(len(z), bool))
    depths, _ = arms.forecast(0.1, np.array([rays] * 3), np.full(len(z), 0.25))
    np.testing.assert_allclose(depths, [(2.2, 1.82)] * 2)


def test_the_tracker_holds_back_a_forecast_that_runs_away(monkeypatch):
    monkeypatch.setattr(Arms, "forecast", lambda *_: (np.array([(2.0, 1.0)] * 2), np.full((2, 2), -5.0)))

    def wrist_depth(constrain_bones):
        tracker = td.Tracker(Scripted(lambda time: [landmarks(figure())]), constrain_bones=constrain_bones)
        return tracker.track(frame_of(figure()))[0].positions[WRIST, 2]

    assert wrist_depth(constrain_bones=False) < 1.2 < 1.7 < wrist_depth(constrain_bones=True)
