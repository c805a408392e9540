import itertools
import queue
import subprocess
import sys
import threading
import time
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

import trackdepth as td
from tests.sources.recordings import RED, flat, write_tum_folder
from trackdepth.engine import handover
from trackdepth.engine.warm_up import live_size

PATIENCE_S = 30


def color(timestamp, size=(32, 24)):
    return td.ColorFrame(flat(RED, size), timestamp)


def depth(timestamp, meters=1.0, size=(32, 24)):
    return td.DepthMeasurement(flat(meters, size, np.float32), timestamp)


class Camera:
    """A live source that sends what the test hands it, and otherwise stalls."""

    rig, is_live = None, True

    def __init__(self):
        self.items = queue.Queue()

    def send(self, *items):
        for item in items:
            self.items.put(item)
        self.items.join()

    def __iter__(self):
        while (item := self.items.get()) is not None:
            try:
                if isinstance(item, Exception):
                    raise item
                yield item
            finally:
                self.items.task_done()


class File(list):
    rig = None


@pytest.fixture
def camera():
    camera = Camera()
    yield camera
    camera.items.put(None)


@pytest.fixture
def held_engine(monkeypatch):
    """The timestamps pushed, an event set once the engine is busy, and one that lets it proceed."""
    push, pushed, busy, proceed = td.DepthEngine.push, [], threading.Event(), threading.Event()

    def slow_push(engine, item):
        pushed.append(item.timestamp)
        busy.set()
        proceed.wait(PATIENCE_S)
        return push(engine, item)

    monkeypatch.setattr(td.DepthEngine, "push", slow_push)
    return pushed, busy, proceed


def test_latest_is_none_at_first_and_then_stays(camera):
    with td.Live(camera, model="hold") as live:
        assert (live.latest(), live.wait(0), live.now()) == (None, None, 0)
        camera.send(color(999.99), depth(1000), color(1000))
        frame = live.wait(PATIENCE_S)
        assert frame.timestamp == 1000 and live.latest() is frame and live.wait(0) is None
        assert 1000 <= live.now() < 1000 + PATIENCE_S
        assert (live.stats.captured, live.stats.delivered, live.stats.dropped) == (1, 1, 0)


def test_colour_from_before_the_first_depth_gets_no_frame_however_long_it_waited(camera, held_engine):
    _, busy, proceed = held_engine
    with td.Live(camera, model="hold") as live:
        camera.send(color(0))
        busy.wait(PATIENCE_S)
        camera.send(color(0.01), depth(0.01))
        proceed.set()
        camera.items.put(None)
        assert list(live) == []
    assert (live.stats.captured, live.stats.predicted) == (0, 0)


def test_the_newest_colour_wins_and_no_depth_is_lost(camera, held_engine):
    pushed, busy, proceed = held_engine
    with td.Live(camera, model="hold") as live:
        camera.send(depth(0), color(0))
        busy.wait(PATIENCE_S)
        camera.send(depth(0.005, 2), color(0.01), depth(0.015, 3), color(0.02), color(0.03))
        proceed.set()
        newest = next(frame for frame in live if frame.timestamp > 0)
    assert pushed == [0, 0, 0.005, 0.015, 0.03]
    assert newest.depth.max() == 3
    assert (live.stats.captured, live.stats.predicted, live.stats.skipped) == (4, 2, 2)


def test_a_slow_consumer_gets_the_newest_frame_and_its_drops_are_counted():
    with td.Live(File([depth(0), *(color(index / 240) for index in range(48))]), model="hold") as live:
        seen = []
        for frame in live:
            seen.append(frame.timestamp)
            time.sleep(0.02)
    stats = live.stats
    assert seen == sorted(set(seen)) and seen[-1] == 47 / 240
    assert (stats.captured, stats.delivered, stats.dropped) == (48, len(seen), 48 - len(seen))
    assert 0 < stats.latency_median_s <= stats.latency_p99_s


def test_a_recording_is_opened_by_name_and_never_played_early(tmp_path):
    with td.Live(write_tum_folder(tmp_path), model="hold") as live:
        assert all(frame.timestamp <= live.now() + 1e-6 for frame in live)
        assert live.latest().timestamp == 0.2 and not live.is_running


