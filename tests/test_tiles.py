import numba
import numpy as np

from trackdepth.tiles import between, color_tile, highest, lowest, maximum, minimum, store, tile4, tile8, total, where


@numba.njit
def arithmetic(image, out):
    a, b = tile4(image, (0, 1, 2)), tile4(image, (1, 5, 3))
    store(out, (0, 0), abs(a - b) * 2 + 1 / (b + 3) + where(a < b, minimum(a, 0.2), maximum(a, b)) + (a > 0.5))
    big = between(tile8(image, (0, 2, 1)), tile8(image, (1, 0, 3)), 0.25)
    return total(big), lowest(big), highest(big)


@numba.njit
def unpack(pixels, out):
    store(out, (0, 0), color_tile(pixels, (1, 2)))


def test_tiles_compute_what_numpy_does():
    image, out = np.random.default_rng(0).uniform(-1, 1, (2, 11, 13)).astype(np.float32), np.zeros((4, 4), np.float32)
    reductions = arithmetic(image, out)
    a, b = image[0, 1:5, 2:6], image[1, 5:9, 3:7]
    expected = abs(a - b) * 2 + 1 / (b + 3) + np.where(a < b, np.minimum(a, 0.2), np.maximum(a, b)) + (a > 0.5)
    np.testing.assert_allclose(out, expected, atol=1e-5)
    big = 0.75 * image[0, 2:10, 1:9] + 0.25 * image[1, 0:8, 3:11]
    np.testing.assert_allclose(reductions, (big.sum(), big.min(), big.max()), atol=1e-5)


def test_a_colour_tile_holds_the_bytes_of_four_pixels():
    rgba, out = np.random.default_rng(0).integers(0, 256, (4, 5, 4), np.uint8), np.zeros((4, 4), np.float32)
    unpack(rgba.view(np.uint32)[..., 0].copy(), out)
    np.testing.assert_array_equal(out, rgba[1:3, 2:4].reshape(4, 4))
