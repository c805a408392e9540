"""A textured board at 1 m that slides before a wall at 3 m, as each camera of a rig sees it."""

import cv2
import numpy as np

import trackdepth as td
from tests.scenes import BOX_M, WALL_M, texture
from trackdepth.geometry.camera import pixel_rays

HALF_SIDE_M = 0.2
PAINT, IR_PAINT = texture(512, 512, 1), texture(512, 512, 2)[..., 0]


def view(camera, to_depth_axes, board_x, paint):
    """Depth along the camera's axis, and the paint. The rig's cameras must be parallel."""
    rays, eye = np.nan_to_num(pixel_rays(camera)), to_depth_axes[:3, 3].astype(np.float32)
    on_board = (rays * BOX_M + eye)[..., :2] - np.float32([board_x, 0])
    is_board = np.abs(on_board).max(axis=2) < HALF_SIDE_M
    places = np.where(is_board[..., None], on_board * 150 + 100, (rays * WALL_M + eye)[..., :2] * 50 + 256)
    seen = cv2.remap(paint, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return np.where(is_board, BOX_M, WALL_M).astype(np.float32), seen


def measurement(rig, time, speed=0.0, with_ir=True):
    depth, paint = view(rig.depth, np.eye(4), speed * time, IR_PAINT)
    return td.DepthMeasurement(depth, time, ((paint * 6.0 + 300) / depth**2).astype(np.uint16) if with_ir else None)


def color(rig, time, speed=0.0):
    return td.ColorFrame(view(rig.color, np.linalg.inv(rig.depth_to_color), speed * time, PAINT)[1], time)


def exact_frame(rig, time=0.0, speed=0.0, size=(320, 180)):
    camera = rig.color.resized(*size)
    depth, rgb = view(camera, np.linalg.inv(rig.depth_to_color), speed * time, PAINT)
    return td.DepthFrame.from_rgbd(rgb, depth, time, camera)


def predicted_frames(rig, count, speed=0.0, with_ir=True, fps=60):
    """The engine's frames, all from one measurement at time 0."""
    engine = td.DepthEngine(rig, size=(320, 180), threads=1)
    engine.push(measurement(rig, 0.0, speed, with_ir))
    return [engine.push(color(rig, index / fps, speed)) for index in range(count)]
