from types import SimpleNamespace

import pytest

from trackdepth.engine import turns


@pytest.mark.parametrize(
    ("busy_s", "paused_s", "finished_ago_s", "work_s", "frame_s", "slept_s"),
    [
        pytest.param(0.016, 0, 0.016, 0.0025, 0.002, 0.003, id="until the starved workers have caught up"),
        pytest.param(0.016, 0, 0.016, 9, 0.002, 0.008, id="never for more than a turn"),
        pytest.param(0.016, 0, 0.003, 9, 0.002, 0, id="not if busy in native code, beside which they get on"),
        pytest.param(0.004, 0.012, 0.016, 9, 0.002, 0, id="not if it pauses by itself"),
        pytest.param(0.001, 0, 0.016, 9, 0.002, 0, id="not if it has only just asked"),
        pytest.param(0.016, 0, 0.016, 0, 0.002, 0, id="not for a silent camera"),
        pytest.param(0.016, 0, 0.016, 9, 0.05, 0, id="not for a slow model"),
    ],
)
def test_when_a_caller_sleeps(monkeypatch, busy_s, paused_s, finished_ago_s, work_s, frame_s, slept_s):
    host, asked_s = SimpleNamespace(now_s=0.0, cpu_s=0.0), busy_s + paused_s
    inbox = SimpleNamespace(has_work=work_s > 0)

    def sleep(seconds):
        host.now_s += seconds
        inbox.has_work = host.now_s < asked_s + work_s

    clocks = SimpleNamespace(perf_counter=lambda: host.now_s, thread_time=lambda: host.cpu_s, sleep=sleep)
    monkeypatch.setattr(turns, "time", clocks)
    sharing = turns.Turns(inbox, SimpleNamespace(put_at_s=asked_s - finished_ago_s), frame_s)
    host.now_s, host.cpu_s = asked_s, busy_s
    sharing.give_if_owed()
    assert host.now_s - asked_s == pytest.approx(slept_s, abs=0.0011 if slept_s else 0)
