from types import SimpleNamespace

from trackdepth.engine.fast import yielding


def test_one_thread_takes_over_for_a_while_after_two_were_held_up(monkeypatch):
    clock, durations = SimpleNamespace(now_s=0.0), iter([1, 2, 9, 1, 1])
    monkeypatch.setattr(yielding, "time", SimpleNamespace(perf_counter=lambda: clock.now_s))

    def shared():
        clock.now_s += next(durations)
        return "shared"

    shared.device = "cpu"
    runner = yielding.YieldingRunner(shared, alone=lambda: "alone")
    assert [runner() for _ in range(37)] == ["shared"] * 3 + ["alone"] * 32 + ["shared"] * 2
