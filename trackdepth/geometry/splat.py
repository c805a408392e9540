"""The z-buffered kernel that redraws one camera's depth as another camera sees it.

Each reading is projected, and paints the box that its pixel covers in the other image. The box reaches halfway to every
neighbour on the same surface, so a surface stays closed however it is stretched, and an edge is never bridged. The work
goes row by row, in loops that vectorise, through buffers that stay in the cache.
"""

import numpy as np

from trackdepth.geometry.camera import MAX_SIDE_PX
from trackdepth.kernels import inlined, kernel

ROWS_PER_REACH = 8  # it varies slowly, and reading it for every row costs more than using it

_NEAREST_M = np.float32(0.01)
_FARTHEST_M = np.float32(1e6)
_OVERLAP = np.float32(1.02)  # boxes grow by this much, so that rounding opens no seam between them
_ZERO, _HALF, _ONE, _TWO = np.float32(0), np.float32(0.5), np.float32(1), np.float32(2)

# Where each plane of a row's buffer starts. With offsets known at compile time, the compiler can tell that planes do
# not overlap, and vectorises. The padding gives the end pixels an empty neighbour, and avoids cache conflicts.
_PLANE = MAX_SIDE_PX + 208
_U, _V, _Z, _SCALE = range(16, 4 * _PLANE, _PLANE)
_FIRST, _COLUMNS, _ROWS, _LISTED = range(0, 4 * _PLANE, _PLANE)


