import numpy as np
import pytest

import trackdepth as td
from tests.networks.tiny_autodepthnet import saved
from trackdepth.engine.holes import INVENTED_CONFIDENCE
from trackdepth.engine.paper_predictor import working_size
from trackdepth.evaluation.enlarging import nearest
from trackdepth.evaluation.footage import registered_pairs
from trackdepth.evaluation.recordings import score_recording
from trackdepth.evaluation.scores import score_frame
from trackdepth.networks.autodepthnet import AutoDepthNet
from trackdepth.synthetic import SyntheticSource

MODELS = ["autodepthnet", "autodepthnet-separable"]


@pytest.fixture(scope="module")
def holding_model(tmp_path_factory):
    """An untrained network returns its input, so whatever changes is the predictor's doing."""
    return saved(AutoDepthNet(cascades=1, channels=1), tmp_path_factory.mktemp("holding"))


def box_before_wall(width, height):
    depth = np.full((height, width), 3, np.float32)
    depth[height // 3 : 2 * height // 3, width // 3 : 2 * width // 3] = 1
    return depth


def predicted(model, depth):
    engine = td.DepthEngine(model=model, device="cpu", threads=1)
    engine.push_depth(depth, 0.0)
    return engine.push_color(np.zeros((*depth.shape, 3), np.uint8), 0.0)


@pytest.mark.parametrize(
    ("size", "working"),
    [((960, 540), (480, 270)), ((1080, 1920), (270, 480)), ((640, 480), (416, 312)), ((320, 240), (320, 240))],
)
def test_network_runs_on_the_papers_area(size, working):
    assert working_size(size) == working


@pytest.mark.parametrize("size", [(16, 16), (481, 271), (270, 480), (640, 480), (960, 540), (1280, 720)])
def test_unchanged_depth_keeps_its_size_and_all_its_detail(holding_model, size):
    depth = box_before_wall(*size)
    depth[:, 4] = 2  # a wire, too thin to survive shrinking
    frame = predicted(holding_model, depth)
    assert frame.depth.shape == frame.confidence.shape == depth.shape
    assert frame.depth.dtype == frame.confidence.dtype == np.float32
    np.testing.assert_allclose(frame.depth, depth, rtol=1e-5)


def test_small_holes_are_filled_with_less_confidence_and_blind_regions_stay_empty(holding_model):
    depth = box_before_wall(160, 90)
    depth[44:47, 80:83] = depth[:, :30] = 0
    frame = predicted(holding_model, depth)
    assert frame.depth[45, 81] == pytest.approx(1)
    assert 0 < frame.confidence[45, 81] <= np.float32(INVENTED_CONFIDENCE) < frame.confidence[45, 90]
    assert not frame.depth[:, :25].any()
    assert not frame.confidence[:, :25].any()


def test_empty_depth_gives_empty_depth(holding_model):
    frame = predicted(holding_model, np.zeros((90, 160), np.float32))
    assert not frame.depth.any()
    assert not frame.confidence.any()


@pytest.fixture(scope="module")
def unseen_scene():
    return list(registered_pairs(SyntheticSource(3, duration=0.2, color_fps=30, depth_delay=0)))


@pytest.mark.parametrize("model", MODELS)
def test_shipped_network_beats_the_farneback_warp_on_an_unseen_scene(unseen_scene, model):
    (ours,), (warp,) = (score_recording(unseen_scene, name, ages=[2], device="cpu") for name in (model, "farneback"))
    assert ours.ratio.rmse < warp.ratio.rmse


@pytest.mark.parametrize("model", MODELS)
def test_shipped_network_beats_hold_on_a_real_recording(real_data, model):
    with td.open_source(real_data / "rgbd" / "hands_toys") as source:
        pairs = list(registered_pairs(source))[20:27]
    assert all(result.ratio.rmse < 1 for result in score_recording(pairs, model, ages=[3], device="cpu"))


def test_enlarging_a_networks_output_beats_nearest_neighbour_on_both_figures():
    source, frames = SyntheticSource(9, size=(960, 540)), []
    depth, colors = source.measure_at(0.4).depth, [source.color_at(time) for time in (0.4, 0.42)]
    for size in ((960, 540), (480, 270)):
        engine = td.DepthEngine(model="autodepthnet-separable", size=size, device="cpu")
        engine.push_depth(depth, 0.4)
        frames.append([engine.push(color) for color in colors][-1].depth)
    both, truth = (frames[0], nearest(frames[1], 2)), source.truth_at(0.42).depth
    ours, plain = (score_frame(guess, truth, np.all([truth, *both], axis=0)) for guess in both)
    assert ours.rmse < plain.rmse
    assert ours.wrong < plain.wrong
