import io
import json
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

import trackdepth as td
from tests.sources.recordings import CAMERA, CAMERA_FIELDS, RED, colors, depths, flat, order, write_tum_folder

OPEN3D_CAMERA = {"width": 32, "height": 24, "intrinsic_matrix": [30, 0, 0, 0, 30, 0, 15.5, 11.5, 1]}


def encoded(pixels, image_format="PNG"):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, image_format)
    return file.getvalue()


def png_that_claims(width, height):
    real = encoded(flat(RED))
    header = b"IHDR" + struct.pack(">II", width, height) + real[24:29]
    return real[:12] + header + struct.pack(">I", zlib.crc32(header)) + real[33:]


def write_open3d_folder(folder, color_numbers, depth_numbers, **fields):
    for stream, numbers in (("color", color_numbers), ("depth", depth_numbers)):
        (folder / stream).mkdir()
        for number in numbers:
            pixels = flat(RED) if stream == "color" else flat(1000 * number, dtype=np.uint16)
            (folder / stream / f"{number}.png").write_bytes(encoded(pixels))
    (folder / "intrinsic.json").write_text(json.dumps(OPEN3D_CAMERA | fields))
    return folder


def test_a_tum_folder_gives_rgb_and_metres_each_time_it_is_read(tmp_path):
    with td.open_source(write_tum_folder(tmp_path)) as source:
        assert (source.rig, source.color_count, source.depth_count) == (td.Rig.aligned(CAMERA), 3, 3)
        assert order(source) == [("d", 0), ("c", 0), ("d", 0.1), ("c", 0.1), ("d", 0.2), ("c", 0.2)]
        depth, color, *_ = source
    np.testing.assert_array_equal(color.rgb, flat(RED), strict=True)
    np.testing.assert_array_equal(depth.depth, flat(1.0, dtype=np.float32), strict=True)
    assert color.rgb.flags.writeable and depth.depth.flags.writeable


def test_depth_delay_makes_depth_late_and_keeps_its_time(tmp_path):
    source = td.open_source(write_tum_folder(tmp_path), depth_delay=0.09)
    assert order(source) == [("c", 0), ("d", 0), ("c", 0.1), ("d", 0.1), ("c", 0.2), ("d", 0.2)]


def test_zero_and_65535_are_no_reading(tmp_path):
    write_tum_folder(tmp_path)
    (tmp_path / "depth/0.png").write_bytes(encoded(flat(0, dtype=np.uint16)))
    (tmp_path / "depth/1.png").write_bytes(encoded(flat(65535, dtype=np.uint16)))
    assert [frame.depth.max() for frame in depths(td.open_source(tmp_path))] == pytest.approx([0, 0, 1.002])


@pytest.mark.parametrize("camera", [None, CAMERA_FIELDS | {"depth_units_per_meter": None}])
def test_units_are_never_guessed(tmp_path, camera):
    write_tum_folder(tmp_path, camera=camera)
    with pytest.raises(td.TrackdepthError, match="--depth-units"):
        td.open_source(tmp_path)
    assert next(iter(td.open_source(tmp_path, depth_units_per_meter=5000))).depth.max() == np.float32(0.2)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("rgb/2.png", None, "missing"),
        ("rgb/2.png", b"", "not an image"),
        ("rgb/2.png", encoded(flat(RED))[:50], "truncated"),
        ("rgb/2.png", encoded(np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8), "JPEG")[:800], "trunc"),
        ("rgb/2.png", encoded(flat(RED, (16, 12))), "16x12, but its camera is calibrated for 32x24"),
        ("rgb/2.png", encoded(flat(5, dtype=np.uint16)), "swapped"),
        ("rgb/2.png", png_that_claims(9000, 9000), "8192"),
        ("depth/2.png", png_that_claims(100_000, 100_000), "8192"),
        ("depth/2.png", encoded(flat(5)), "8-bit"),
        ("depth/2.png", encoded(flat(RED)), "3-channel"),
    ],
    ids=range(10),
)
def test_a_bad_image_is_named_after_the_good_ones_are_given(tmp_path, name, content, cause):
    path = write_tum_folder(tmp_path) / name
    path.unlink()
    if content is not None:
        path.write_bytes(content)
    frames = []
    with pytest.raises(td.TrackdepthError, match=rf"2\.png.*{cause}"):
        frames.extend(td.open_source(tmp_path))
    assert len(colors(frames)) == 2


def test_its_colour_is_not_read_when_another_camera_gives_that(tmp_path):
    depth, color = write_tum_folder(tmp_path / "depth"), write_tum_folder(tmp_path / "color")
    (depth / "rgb/0.png").unlink()
    source = td.open_source(depth, color=color, rig=td.Rig.aligned(CAMERA), align_clocks=False)
    assert order(source) == order(td.open_source(color))


def test_rows_out_of_order_are_sorted(tmp_path):
    write_tum_folder(tmp_path, color_times=(0.2, 0.0, 0.1), depth_times=())
    assert order(td.open_source(tmp_path)) == [("c", 0), ("c", 0.1), ("c", 0.2)]


@pytest.mark.parametrize(
    ("times", "cause"), [((0, 33, 66), "in seconds"), ((), "no frames"), ((0, 0.1, 0.1), "two images at 0.1")]
)
def test_impossible_times_are_refused(tmp_path, times, cause):
    with pytest.raises(td.TrackdepthError, match=cause):
        td.open_source(write_tum_folder(tmp_path, times, times))


def test_an_open3d_folder_is_in_millimetres_and_pairs_by_number(tmp_path):
    source = td.open_source(write_open3d_folder(tmp_path, [1, 2, 10], [1, 10]), fps=10)
    assert source.rig == td.Rig.aligned(CAMERA)
    assert order(source) == [("d", 0), ("c", 0), ("c", 0.1), ("d", 0.2), ("c", 0.2)]
    assert [frame.depth.max() for frame in depths(source)] == [1, 10]


def test_an_open3d_folder_may_state_its_scale_and_rate(tmp_path):
    source = td.open_source(write_open3d_folder(tmp_path, [1, 2], [1, 2], depth_scale=4000, fps=50))
    assert [(frame.timestamp, frame.depth.max()) for frame in depths(source)] == [(0, 0.25), (0.02, 0.5)]


@pytest.mark.parametrize(
    ("folder", "count", "fx", "median_m"),
    [("rgbd/desk_moving_camera", 45, 517.3, (0.5, 2)), ("files/open3d_folder", 8, 601.283, (0.2, 0.4))],
)
def test_real_folders(real_data, folder, count, fx, median_m):
    source = td.open_source(real_data / folder)
    depth = next(iter(source)).depth
    assert (source.color_count, source.depth_count) == (count, count)
    assert source.rig.color.fx == pytest.approx(fx, abs=1e-3)
    assert median_m[0] < np.median(depth[depth > 0]) < median_m[1]