@kernel
def splat_nearest_surface(
    depth: np.ndarray,
    rays: np.ndarray,
    reach: np.ndarray,
    transform: np.ndarray,
    optics: np.ndarray,
    same_surface: np.float32,
    out: np.ndarray,
) -> None:
    """Draw `depth` (HxW) into `out`, with 0 where nothing lands. All arrays are float32.

    rays: Hx2xW, the x and y that each pixel sees at a depth of 1.
    reach: likewise, but one row in ROWS_PER_REACH: half the width and height of each pixel's box, on a wall that is
        equally far from both cameras.
    transform: 4x4, into the other camera's axes.
    optics: the other camera's fx, fy, cx, cy, eight distortion terms and squared field radius.
    same_surface: the largest step in depth between neighbours on one surface, as a share of the depth.
    """
    height, width = depth.shape
    projected = np.zeros((3, 4 * _PLANE), np.float32)
    above, row, below = projected[0], projected[1], projected[2]
    boxes = np.empty(4 * _PLANE, np.int32)
    canvas = out.reshape(-1).view(np.uint32)
    canvas[:] = 0
    _project_row(depth[0], rays[0, 0], rays[0, 1], transform, optics, below)
    for y in range(height):
        above, row, below = row, below, above
        if y + 1 < height:
            _project_row(depth[y + 1], rays[y + 1, 0], rays[y + 1, 1], transform, optics, below)
        else:
            below[_Z : _Z + width] = 0
        _box_row(above, row, below, reach[y // ROWS_PER_REACH], same_surface, out.shape, boxes)
        _paint_row(boxes, row[_Z : _Z + width].view(np.uint32), out.shape[1], canvas)


@kernel
def sample_at_readings(
    image: np.ndarray, depth: np.ndarray, rays: np.ndarray, transform: np.ndarray, optics: np.ndarray
) -> np.ndarray:
    """The other camera's `image` (at least 2x2), interpolated where each reading lands, and 0 for no reading.

    The other arguments are the splat's. The result is float32.
    """
    pixels, stride = image.reshape(-1), np.uint32(image.shape[1])
    last_y, last_x = np.float32(image.shape[0] - 1), np.float32(image.shape[1] - 1)
    out, row = np.empty_like(depth), np.empty(4 * _PLANE, np.float32)
    indices, corners = np.empty(depth.shape[1], np.uint32), np.empty(4 * depth.shape[1], image.dtype)
    for y in range(len(depth)):
        start, end = _span_of_readings(depth[y])
        out[y] = _ZERO
        firsts, sampled = indices[start:end], out[y, start:end]
        _project_row(depth[y, start:end], rays[y, 0, start:end], rays[y, 1, start:end], transform, optics, row)
        for i in range(len(firsts)):
            u, v = min(max(row[_U + i], _ZERO), last_x), min(max(row[_V + i], _ZERO), last_y)
            left, top = min(np.floor(u), last_x - _ONE), min(np.floor(v), last_y - _ONE)
            firsts[i], row[_U + i], row[_V + i] = np.int32(top) * np.int32(stride) + np.int32(left), u - left, v - top
        _gather_corners(pixels, firsts, stride, corners)
        for i in range(len(firsts)):
            a, b = np.float32(corners[4 * i]), np.float32(corners[4 * i + 1])
            c, d = np.float32(corners[4 * i + 2]), np.float32(corners[4 * i + 3])
            upper, lower = a + (b - a) * row[_U + i], c + (d - c) * row[_U + i]
            value = upper + (lower - upper) * row[_V + i]
            sampled[i] = value if row[_Z + i] > _ZERO else _ZERO
    return out


@kernel
def _span_of_readings(depth: np.ndarray) -> tuple[int, int]:
    """A wide lens sees much that the other camera does not, and that is skipped."""
    start, end = np.int32(len(depth)), np.int32(0)
    for i in range(len(depth)):
        start = min(start, np.int32(i) if depth[i] > _ZERO else np.int32(len(depth)))
        end = max(end, np.int32(i + 1) if depth[i] > _ZERO else np.int32(0))
    return int(min(start, end)), int(end)


@kernel
def _gather_corners(pixels: np.ndarray, firsts: np.ndarray, stride: np.uint32, corners: np.ndarray) -> None:
    """Apart from the arithmetic, which can then be vectorised."""
    one = np.uint64(1)
    for i in range(len(firsts)):
        upper, lower = np.uint64(firsts[i]), np.uint64(firsts[i]) + np.uint64(stride)
        a, b, c, d = pixels[upper], pixels[upper + one], pixels[lower], pixels[lower + one]
        corners[4 * i], corners[4 * i + 1], corners[4 * i + 2], corners[4 * i + 3] = a, b, c, d


@kernel
def _project_row(
    depth: np.ndarray, xs: np.ndarray, ys: np.ndarray, transform: np.ndarray, optics: np.ndarray, row: np.ndarray
) -> None:
    xx, xy, xz, xt = transform[0]
    yx, yy, yz, yt = transform[1]
    zx, zy, zz, zt = transform[2]
    fx, fy, cx, cy, k1, k2, p1, p2, k3, k4, k5, k6, field_r2 = optics
    for i in range(len(depth)):
        d, ray_x, ray_y = depth[i], xs[i], ys[i]
        z = (zx * ray_x + zy * ray_y + zz) * d + zt
        inverse_z = _ONE / z
        x = ((xx * ray_x + xy * ray_y + xz) * d + xt) * inverse_z
        y = ((yx * ray_x + yy * ray_y + yz) * d + yt) * inverse_z
        r2 = x * x + y * y
        gain = (_ONE + r2 * (k1 + r2 * (k2 + r2 * k3))) / (_ONE + r2 * (k4 + r2 * (k5 + r2 * k6)))
        gain += _TWO * (p1 * y + p2 * x)
        seen = (d > _ZERO) & (d < _FARTHEST_M) & (z > _NEAREST_M) & (r2 <= field_r2)
        row[_U + i] = (x * gain + p2 * r2) * fx + cx if seen else _ZERO
        row[_V + i] = (y * gain + p1 * r2) * fy + cy if seen else _ZERO
        row[_Z + i] = z if seen else _ZERO
        row[_SCALE + i] = d * inverse_z if seen else _ZERO


@kernel
def _box_row(
    above: np.ndarray,
    row: np.ndarray,
    below: np.ndarray,
    reach: np.ndarray,
    same_surface: np.float32,
    out_shape: tuple[int, int],
    boxes: np.ndarray,
) -> None:
    """Each box's first pixel (as a flat index, or -1 if it is empty), further columns and further rows."""
    last_y, last_x, stride = np.float32(out_shape[0] - 1), np.float32(out_shape[1] - 1), np.int32(out_shape[1])
    for i in range(reach.shape[1]):
        u, v, z, scale = row[_U + i], row[_V + i], row[_Z + i], row[_SCALE + i]
        step = same_surface * z
        left, right = np.float32(abs(row[_Z + i - 1] - z) < step), np.float32(abs(row[_Z + i + 1] - z) < step)
        up, down = np.float32(abs(above[_Z + i] - z) < step), np.float32(abs(below[_Z + i] - z) < step)
        span_u = max(left * abs(row[_U + i - 1] - u), right * abs(row[_U + i + 1] - u))
        span_u += max(up * abs(above[_U + i] - u), down * abs(below[_U + i] - u))
        span_v = max(left * abs(row[_V + i - 1] - v), right * abs(row[_V + i + 1] - v))
        span_v += max(up * abs(above[_V + i] - v), down * abs(below[_V + i] - v))
        reach_u = _OVERLAP * max(_HALF * span_u, scale * reach[0, i])
        reach_v = _OVERLAP * max(_HALF * span_v, scale * reach[1, i])
        x0, x1 = max(np.ceil(u - reach_u), _ZERO), min(np.floor(u + reach_u), last_x)
        y0, y1 = max(np.ceil(v - reach_v), _ZERO), min(np.floor(v + reach_v), last_y)
        covers = (z > _ZERO) & (x0 <= x1) & (y0 <= y1)
        boxes[_FIRST + i] = np.int32(y0) * stride + np.int32(x0) if covers else -1
        boxes[_COLUMNS + i] = np.int32(x1 - x0)
        boxes[_ROWS + i] = np.int32(y1 - y0)


@kernel
def _paint_row(boxes: np.ndarray, z_bits: np.ndarray, stride: int, canvas: np.ndarray) -> None:
    """Lists the boxes to paint, then those of over one pixel: a branch on either would often be mispredicted."""
    listed = boxes[_LISTED:].view(np.uint32)
    painted = larger = 0
    for i in range(len(z_bits)):
        listed[np.uint64(painted)] = i
        painted += boxes[_FIRST + i] >= 0
    for i in listed[:painted]:
        _keep_nearer(canvas, boxes[_FIRST + i], z_bits[i])
        listed[np.uint64(larger)] = i
        larger += (boxes[_COLUMNS + i] | boxes[_ROWS + i]) != 0
    for i in listed[:larger]:
        first, columns, rows, z = boxes[_FIRST + i], boxes[_COLUMNS + i], boxes[_ROWS + i], z_bits[i]
        if (columns | rows) == 1:
            _keep_nearer(canvas, first + columns, z)
            _keep_nearer(canvas, first + rows * stride, z)
            _keep_nearer(canvas, first + rows * stride + columns, z)
        else:
            for y in range(rows + 1):
                for x in range(columns + 1):
                    _keep_nearer(canvas, first + y * stride + x, z)


@inlined
def _keep_nearer(canvas: np.ndarray, index: int, z_bits: np.uint32) -> None:
    # Positive floats sort like their bits. Subtracting 1 wraps an empty pixel's 0 round to the farthest of all.
    at = np.uint64(index)
    canvas[at] = min(np.uint32(canvas[at] - 1), np.uint32(z_bits - 1)) + 1
