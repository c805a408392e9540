import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import trackdepth as td
from tests.superres.scenes import box_and_wall, noisy_with_holes
from trackdepth.evaluation.enlarging import bicubic, mean_absolute_difference, nearest, shrink_antialiased, wrong_share
from trackdepth.models import read_model
from trackdepth.superres import SCALES, Sharpener, restorer
from trackdepth.superres.files import read_depth_map
from trackdepth.superres.sampling import detect_sampling

every_scale = pytest.mark.parametrize("scale", SCALES)
both_networks = pytest.mark.parametrize("sampling", ["point", "averaged"])


@every_scale
def test_shrunken_edges_come_back_sharp(scale):
    truth = 60 * box_and_wall(192, 256)
    assert detect_sampling(shrink_antialiased(truth, scale)) == "averaged"
    ours, plain = (mean_absolute_difference(method, truth, scale) for method in (td.super_resolve, bicubic))
    assert ours < 0.25 * plain


@every_scale
@pytest.mark.parametrize("enlarge", [td.super_resolve, lambda depth, scale: Sharpener(scale)(depth)])
def test_point_samples_of_two_surfaces_give_nothing_between_them_and_better_outlines(scale, enlarge):
    truth = box_and_wall(24 * scale, 32 * scale)
    depth = truth[scale // 2 :: scale, scale // 2 :: scale].copy()
    depth[10:13, 3:8] = 0
    enlarged = enlarge(depth, scale)
    assert set(np.unique(enlarged.round(5))) == {0, 1, 3}
    errors = [np.count_nonzero(abs(guess - truth) > 0.1) for guess in (enlarged, nearest(depth, scale))]
    assert errors[0] < errors[1]


@both_networks
def test_a_slope_stays_a_slope(sampling):
    truth = np.add.outer(np.linspace(1, 2, 96), np.linspace(0, 2, 128)).astype(np.float32)
    depth = truth.reshape(12, 8, 16, 8).mean(axis=(1, 3))
    ours, plain = (
        abs(guess - truth)[8:-8, 8:-8].mean()
        for guess in (td.super_resolve(depth, 8, sampling=sampling), nearest(depth, 8))
    )
    assert ours < 0.25 * plain


@both_networks
@pytest.mark.parametrize(("unit", "offset"), [(1000, 0), (1e-4, 0), (1, 20), (1e12, 3e12)])
def test_unit_and_offset_make_no_difference(sampling, unit, offset):
    depth = noisy_with_holes()
    expected = td.super_resolve(depth, 4, sampling=sampling)
    enlarged = td.super_resolve((depth * unit + offset) * (depth > 0), 4, sampling=sampling)
    np.testing.assert_allclose((enlarged - offset) / unit * (enlarged > 0), expected, atol=2e-3)


@both_networks
@pytest.mark.parametrize("hole", [0, np.nan, np.inf, -1, np.finfo(np.float32).max])
def test_holes_stay_holes_and_pull_on_nothing(sampling, hole):
    depth = np.full((12, 14), 2, np.float32)
    depth[3:6, 4:9] = depth[9, 2] = depth[:, -1] = hole
    np.testing.assert_allclose(td.super_resolve(depth, 4, sampling=sampling), nearest(2.0 * (depth == 2), 4), rtol=1e-6)


def test_noise_is_interpolated_and_the_edges_beside_it_are_not():
    depth = box_and_wall(24, 32) + np.random.default_rng(0).normal(0, 0.004, (24, 32)).astype(np.float32)
    enlarged = td.super_resolve(depth, 8, sampling="point")
    assert not ((enlarged > 1.1) & (enlarged < 2.9)).any()
    assert enlarged[:16].std() < 0.8 * depth[:2].std()


def test_65535_is_a_hole_in_uint16():
    np.testing.assert_array_equal(td.super_resolve(np.array([[900, 65535]], np.uint16), 2), [[900, 900, 0, 0]] * 2)


@both_networks
@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2, max_side=5), elements=st.floats(width=32)))
def test_any_floats_give_a_reading_for_each_reading(sampling, depth):
    enlarged = td.super_resolve(depth, 2, sampling=sampling)
    assert enlarged.dtype == np.float32
    assert np.isfinite(enlarged).all()
    assert (enlarged >= 0).all()
    assert enlarged[nearest((depth > 1e-20) & (depth < 1e20), 2)].all()


