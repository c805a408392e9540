import cv2
import numpy as np
import pytest
from PIL import Image
from trackdepth_vos.mask_files import MaskFiles, davis_palette

import trackdepth as td
from tests.adapters.vos.clips import frame, ids_in, j

TRUTH = frame({3: (40, 40), 200: (140, 80)})[1].astype(np.uint8)


def reread(tmp_path, image, name="mask.png"):
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(tmp_path / name)
    return MaskFiles().read(tmp_path / name)


def test_ids_and_palette_survive_a_round_trip(tmp_path):
    image, files = Image.fromarray(TRUTH), MaskFiles()
    image.putpalette(np.random.default_rng(0).bytes(768))
    image.save(tmp_path / "in.png")
    files.write(tmp_path / "out.png", files.read(tmp_path / "in.png"))
    with Image.open(tmp_path / "out.png") as written:
        assert np.array_equal(written, TRUTH)
        assert written.getpalette() == image.getpalette()


def test_large_ids_are_written_in_16_bits(tmp_path):
    MaskFiles().write(tmp_path / "out.png", TRUTH.astype(int) * 300)
    assert ids_in(MaskFiles().read(tmp_path / "out.png")) == {900, 60000}


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_grey_reads_as_grey_in_any_mode(tmp_path, mode):
    assert np.array_equal(reread(tmp_path, Image.fromarray(TRUTH).convert(mode)), TRUTH)


def test_alpha_does_not_change_grey(tmp_path):
    assert np.array_equal(reread(tmp_path, np.dstack([TRUTH, np.full_like(TRUTH, 77)])), TRUTH)


def test_davis_colours_have_their_ids_and_others_get_free_ones(tmp_path):
    assert davis_palette()[:4].tolist() == [[0, 0, 0], [128, 0, 0], [0, 128, 0], [128, 128, 0]]
    painted = davis_palette()[TRUTH]
    painted[:9, :9] = (10, 200, 90)
    expected = TRUTH.copy()
    expected[:9, :9] = 1
    assert np.array_equal(reread(tmp_path, painted), expected)


@pytest.mark.parametrize("blur", [0.5, 1.0, 3.0])
@pytest.mark.parametrize("values", [(255, 255), (100, 200), ((128, 0, 0), (0, 128, 0))])
def test_soft_edges_make_no_new_objects(tmp_path, blur, values):
    hard = np.array([np.multiply(values[0], 0), *values], np.uint8)[(TRUTH > 0).astype(int) + (TRUTH > 3)]
    expected = reread(tmp_path, hard)
    mask = reread(tmp_path, cv2.GaussianBlur(hard, (0, 0), blur))
    assert ids_in(mask) == ids_in(expected)
    assert min(j(mask, expected, object_id) for object_id in ids_in(mask)) > 0.93


def test_thin_and_nested_objects_are_no_soft_edges(tmp_path):
    mask = TRUTH.copy()
    mask[100, 10:90], mask[5:7, 5:7], mask[70:90, 130:140] = 1, 2, 7
    assert np.array_equal(reread(tmp_path, mask), mask)


def test_a_jpeg_is_one_object(tmp_path):
    assert np.array_equal(reread(tmp_path, (TRUTH > 0) * np.uint8(255), "mask.jpg"), (TRUTH > 0) * 255)


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "mask.png").write_bytes(b"text")
    with pytest.raises(td.TrackdepthError, match=r"mask\.png is damaged"):
        MaskFiles().read(tmp_path / "mask.png")


def test_a_picture_is_no_mask(tmp_path):
    with pytest.raises(td.TrackdepthError, match="a picture and not a mask"):
        reread(tmp_path, frame({})[0])


@pytest.mark.parametrize(("side", "message"), [(8000, "8000x8000 for frames of 192x128"), (10**6, "claims more")])
def test_a_vast_mask_is_refused_by_its_header(tmp_path, side, message):
    (tmp_path / "mask.pgm").write_text(f"P5 {side} {side} 255 ")
    with pytest.raises(td.TrackdepthError, match=message):
        MaskFiles().read(tmp_path / "mask.pgm", (192, 128))
