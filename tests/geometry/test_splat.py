import numpy as np

from tests.geometry.rigs import WIDE_LENS, camera, pose
from trackdepth.geometry.camera import pixel_rays
from trackdepth.geometry.splat import ROWS_PER_REACH, splat_nearest_surface


def plain_splat(depth, source, target, transform, reach, same_surface):
    points = (pixel_rays(source) * np.where(depth > 0, depth, np.nan)[..., None]) @ transform[:3, :3].T
    points += transform[:3, 3]
    pixels, z = target.project(points), points[..., 2:]
    padded = np.pad(np.dstack([pixels, z]), ((1, 1), (1, 1), (0, 0)), constant_values=np.nan)

    def step_to(neighbour):
        return np.where(np.abs(neighbour[..., 2:] - z) < same_surface * z, np.abs(neighbour[..., :2] - pixels), 0)

    span = np.maximum(step_to(padded[1:-1, :-2]), step_to(padded[1:-1, 2:]))
    span += np.maximum(step_to(padded[:-2, 1:-1]), step_to(padded[2:, 1:-1]))
    half = 1.02 * np.maximum(span / 2, reach * depth[..., None] / z)
    out = np.full((target.height, target.width), np.inf)
    for at in zip(*np.nonzero(depth), strict=True):
        x0, y0 = np.ceil(pixels[at] - half[at]).astype(int).clip(0)
        x1, y1 = (np.floor(pixels[at] + half[at]).astype(int) + 1).clip(0)
        out[y0:y1, x0:x1] = np.minimum(out[y0:y1, x0:x1], z[at])
    return np.where(np.isfinite(out), out, 0)


def test_the_kernel_matches_its_plain_statement():
    source, target = camera(83, 31, 70), camera(101, 67, 120, WIDE_LENS)
    transform = pose((4, -3, 20), (0.1, -0.05, 0.2))
    rng = np.random.default_rng(0)
    depth = rng.choice([0, 1, 3], (31, 83), p=[0.1, 0.3, 0.6]) * rng.uniform(0.97, 1.03, (31, 83))
    reach = rng.uniform(0.2, 1.2, (4, 83, 2))
    planar = [image.transpose(0, 2, 1) for image in (pixel_rays(source)[..., :2], reach)]
    optics = [target.fx, target.fy, target.cx, target.cy, *target.coefficients, 9.0]
    out = np.ones((67, 101), np.float32)
    arrays = [np.ascontiguousarray(array, np.float32) for array in (depth, *planar, transform, optics)]
    splat_nearest_surface(*arrays, np.float32(0.04), out)
    agrees = np.isclose(
        out, plain_splat(depth, source, target, transform, reach[np.arange(31) // ROWS_PER_REACH], 0.04), rtol=1e-5
    )
    assert agrees.mean() > 0.999  # a box's edge may round the other way in float32
