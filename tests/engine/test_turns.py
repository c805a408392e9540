import sys

import pytest

import trackdepth as td
from tests.engine.test_live import PATIENCE_S, Endless, File, depth
from trackdepth.engine.turns import TURN_S

USUAL_S = 0.004


@pytest.fixture(autouse=True)
def usual_interval():
    before_s = sys.getswitchinterval()
    sys.setswitchinterval(USUAL_S)
    yield
    sys.setswitchinterval(before_s)


def running():
    live = td.Live(Endless(depth(0)), model="hold")
    assert live.wait(PATIENCE_S)
    return live


def test_turns_are_short_until_the_last_live_closes():
    with running() as first, running():
        first.close()
        assert sys.getswitchinterval() == pytest.approx(TURN_S)
    assert sys.getswitchinterval() == pytest.approx(USUAL_S)


def test_a_live_that_has_failed_puts_the_interval_back_unclosed():
    with td.Live(File(["frame"]), model="hold") as live:
        with pytest.raises(td.TrackdepthError):
            list(live)
        while live.is_running:
            pass
        assert sys.getswitchinterval() == pytest.approx(USUAL_S)


def test_an_interval_that_the_program_sets_meanwhile_stays():
    with running():
        sys.setswitchinterval(0.001)
    assert sys.getswitchinterval() == pytest.approx(0.001)


def test_a_shorter_interval_is_not_lengthened():
    sys.setswitchinterval(TURN_S / 2)
    with running():
        assert sys.getswitchinterval() < TURN_S * 0.6
