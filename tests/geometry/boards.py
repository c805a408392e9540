"""Checkerboards rendered through a known rig."""

from functools import cache

import cv2
import numpy as np

import trackdepth as td
from tests.geometry.rigs import WIDE_LENS, camera, pose
from trackdepth.geometry.camera import pixel_rays
from trackdepth.geometry.checkerboard import BoardView, Checkerboard

BOARD = Checkerboard(9, 6, 0.04)
RIG = td.Rig(
    color=camera(960, 540, 620, (0.08, -0.15, 0.001, -0.0005, 0.05)),
    depth=camera(640, 576, 504, WIDE_LENS),
    depth_to_color=pose((3, -2, 1), (0.06, -0.045, 0.01)),
)


def board_poses(count, rig=RIG, board=BOARD, seed=0, tilt_degrees=35, spread=0.6):
    """Board-to-depth-camera transforms that keep the whole board in both views."""
    rng, poses = np.random.default_rng(seed), []
    outline = (board.points - board.points.mean(axis=0)) * 1.4
    while len(poses) < count:
        centre = rng.uniform((-spread, -spread, 1), (spread, spread, 1)) * rng.uniform(0.55, 1.1)
        placed = pose((*rng.uniform(-tilt_degrees, tilt_degrees, 2), 0), centre) @ pose((0, 0, rng.uniform(-30, 30)))
        placed = placed @ pose((0, 0, rng.choice([0, 90, 180])))
        if all(
            ((pixels > 0) & (pixels < view.size)).all()
            for view, to_view in ((rig.depth, placed), (rig.color, rig.depth_to_color @ placed))
            for pixels in [view.project(outline @ to_view[:3, :3].T + to_view[:3, 3])]
        ):
            poses.append(placed @ pose(metres=-board.points.mean(axis=0)))
    return poses


def corners_in(view, to_view, board=BOARD):
    return view.project(board.points @ to_view[:3, :3].T + to_view[:3, 3]).astype(np.float32)


def projected_views(poses, rig=RIG, board=BOARD, noise_px=0.05):
    """Views with no rendering: exact corners plus noise, each camera listing them from a corner of its own."""
    rng = np.random.default_rng(1)

    def seen(view, to_view):
        corners = corners_in(view, to_view, board)[rng.choice(board.turns)]
        return corners + rng.normal(0, noise_px, corners.shape).astype(np.float32)

    return [
        BoardView(str(i), seen(rig.depth, at), seen(rig.color, rig.depth_to_color @ at), rig.depth.size, rig.color.size)
        for i, at in enumerate(poses)
    ]


def render(view, to_view, board=BOARD):
    """Reflectance from 0 to 1, and depth, for a board with a white margin before a grey wall."""
    squares = np.indices((board.rows + 1, board.columns + 1)).sum(axis=0) % 2
    texels = 32  # to a square
    texture = np.pad(0.1 + 0.8 * squares, 1, constant_values=0.9).repeat(texels, 0).repeat(texels, 1)
    fine = view.resized(2 * view.width, 2 * view.height)
    on_plane = cv2.transform(pixel_rays(fine), np.linalg.inv(to_view[:3, [0, 1, 3]]))
    inverse_depth = on_plane[..., 2:]
    at = (on_plane[..., :2] / inverse_depth / board.square_m + 2) * texels - 0.5
    shade = cv2.remap(cv2.blur(texture.astype(np.float32), (3, 3)), at, None, cv2.INTER_LINEAR, borderValue=0.4)
    shade, inverse_depth = (cv2.resize(a, view.size, interpolation=cv2.INTER_AREA) for a in (shade, inverse_depth))
    return cv2.GaussianBlur(shade, (0, 0), 0.6), 1 / inverse_depth.clip(0.4, 3)


def rendered_frames(placed, rng, rig=RIG):
    """16-bit IR that falls off with distance and has a glint, depth, and noisy colour."""
    shade, depth = render(rig.depth, placed)
    ir = (700 * shade / depth**2 + 8 * rng.standard_normal(shade.shape, np.float32)).clip(0).astype(np.uint16)
    ir[:20, :20] = 65535
    shade, _ = render(rig.color, rig.depth_to_color @ placed)
    grey = (255 * shade**0.6 + 3 * rng.standard_normal(shade.shape, np.float32)).clip(0, 255).astype(np.uint8)
    return ir, depth, cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


def rig_errors(found, true=RIG):
    """Pixels (the mean error of registering depth at 1, 2 and 4 m), millimetres and degrees."""
    pixels = np.stack(np.meshgrid(*(np.linspace(0, side - 1, 30) for side in true.depth.size)), axis=-1)
    depths = np.array([1.0, 2.0, 4.0])[:, None, None]
    got, wanted = (
        rig.color.project(
            rig.depth.unproject(pixels, depths) @ rig.depth_to_color[:3, :3].T + rig.depth_to_color[:3, 3]
        )
        for rig in (found, true)
    )
    in_view = ((wanted > 0) & (wanted < true.color.size)).all(axis=-1)
    between = found.depth_to_color @ np.linalg.inv(true.depth_to_color)
    return (
        np.linalg.norm(got - wanted, axis=-1)[in_view].mean(),
        1000 * np.linalg.norm(found.depth_to_color[:3, 3] - true.depth_to_color[:3, 3]),
        np.degrees(np.linalg.norm(cv2.Rodrigues(between[:3, :3])[0])),
    )


@cache
def rendered_shots(count=12, seed=0):
    """IR, depth and colour of each of `count` poses."""
    rng = np.random.default_rng(seed)
    return [rendered_frames(placed, rng) for placed in board_poses(count, seed=seed)]
