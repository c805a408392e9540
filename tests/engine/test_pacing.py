import threading
from types import SimpleNamespace

import numpy as np
import pytest

from trackdepth.engine import pacing


@pytest.fixture
def host(monkeypatch):
    """A host clock that moves only when it is slept on, always by a microsecond more."""
    host = SimpleNamespace(seconds=50.0, perf_counter=lambda: host.seconds)
    host.sleep = lambda seconds: setattr(host, "seconds", host.seconds + seconds + 1e-6)
    monkeypatch.setattr(pacing, "time", host)
    return host


@pytest.mark.parametrize("drift", [-390e-6, 390e-6])
def test_the_clock_follows_a_drifting_camera_through_jitter(host, drift):
    clock, rng = pacing.CaptureClock(), np.random.default_rng(0)
    for captured_s in np.arange(0, 600, 1 / 30):
        host.seconds = captured_s + rng.exponential(0.003)
        clock.observe(7 + captured_s * (1 + drift))
    assert clock.now() == pytest.approx(7 + host.seconds * (1 + drift), abs=0.001)


def test_a_file_keeps_its_pace_and_does_not_rush_after_a_hitch(host):
    clock, released_s = pacing.CaptureClock(), []
    for timestamp, reading_s in [(9.0, 0), (9.1, 0.03), (9.2, 0.11), (9.3, 0), (9.4, 1.0), (9.5, 0)]:
        host.sleep(reading_s)
        clock.wait_until(timestamp, threading.Event())
        released_s.append(host.seconds - 50)
    assert released_s == pytest.approx([0, 0.1, 0.21, 0.3, 1.3, 1.4], abs=1e-4)


def test_the_time_waits_for_a_slow_file_and_never_goes_back(host):
    clock, told_s = pacing.CaptureClock(), []
    for timestamp in np.arange(20) / 240:
        clock.wait_until(timestamp, threading.Event())
        for _ in range(3):
            told_s.append(clock.now())
            assert timestamp <= told_s[-1] + 1e-9 < timestamp + 0.03
            host.sleep(0.1)
    assert told_s == sorted(told_s)
    clock.run_on()
    assert clock.now() == pytest.approx(19 / 240 + 0.3, abs=1e-4)
