"""What the engine takes, refuses and gives back."""

import gc
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest

import trackdepth as td
from tests.memory import traced_bytes
from tests.scenes import BoxScene

SCENE = BoxScene((160, 120), speed=240)
RGB, DEPTH = SCENE.rgb(0), SCENE.depth(0)


def predict(engine, depth=DEPTH, rgb=RGB, time=0.0):
    engine.push_depth(depth, time)
    return engine.push_color(rgb, time)


def test_there_is_no_frame_until_the_first_depth():
    engine = td.DepthEngine(td.Rig.aligned(SCENE.camera))
    assert engine.push_color(RGB, 0.0) is None
    engine.push_depth(DEPTH, 0.0, ir=np.ones((120, 160), np.uint16))
    frame = engine.push_color(RGB, 0.01)
    assert (frame.timestamp, frame.depth_age, frame.camera) == (0.01, 0.01, SCENE.camera)
    assert frame.depth.dtype == frame.confidence.dtype == np.float32
    np.testing.assert_allclose(frame.depth, DEPTH, atol=1e-3)
    np.testing.assert_array_equal(frame.measurement.depth, DEPTH)
    assert frame.measurement.ir.all()


@pytest.mark.parametrize(
    "disguise",
    [
        lambda image: np.repeat(image, 2, axis=1)[:, ::2],
        lambda image: image[..., ::-1].copy()[..., ::-1],
        np.asfortranarray,
        lambda image: np.broadcast_to(image, image.shape),
    ],
    ids=["sliced", "reversed", "fortran", "read-only"],
)
def test_any_memory_layout_gives_the_same_result(disguise):
    results = []
    for change in (np.copy, disguise):
        engine = td.DepthEngine()
        predict(engine, change(DEPTH), change(RGB))
        results.append(engine.push_color(change(SCENE.rgb(0.03)), 0.03).depth)
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("model", ["fast", "hold", "farneback", "dis"])
@pytest.mark.parametrize("size", [(481, 271), (270, 480), (16, 16), (1282, 722), (700, 17)])
def test_frames_come_out_at_the_size_they_went_in(model, size):
    for frame in BoxScene(size, speed=30).play(td.DepthEngine(model=model), 3, depth_every=2):
        assert frame.depth.shape == frame.confidence.shape == size[::-1]


def test_size_shrinks_the_depth_and_its_camera_but_not_the_colour():
    frame = predict(td.DepthEngine(td.Rig.aligned(SCENE.camera), size=(80, 60)))
    assert (frame.depth.shape, frame.color.shape, frame.camera) == ((60, 80), RGB.shape, SCENE.camera.resized(80, 60))


@pytest.mark.parametrize("scale", [2, 4, 8])
def test_coarse_depth_is_enlarged_with_next_to_nothing_between_surfaces(scale):
    frame = predict(td.DepthEngine(), DEPTH[scale // 2 :: scale, scale // 2 :: scale])
    assert SCENE.wrong_share(frame) < 0.04 * scale
    assert np.mean((frame.depth > 1.1) & (frame.depth < 2.9)) < 0.003


def test_raw_depth_is_registered_through_the_rig():
    to_color = np.eye(4)
    to_color[0, 3] = 0.05
    frame = predict(td.DepthEngine(td.Rig(SCENE.camera, SCENE.camera.resized(80, 60), to_color)), DEPTH[::2, ::2])
    assert np.flatnonzero(np.abs(frame.depth[60] - 1) < 0.1)[-1] == pytest.approx(SCENE.left(0) + SCENE.side + 7, abs=1)
    assert frame.measurement.depth.shape == (60, 80)


@pytest.mark.parametrize(
    ("push", "message"),
    [
        (lambda engine: engine.push_depth(DEPTH * 1000, 1), "millimetres"),
        (lambda engine: engine.push_depth((DEPTH * 1000).astype(np.uint16), 1), "uint16.*unit"),
        (lambda engine: engine.push_depth(DEPTH.astype(np.uint8), 1), "8-bit"),
        (lambda engine: engine.push_depth(np.dstack([DEPTH] * 3), 1), "three-channel"),
        (lambda engine: engine.push_depth(DEPTH[:100], 1), "160x100 depth for 160x120"),
        (lambda engine: engine.push_depth(None, 1), "depth of shape"),
        (lambda engine: engine.push_depth(DEPTH, float("nan")), "timestamp nan"),
        (lambda engine: engine.push_color(RGB[..., 0], 1), "HxWx3"),
        (lambda engine: engine.push_color(RGB / 255, 1), "float64"),
        (lambda engine: engine.push_color(RGB[:64, :64], 1), "64x64 colour"),
        (lambda engine: engine.push_color(np.broadcast_to(RGB[0, 0], (9000, 9000, 3)), 1), "8192"),
        (lambda engine: engine.push_color(RGB, "1"), "timestamp '1'"),
        (lambda engine: engine.push_color(RGB, 0), "must rise"),
        (lambda engine: engine.push(RGB), "ColorFrame"),
    ],
)
def test_bad_input_is_refused_by_name_and_the_engine_goes_on(push, message):
    engine = td.DepthEngine()
    predict(engine)
    with pytest.raises(td.TrackdepthError, match=message):
        push(engine)
    np.testing.assert_allclose(engine.push_color(RGB, 0.5).depth, DEPTH, atol=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "quick"}, "no model 'quick'.*fast.*hold"),
        ({"model": "dfn-realtime-x4"}, "architecture"),
        ({"rig": SCENE.camera}, "Rig.aligned"),
        ({"rig": td.Rig.aligned(SCENE.camera), "size": (100, 100)}, "same shape"),
        ({"size": 480}, "size 480"),
        ({"device": "tpu"}, "tpu"),
        ({"threads": 0}, "threads"),
        ({"threads": "two", "model": "hold"}, "threads"),
    ],
)
def test_bad_options_are_refused_at_once(options, message):
    with pytest.raises(td.TrackdepthError, match=message):
        td.DepthEngine(**options)


