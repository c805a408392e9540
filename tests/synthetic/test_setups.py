"""The reference scene is measured here against its definition, and the varied one for its spread."""

import cv2
import numpy as np
import pytest

from trackdepth.synthetic import SyntheticSource, training_seeds
from trackdepth.synthetic.setups import reference_setup, varied_setup
from trackdepth.synthetic.template import load_template

STEP_S = 1 / 240


@pytest.fixture(scope="module")
def source():
    return SyntheticSource()


@pytest.mark.parametrize("seed", range(4))
def test_reference_motion(seed):
    scene = reference_setup(np.random.default_rng(seed), 240).scene
    times = np.arange(0, 12, STEP_S)  # longer than the routine, so its seam is included
    views = scene.viewpoint(times)
    assert np.ptp(views, axis=0).max() == 0
    (person,), template = scene.people, load_template()
    joints = person.joints_at(times) @ views[0, :3, :3].T + views[0, :3, 3]
    velocities = np.diff(joints, axis=0) / STEP_S
    speeds = np.linalg.norm(velocities, axis=-1)
    pelvis, wrists = template.names.index("pelvis"), template.pair("wrist")
    palms = wrists + template.pair("middle_mcp")

    assert speeds[:, palms].max() == pytest.approx(5, rel=0.02)
    assert -velocities[:, palms, 2].min() == pytest.approx(5, rel=0.05)
    assert speeds[:, pelvis].max() == pytest.approx(1, rel=0.02)
    assert speeds.max() < 10
    assert 2 <= joints[:, pelvis, 2].min() < joints[:, pelvis, 2].max() <= 2.5
    hips, hands = (np.subtract(*joints[:, pair].swapaxes(0, 1)) for pair in (template.pair("hip"), wrists))
    assert np.degrees(np.abs(np.arctan2(hips[:, 2], hips[:, 0]))).max() > 45, "the person turns"
    assert np.vecdot(hips, hands).min() < 0, "the arms cross"


def test_reference_furniture_and_wall_are_half_a_metre_to_two_behind(source):
    truth = source.truth_at(0)
    behind_m = truth.depth[:135][truth.mask[:135] == 0] - truth.joints["pelvis"][2]
    assert 0.5 <= behind_m.min() < behind_m.max() <= 2
    assert np.unique(truth.mask).tolist() == [0, 1]


def test_reference_noise_and_flicker(source):
    peak, next_peak, trough = (source.color_at(t).rgb[15:40].astype(float) for t in (0.0025, 0.0125, 0.0075))
    assert np.std(peak - next_peak) / np.sqrt(2) == pytest.approx(3, rel=0.03)
    assert (peak.mean() - trough.mean()) / (peak.mean() + trough.mean()) == pytest.approx(0.03, rel=0.03)
    assert source.color_sensor.exposure_s == 0.003


def test_reference_depth_faults(source):
    depth, truth = source.measure_at(0).depth, source.truth_at(0)
    wall = cv2.erode((truth.depth > truth.depth.max() - 0.001).astype(np.uint8), np.ones((7, 7))) > 0
    assert np.std(((depth - truth.depth) / truth.depth**2)[wall]) == pytest.approx(0.002, rel=0.03)

    nearest_neighbour = cv2.erode(truth.depth, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    edge_length_px = np.count_nonzero(nearest_neighbour < 0.97 * truth.depth)
    assert 1 < np.count_nonzero(depth == 0) / edge_length_px < 2
    assert np.hypot(*source.depth_sensor.misregistration_px) == pytest.approx(1)


def test_varied_scenes_span_what_cameras_are_pointed_at():
    setups = [varied_setup(np.random.default_rng(seed), 30) for seed in training_seeds(60)]
    views = np.array([setup.scene.viewpoint(np.arange(30) / 30) for setup in setups])[..., :3, :3]
    cosines = (np.trace(views[:, 1:] @ views[:, :-1].mT, axis1=-2, axis2=-1) - 1) / 2
    degrees_per_s = 30 * np.degrees(np.arccos(np.minimum(cosines, 1))).max(axis=1)
    distances_m = [setup.scene.viewpoint.distance_m for setup in setups]
    assert np.median(degrees_per_s) < 0.01 and degrees_per_s.max() > 90
    assert min(distances_m) < 0.6 and max(distances_m) > 3
    assert {0, 1, 2, 3} <= {len(setup.scene.people) for setup in setups}
    assert max(setup.color_sensor.exposure_s for setup in setups) > 0.025


@pytest.mark.parametrize("seed", training_seeds(20))
def test_varied_truth_is_complete_and_the_sensor_is_sane(seed):
    source = SyntheticSource(seed, "varied", size=(128, 96))
    truth, depth = source.truth_at(seed / 7).depth, source.measure_at(seed / 7).depth
    assert 0 < truth.min() < truth.max() < 15
    assert np.median(np.abs(depth / truth - 1)[depth > 0]) < 0.08
