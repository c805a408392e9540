from dataclasses import replace

import cv2
import numpy as np
import pytest
from trackdepth_kinect import read_calibration, synthesize_capture
from trackdepth_kinect.modes import DEPTH_MODES
from trackdepth_kinect.synthesis import _merged_millimeters

import trackdepth as td
from tests.adapters.kinect import boards
from tests.adapters.kinect.ir_scores import frame_without_ir, real_capture, score_on_real_capture
from tests.adapters.kinect.k4a import kinect_rig
from trackdepth.sources.images import meters_to_units

RIG = kinect_rig()
FRAME = boards.exact_frame(RIG)


@pytest.mark.parametrize("size", [(480, 270), None])
def test_on_the_real_capture_physical_ir_is_like_the_real_one_and_depth_survives(real_data, size):
    rig, color, real = real_capture(real_data / "files/azure_kinect.mkv")
    frame = frame_without_ir(rig, color, real, size)
    scores = score_on_real_capture(frame, rig, real, "auto")
    assert scores["correlation"] > 0.88
    assert scores["without distance"] > 0.3
    assert scores["texture"] > 0.6
    assert 1 / 1.5 < scores["median ratio"] < 1.5
    assert scores["depth within 1 cm"] > 0.95
    assert score_on_real_capture(frame, rig, real, "luminance")["correlation"] == pytest.approx(-0.3, abs=0.05)


@pytest.mark.parametrize("mode", DEPTH_MODES, ids=lambda mode: mode.name)
def test_a_spot_lands_where_the_real_lens_puts_it_in_every_mode(real_data, mode):
    rig = read_calibration(real_data / "files/azure_kinect_calibration.json", mode.name)
    rgb, spot = np.zeros((720, 1280, 3), np.uint8), (950, 180)
    cv2.circle(rgb, spot, 5, (255, 255, 255), -1)
    frame = td.DepthFrame.from_rgbd(rgb, np.full((180, 320), 1.5), 0.0, rig.color)
    capture = synthesize_capture(frame, rig, "luminance")
    point = np.linalg.inv(rig.depth_to_color)[:3] @ [*rig.color.unproject(spot, 1.5), 1]
    moments = cv2.moments(capture.ir.astype(np.float32))
    x, y = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    assert (x, y) == pytest.approx(rig.depth.project(point), abs=0.2)
    assert capture.depth_mm[round(y), round(x)] == pytest.approx(1000 * point[2], abs=2)


@pytest.mark.parametrize("kind", ["physical", "luminance"])
@pytest.mark.parametrize("mode", DEPTH_MODES, ids=lambda mode: mode.name)
def test_every_mode_gets_its_own_images_with_no_depth_between_surfaces(mode, kind):
    rig = kinect_rig(mode.name)
    capture = synthesize_capture(FRAME, rig, kind)
    assert {(image.shape, image.dtype.name) for image in (capture.depth_mm, capture.ir)} == {
        (mode.size[::-1], "uint16")
    }
    assert set(np.unique(capture.depth_mm)) == {0, 1000, 3000}
    seen = capture.depth_mm > 0
    assert np.mean(capture.depth_mm[seen] == 1000 * boards.measurement(rig, 0).depth[seen]) > 0.99
    assert np.array_equal(capture.ir > 0, seen)


def test_what_the_colour_camera_does_not_see_keeps_the_real_depth_and_ir():
    (frame,) = boards.predicted_frames(RIG, 1)
    real = frame.measurement
    unseen = td.Registration(RIG, frame.camera.size).color_to_depth(frame.depth) == 0
    assert unseen[:5].all()
    for kind in ("luminance", "physical", "carried"):
        capture = synthesize_capture(frame, RIG, kind)
        assert np.array_equal(capture.depth_mm[unseen], 1000 * real.depth[unseen])
        assert np.array_equal(capture.ir[unseen], real.ir[unseen])


def test_auto_is_carried_with_real_ir_and_physical_without():
    for with_ir, kind in ((True, "carried"), (False, "physical")):
        (frame,) = boards.predicted_frames(RIG, 1, with_ir=with_ir)
        capture = synthesize_capture(frame, RIG)
        assert np.array_equal(capture.ir, synthesize_capture(frame, RIG, kind).ir)
        assert capture.ir.all()
        assert capture.ir.flags.writeable


def test_a_measurement_from_another_depth_mode_is_left_out():
    (frame,) = boards.predicted_frames(RIG, 1)
    assert not synthesize_capture(frame, kinect_rig("WFOV_2X2BINNED")).ir[:5].any()


def test_a_frame_with_no_intrinsics_takes_the_rigs_and_fine_colour_does_not_alias():
    stripes = np.zeros((2160, 3840, 3), np.uint8)
    stripes[:, ::2] = 200
    capture = synthesize_capture(td.DepthFrame.from_rgbd(stripes, FRAME.depth, 0.0), RIG, "luminance")
    assert np.array_equal(capture.depth_mm, synthesize_capture(FRAME, RIG).depth_mm)
    assert np.abs(capture.ir[capture.depth_mm > 0] - 400.0).max() <= 4


@pytest.mark.parametrize("distance", [0.0, 0.02, 55.0])
def test_no_depth_and_extreme_depth_stay_within_16_bits(distance):
    capture = synthesize_capture(replace(FRAME, depth=np.full_like(FRAME.depth, distance)), RIG)
    seen = capture.depth_mm > 0
    assert set(np.unique(capture.depth_mm)) == {0, 1000 * distance}
    assert set(np.unique(capture.ir[seen])) <= ({65534} if distance < 1 else {0, 1})


def test_fine_depth_is_thinned_with_no_shift():
    seen = [synthesize_capture(boards.exact_frame(RIG, size=size), RIG).depth_mm for size in ((480, 270), (1280, 720))]
    for depth_mm in seen:
        assert np.mean(np.nonzero(depth_mm == 1000), axis=1) == pytest.approx([RIG.depth.cy, RIG.depth.cx], abs=0.6)


def test_merging_is_as_numpy_states_it():
    predicted, measured = np.random.default_rng(0).integers(-9000, 90000, (2, 40, 50)).clip(0).astype(np.float32) / 1000
    expected = meters_to_units(np.where(predicted > 0, predicted, measured), 1000)
    assert np.array_equal(_merged_millimeters(predicted, measured), expected)


def with_ir(ir):
    return replace(FRAME, measurement=td.DepthMeasurement(np.ones((288, 320), np.float32), 0.0, ir))


@pytest.mark.parametrize(
    ("frame", "rig", "kind", "cause"),
    [
        (FRAME, None, "auto", "Kinect's rig is needed"),
        (FRAME, td.Rig.aligned(RIG.color), "auto", "not a Kinect's.*read_calibration"),
        (None, RIG, "auto", "Give a DepthFrame"),
        (FRAME, RIG, "thermal", "Choose from auto, carried"),
        (FRAME, RIG, "carried", "no real IR"),
        (with_ir(np.ones((10, 10), np.uint16)), RIG, "auto", "IR image is 10x10"),
        (with_ir(np.ones((288, 320), np.uint8)), RIG, "auto", "uint8 IR"),
        (td.DepthFrame.from_rgbd(np.zeros((48, 64, 3), np.uint8), np.ones((48, 64)), 0), RIG, "auto", "no intrinsics"),
    ],
    ids=range(8),
)
def test_bad_input_says_what_to_do(frame, rig, kind, cause):
    with pytest.raises(td.TrackdepthError, match=cause):
        synthesize_capture(frame, rig, kind)
