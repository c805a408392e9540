import io

import cv2
import numpy as np
import pytest
from PIL import Image

from trackdepth.sources.png import decode_png, encode_png

LAYOUTS = [((13, 17), np.uint8), ((13, 17), np.uint16), ((13, 17, 3), np.uint8), ((1, 1), np.uint16)]
FILTERS = ["NONE", "SUB", "UP", "AVG", "PAETH"]


def noise(shape, dtype):
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


@pytest.mark.parametrize(("shape", "dtype"), LAYOUTS)
def test_pillow_reads_what_is_written_from_any_view(shape, dtype):
    pixels = noise(shape, dtype)[::-1].swapaxes(0, 1)
    Image.open(io.BytesIO(encode_png(pixels))).verify()
    np.testing.assert_array_equal(Image.open(io.BytesIO(encode_png(pixels))), pixels, strict=True)


def test_a_palette_is_kept():
    ids, palette = np.array([[0, 2], [1, 0]], np.uint8), bytes(range(9))
    image = Image.open(io.BytesIO(encode_png(ids, palette)))
    assert (image.mode, bytes(image.getpalette()), np.array(image).tolist()) == ("P", palette, ids.tolist())


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize(("shape", "dtype"), LAYOUTS)
@pytest.mark.parametrize("levels", [4, None], ids=["ties", "noise"])
def test_every_filter_of_libpng_is_read(shape, dtype, name, levels):
    pixels = noise(shape, dtype) % levels if levels else noise(shape, dtype)
    options = [cv2.IMWRITE_PNG_FILTER, getattr(cv2, f"IMWRITE_PNG_FILTER_{name}")]
    encoded = cv2.imencode(".png", pixels[..., ::-1] if pixels.ndim == 3 else pixels, options)[1].tobytes()
    decoded = decode_png(encoded, shape, pixels.dtype)
    np.testing.assert_array_equal(decoded, pixels, strict=True)
    assert decoded.flags.c_contiguous and decoded.flags.writeable


def test_damage_never_gives_other_pixels():
    pixels = noise((6, 5), np.uint16) % 7
    encoded = encode_png(pixels)
    for at in range(len(encoded)):
        for damaged in (encoded[:at], encoded[:at] + bytes([encoded[at] ^ 16]) + encoded[at + 1 :]):
            decoded = decode_png(damaged, pixels.shape, pixels.dtype)
            assert decoded is None or np.array_equal(decoded, pixels)


def test_more_data_than_the_header_claims_is_not_read():
    small, large = (encode_png(np.zeros((side, side), np.uint8)) for side in (4, 400))
    assert decode_png(small[:33] + large[33:], (4, 4), np.dtype(np.uint8)) is None