@both_networks
def test_views_are_read_like_copies_and_left_alone(sampling):
    view = noisy_with_holes()[::-1, ::2].T
    view.flags.writeable = False
    ours, expected = (td.super_resolve(depth, 2, sampling=sampling) for depth in (view[..., None], view.copy()))
    np.testing.assert_array_equal(ours, expected)


def test_tiles_leave_no_seams(monkeypatch):
    depth, model = noisy_with_holes(50, 90), read_model("dfn-x2")
    whole = restorer.Restorer(model, device="cpu")(depth)
    monkeypatch.setitem(restorer.TILE_SIDES_PX, 2, 25)
    np.testing.assert_allclose(restorer.Restorer(model, device="cpu")(depth), whole, atol=1e-4)


def test_a_model_of_ones_own_does_all_the_work():
    depth = noisy_with_holes()
    ours = td.super_resolve(depth, 2, model=read_model("dfn-x2").path)
    np.testing.assert_array_equal(ours, td.super_resolve(depth, 2, sampling="averaged"))


@pytest.mark.parametrize(
    ("depth", "options", "message"),
    [
        (np.ones((4, 4)), {"scale": 3}, "scale is 3"),
        (np.ones((4, 4)), {"scale": "4"}, "scale is '4'"),
        (np.ones((4, 4)), {"sampling": "bicubic"}, "sampling is 'bicubic'"),
        (np.ones((4, 4)), {"device": "tpu"}, "device is 'tpu'"),
        (np.ones((4, 4)), {"model": "dfn-realtime-x4"}, "enlarges by 4"),
        (np.ones((4, 4)), {"model": "dfn-realtime-x2", "sampling": "averaged"}, "holds a 'dfn-realtime' network"),
        (np.ones((4, 4)), {"model": __file__}, "not a trackdepth model"),
        (np.ones((4, 4, 3)), {}, r"shape \(4, 4, 3\)"),
        (np.ones((4, 4), bool), {}, "type bool"),
        (None, {}, "give one HxW map"),
        (np.ones((0, 4)), {}, "4x0 depth"),
        (np.broadcast_to(1.0, (10**6, 10**6)), {}, "each side must be"),
        (np.broadcast_to(1.0, (4000, 4000)), {"scale": 16}, "smaller scale"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(depth, options, message):
    with pytest.raises(td.TrackdepthError, match=message):
        td.super_resolve(depth, **{"scale": 2} | options)


def test_it_needs_no_torch():
    script = "import sys; sys.modules['torch'] = None; import trackdepth as td; "
    script += "print([td.super_resolve([[1, 2]], 2, sampling=kind).shape for kind in ('point', 'averaged')])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[(2, 4), (2, 4)]"


@pytest.mark.parametrize(("scale", "papers_share"), [(2, 0.33), (4, 0.34), (8, 0.39), (16, 0.52)])
def test_it_leaves_less_of_bicubics_error_than_the_paper_on_middlebury(real_data, scale, papers_share):
    truth = read_depth_map(real_data / "middlebury/test/art_depth.png")[300:700, 400:800]
    ours, plain = (mean_absolute_difference(method, truth, scale) for method in (td.super_resolve, bicubic))
    assert ours < papers_share * plain


@every_scale
@pytest.mark.parametrize("recording", ["rgbd/hands_toys", "rgbd/desk_moving_camera", "noisy/stereo_mug"])
def test_it_beats_nearest_and_bicubic_on_a_real_sensor(real_data, recording, scale):
    with td.open_source(real_data / recording) as source:
        depth = next(frame.depth for frame in source if isinstance(frame, td.DepthMeasurement))
    for sampled in (0, scale // 2, scale - 1):
        ours, *others = (wrong_share(method, depth, scale, sampled) for method in (td.super_resolve, nearest, bicubic))
        assert ours < min(others)
