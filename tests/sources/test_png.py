import io
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

from trackdepth import TrackdepthError
from trackdepth.sources.images import decode_depth
from trackdepth.sources.png import encode_png

LAYOUTS = [((13, 17), np.uint8), ((13, 17), np.uint16), ((13, 17, 3), np.uint8), ((1, 1), np.uint16)]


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


def test_damage_never_gives_other_depth():
    pixels = noise((60, 50), np.uint16) % 7
    encoded = encode_png(pixels)
    for at in range(len(encoded)):
        for damaged in (encoded[:at], encoded[:at] + bytes([encoded[at] ^ 16]) + encoded[at + 1 :]):
            with suppress(TrackdepthError):
                np.testing.assert_array_equal(decode_depth(damaged, "depth.png"), pixels)
