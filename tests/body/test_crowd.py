import numpy as np
import pytest

import trackdepth as td
from tests.body.figures import Scripted, figure, frame_of, landmarks

RED, BLUE = (200, 40, 40), (40, 40, 200)


def play(cast_at, seconds, **options):
    """Yields the time and the bodies. `cast_at(time)` gives each visible person's joints and colour."""
    tracker = td.Tracker(Scripted(lambda time: [landmarks(joints) for joints, _ in cast_at(time)]), **options)
    for time in np.arange(round(seconds * 30)) / 30:
        cast = cast_at(time)
        yield (
            time,
            tracker.track(frame_of(*(joints for joints, _ in cast), time=time, colors=[color for _, color in cast])),
        )


def test_someone_who_leaves_is_carried_then_lost_then_gone():
    phases = [
        str(bodies[0].state("pelvis")) if bodies else "gone"
        for _, bodies in play(lambda time: [(figure(), RED)] if time < 0.2 else [], 0.5)
    ]
    assert list(dict.fromkeys(phases)) == ["measured", "inferred", "lost", "gone"]


@pytest.mark.parametrize(("color", "expected"), [(RED, 0), (BLUE, 1)])
def test_someone_who_returns_elsewhere_has_their_id_and_a_stranger_does_not(color, expected):
    def cast_at(time):
        return [(figure(x=-0.6), RED)] if time < 0.2 else [(figure(x=0.6, z=2.4), color)] if time > 1.5 else []

    *_, (_, (body,)) = play(cast_at, 1.7)
    assert body.id == expected
    assert body.position("nose")[[0, 2]] == pytest.approx((0.6, 2.4), abs=0.05)


@pytest.mark.parametrize("far_color", [BLUE, RED])
@pytest.mark.parametrize("hidden_within_m", [0, 0.15, 0.35])
def test_two_who_cross_keep_their_ids(far_color, hidden_within_m):
    def cast_at(time):
        near, far = (figure(x=time - 0.8), RED), (figure(x=0.8 - time, z=2.6), far_color)
        both = [far, near] if round(time * 30) % 2 else [near, far]
        return [near] if abs(time - 0.8) < hidden_within_m else both

    for _, bodies in play(cast_at, 1.6):
        assert {body.id: body.position("pelvis")[2] > 2.4 for body in bodies} in ({0: False}, {0: False, 1: True})
    assert len(bodies) == 2


@pytest.mark.parametrize(("color", "expected"), [(RED, 0), (BLUE, 1)])
def test_a_detector_that_jumps_to_someone_else_leaves_no_ghost(color, expected):
    def cast_at(time):
        return [(figure(x=-0.7), RED)] if time < 0.2 else [(figure(x=0.7), color)]

    for time, (body,) in play(cast_at, 0.4, max_bodies=1):
        assert (body.id, body.position("nose")[0] > 0) == ((0, False) if time < 0.2 else (expected, True))
