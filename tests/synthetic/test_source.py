import math
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import trackdepth as td
from trackdepth.geometry.camera import depth_to_points
from trackdepth.synthetic import EVALUATION_SEEDS, DepthSensor, SyntheticSource, training_seeds

SMALL = (96, 54)


def test_frames_have_the_conventional_form_and_are_counted():
    with SyntheticSource(size=(97, 55), duration=0.15, color_fps=60) as source:
        frames = list(source)
    colors = [frame.rgb for frame in frames if isinstance(frame, td.ColorFrame)]
    depths = [frame.depth for frame in frames if isinstance(frame, td.DepthMeasurement)]
    assert (len(colors), len(depths)) == (source.color_count, source.depth_count) == (9, 2)
    assert {(rgb.shape, rgb.dtype.name) for rgb in colors} == {((55, 97, 3), "uint8")}
    assert {(depth.shape, depth.dtype.name) for depth in depths} == {((55, 97), "float32")}
    assert source.rig.is_aligned


@pytest.mark.parametrize("scene", ["reference", "varied"])
def test_a_frame_depends_only_on_the_seed_and_the_time(scene):
    first, again, other = (SyntheticSource(seed, scene, size=SMALL) for seed in (4, 4, 5))
    rgb, depth = first.color_at(0.5).rgb, first.measure_at(0.5).depth
    assert not np.array_equal(other.color_at(0.5).rgb, rgb)
    assert not np.array_equal(again.color_at(-7.0).rgb, rgb)
    np.testing.assert_array_equal(again.measure_at(0.5).depth, depth)
    np.testing.assert_array_equal(again.color_at(0.5).rgb, rgb)


def test_many_sources_can_be_read_at_once_from_other_threads():
    sources = [SyntheticSource(seed, "varied", size=(64 + seed, 48), duration=math.inf) for seed in range(7)]

    def first_images(source):
        return np.array([frame.rgb for frame in islice(source, 2)])

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(first_images, sources))
    for source, images in zip(sources, together, strict=True):
        np.testing.assert_array_equal(first_images(source), images)


def test_joints_lie_just_under_the_skin():
    source = SyntheticSource(1, size=(960, 540))
    truth = source.truth_at(0.3)
    for name, joint in truth.joints.items():
        if not name.endswith(("_tip", "_foot", "nose")):  # these lie on the outline
            x, y = source.rig.color.project(joint).round().astype(int)
            assert truth.mask[y, x] == 1, name
            assert 0 < joint[2] - truth.depth[y, x] < 0.7, name


def test_joints_are_named_for_the_persons_own_sides():
    source = SyntheticSource(size=SMALL)
    poses = [source.people_at(time)[0] for time in np.arange(10.0)]
    limbs = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot", "thumb_tip", "index_mcp", "pinky_dip")
    sided = {f"{side}_{limb}" for side in ("left", "right") for limb in limbs}
    assert {"pelvis", "neck", "head", "nose"} | sided <= set(poses[0])
    assert all(pose["left_hip"][0] > pose["right_hip"][0] and pose["head"][1] < pose["pelvis"][1] for pose in poses)


def test_a_perfect_sensor_reads_the_truth_to_the_millimetre():
    source = SyntheticSource(size=SMALL, sensor=DepthSensor())
    np.testing.assert_allclose(source.measure_at(0.2).depth, source.truth_at(0.2).depth, atol=0.00051)


def test_depth_is_seen_from_the_rigs_depth_camera():
    depth_to_color = np.eye(4)
    depth_to_color[:3] = np.c_[Rotation.from_rotvec([0.1, -0.05, 0.03]).as_matrix(), [0.06, -0.02, 0.03]]
    color, depth = td.Camera(320, 180, 170, 175, 150, 95), td.Camera(100, 90, 110, 108, 52, 41)
    source = SyntheticSource(rig=td.Rig(color, depth, depth_to_color), sensor=DepthSensor())
    points = depth_to_points(source.measure_at(0.1).depth, depth) @ depth_to_color[:3, :3].T + depth_to_color[:3, 3]
    x, y = color.project(points.reshape(-1, 3)).round().astype(int).T
    assert np.mean(np.abs(source.truth_at(0.1).depth[y, x] - points[..., 2].ravel()) < 0.02) > 0.9


@pytest.mark.parametrize("scale", [2, 4, 8, 16])
def test_coarse_depth_shows_the_same_view(scale):
    source = SyntheticSource(size=(320, 192), depth_scale=scale)
    depth, truth = source.measure_at(0).depth, source.truth_at(0).depth[scale // 2 :: scale, scale // 2 :: scale]
    assert depth.shape == source.rig.depth.size[::-1] == (192 // scale, 320 // scale)
    assert np.mean(np.abs(depth - truth) < 0.1) > 0.8


def test_the_depth_clock_changes_timestamps_and_nothing_else():
    plain = SyntheticSource(size=SMALL).measure_at(10)
    skewed = SyntheticSource(size=SMALL, clock_offset=-3, clock_drift=390e-6).measure_at(10)
    assert (plain.timestamp, skewed.timestamp) == pytest.approx((10, 7.0039))
    np.testing.assert_array_equal(plain.depth, skewed.depth)


def test_training_seeds_avoid_the_evaluation_seeds_and_each_other():
    first, second = training_seeds(5000), training_seeds(5000, start=5000)
    assert len({*EVALUATION_SEEDS, *first, *second}) == len(EVALUATION_SEEDS) + 10_000
    with pytest.raises(td.TrackdepthError, match="evaluation seeds"):
        training_seeds(1, start=-1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": -1}, "seed is -1"),
        ({"seed": 1.5}, "seed is 1.5"),
        ({"scene": "beach"}, "reference or varied"),
        ({"size": (0, 270)}, "size"),
        ({"size": (480.5, 270)}, "size"),
        ({"size": (8000, 270)}, "4096"),
        ({"duration": 0}, "duration"),
        ({"duration": math.nan}, "duration"),
        ({"color_fps": 0}, "color_fps"),
        ({"depth_delay": -0.1}, "depth_delay"),
        ({"depth_scale": 3}, "depth_scale"),
        ({"clock_offset": math.inf}, "clock_offset"),
        ({"rig": td.Rig.aligned(td.Camera(64, 48, 50, 50, 32, 24, (0.1, 0, 0, 0)))}, "distortion"),
    ],
)
def test_bad_options_are_refused_by_name(options, message):
    with pytest.raises(td.TrackdepthError, match=message):
        SyntheticSource(**options)


@pytest.mark.parametrize("method", ["color_at", "measure_at", "truth_at"])
def test_a_time_that_is_not_a_number_is_refused(method):
    with pytest.raises(td.TrackdepthError, match="time is nan"):
        getattr(SyntheticSource(scene="varied", size=SMALL), method)(math.nan)


def test_ir_comes_only_when_asked_and_is_lit_from_the_camera():
    plain, lit = (SyntheticSource(size=SMALL, sensor=DepthSensor(), ir=ir).measure_at(0.1) for ir in (False, True))
    assert plain.ir is None
    assert np.array_equal(plain.depth, lit.depth)
    assert (lit.ir.dtype, lit.ir.shape) == (np.uint16, lit.depth.shape)
    reflected = lit.ir * lit.depth**2 / 1500
    assert reflected.max() < 1.01
    assert np.median(reflected) > 0.1