def test_repeated_and_late_colour_is_dropped_and_a_reused_buffer_is_safe(camera):
    with td.Live(camera, model="hold") as live:
        camera.send(depth(0), first := color(0.004), color(0.004), color(0.002), color(-3))
        first.rgb[:] = 0
        assert tuple(live.wait(PATIENCE_S).color[0, 0]) == RED
        assert live.stats.skipped == 3


@pytest.mark.parametrize(
    ("items", "kind", "cause"),
    [
        ([OSError("unplugged")], OSError, "unplugged"),
        ([depth(0, 1500), color(0)], td.TrackdepthError, "millimetres"),
        (["frame"], td.TrackdepthError, "must yield"),
        ([color(100), *map(color, range(5))], td.TrackdepthError, "clock went"),
    ],
)
def test_a_workers_error_is_raised_in_the_caller(camera, items, kind, cause):
    with td.Live(camera, model="hold") as live:
        camera.send(*items)
        for ask in (lambda: live.wait(PATIENCE_S), live.latest):
            with pytest.raises(kind, match=cause):
                ask()


def test_an_error_that_nobody_saw_is_raised_on_closing():
    with pytest.raises(td.TrackdepthError, match="must yield"), td.Live(File([1]), model="hold") as live:
        while live.is_running:
            time.sleep(0.01)


def test_a_stall_is_reported_and_closing_does_not_wait_for_the_camera(camera):
    with td.Live(camera, model="hold", stall_timeout=0.05) as live, pytest.raises(td.TrackdepthError, match="stalled"):
        live.wait(PATIENCE_S)


class Endless:
    rig = None

    def __init__(self, *first):
        self.first, self.has_finished = first, False

    def __iter__(self):
        try:
            yield from self.first
            yield from (color(index / 100) for index in itertools.count())
        finally:
            self.has_finished = True


def test_depth_that_never_comes_is_an_error_and_depth_that_stops_is_a_warning(monkeypatch):
    monkeypatch.setattr(handover, "time", SimpleNamespace(perf_counter=itertools.count(step=PATIENCE_S / 4).__next__))
    patient_live = partial(td.Live, model="hold", stall_timeout=PATIENCE_S)
    with patient_live(Endless()) as live, pytest.raises(td.TrackdepthError, match="no depth"):
        live.wait(PATIENCE_S)
    with pytest.warns(td.TrackdepthWarning, match="no depth"), patient_live(Endless(depth(0))) as live:
        assert len(list(itertools.islice(live, 15))) == 15


def test_a_program_may_exit_without_closing(tmp_path):
    folder = write_tum_folder(tmp_path, color_times=np.arange(100) / 100)
    script = "import sys, trackdepth as td; td.Live(sys.argv[1], model='dis').wait()"
    finished = subprocess.run([sys.executable, "-c", script, folder], capture_output=True, timeout=120)
    assert (finished.returncode, finished.stderr) == (0, b"")


def test_closing_ends_the_threads_and_the_iteration():
    source, before = Endless(depth(0)), set(threading.enumerate())
    with td.Live(source, model="hold") as live:
        live.wait(PATIENCE_S)
    live.close()
    for thread in set(threading.enumerate()) - before:
        thread.join(PATIENCE_S)
        assert not thread.is_alive()
    assert source.has_finished and not live.is_running


@pytest.mark.parametrize("rig", [None, td.Rig.aligned(td.Camera(960, 540, 700, 700, 480, 270))])
def test_large_colour_gets_a_small_output(rig):
    source = File([depth(0, size=(960, 540)), color(0, (960, 540))])
    source.rig = rig
    with td.Live(source, model="hold") as live:
        (frame,) = live
    assert (frame.depth.shape, frame.color.shape) == ((270, 480), (540, 960, 3))


@pytest.mark.parametrize(
    ("color_size", "size"),
    [((481, 271), (481, 271)), ((640, 480), (320, 240)), ((1280, 720), (427, 240)), ((1080, 1920), (270, 480))],
)
def test_live_size(color_size, size):
    assert live_size(color_size) == size


def test_bad_arguments_are_refused_before_any_thread_starts(tmp_path):
    no_depth = write_tum_folder(tmp_path, depth_times=())
    for source, options, cause in [
        (5, {}, "FrameSource"),
        (no_depth, {}, "no depth"),
        (File(), {"model": "best"}, "no model"),
        (File(), {"stall_timeout": 0}, "stall_timeout"),
    ]:
        with pytest.raises(td.TrackdepthError, match=cause):
            td.Live(source, **options)