def test_depth_that_came_first_is_checked_against_the_first_colour():
    engine = td.DepthEngine()
    engine.push_depth(DEPTH[:100], 0)
    with pytest.raises(td.TrackdepthError, match="160x100 depth"):
        engine.push_color(RGB, 0)
    assert predict(engine).depth.shape == DEPTH.shape


def test_buffers_may_be_reused_and_results_changed():
    expected = list(SCENE.play(td.DepthEngine(), 12, delay=0.01))[-1]
    engine, rgb, depth = td.DepthEngine(), RGB.copy(), DEPTH.copy()
    for index in range(12):
        if index % 8 == 2:
            depth[:] = SCENE.depth((index - 2) / 240)
            engine.push_depth(depth, (index - 2) / 240)
        depth[:], rgb[:] = 9, SCENE.rgb(index / 240)
        frame = engine.push_color(rgb, index / 240)
        if frame and index < 11:
            frame.depth[:] = frame.confidence[:] = frame.color[:] = 0
        rgb[:] = 0
    for name in ("depth", "confidence", "color"):
        np.testing.assert_array_equal(getattr(frame, name), getattr(expected, name))


def test_results_are_the_same_after_a_reset_and_on_any_number_of_threads():
    engine = td.DepthEngine(threads=2)
    first = [frame.depth for frame in SCENE.play(engine, 30, delay=0.03)]
    engine.reset()
    for again in (engine, td.DepthEngine(threads=1)):
        np.testing.assert_array_equal([frame.depth for frame in SCENE.play(again, 30, delay=0.03)], first)


def test_a_users_own_source_is_a_few_lines():
    class Mine:
        rig = td.Rig.aligned(SCENE.camera)

        def __iter__(self):
            yield td.DepthMeasurement(DEPTH, 0.0)
            yield from (td.ColorFrame(SCENE.rgb(time), time) for time in (0.0, 0.01))

    engine = td.DepthEngine()
    for _ in range(2):
        assert [(frame.timestamp, frame.camera) for frame in engine.run(Mine())] == [
            (0.0, SCENE.camera),
            (0.01, SCENE.camera),
        ]
    with pytest.raises(td.TrackdepthError, match="open_source"):
        list(engine.run("a/path"))


@pytest.mark.parametrize("depth_every", [8, 10**6], ids=["with depth", "depth stops"])
def test_memory_is_bounded(depth_every):
    frames = BoxScene((64, 48)).play(td.DepthEngine(threads=1), 900, depth_every=depth_every)
    next(frames)
    tracemalloc.start()
    used = [traced_bytes() for index, _ in enumerate(frames) if index in (400, 880)]
    tracemalloc.stop()
    assert used[1] < 1.1 * used[0]


def test_a_dropped_engine_leaves_no_threads():
    before = set(threading.enumerate())
    predict(td.DepthEngine(threads=2))
    gc.collect()
    for thread in set(threading.enumerate()) - before:
        thread.join(5)
        assert not thread.is_alive()


def test_the_default_model_runs_without_torch():
    script = (
        "import sys, numpy as np, trackdepth as td; engine = td.DepthEngine();"
        "engine.push_depth(np.ones((24, 32)), 0); engine.push_color(np.zeros((48, 64, 3), np.uint8), 0);"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
