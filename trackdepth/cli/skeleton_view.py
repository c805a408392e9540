"""Pictures of bodies: over the colour, from the side, and close up on the hands."""

from collections.abc import Sequence

import cv2
import numpy as np

from trackdepth.body.body import Body, JointState
from trackdepth.body.joints import SIDES, Skeleton
from trackdepth.body.lifting import color_camera
from trackdepth.cli.panels import captioned
from trackdepth.frames import DepthFrame
from trackdepth.geometry.camera import pixel_rays
from trackdepth.motion.view import shrink_image

_HEIGHT_PX = 540
_ROOM_ROUND_BODIES = 1.5  # the side view's height, against that of the first bodies
_LEAST_SPAN_M = 0.5
_CLOSE_UP_M = 0.4
_SCENE_STRIDE_PX = 2
_ID_COLORS = ((80, 255, 120), (80, 200, 255), (255, 120, 255), (255, 255, 255))
_STATE_COLORS = {JointState.INFERRED.value: (255, 170, 40), JointState.LOST.value: (255, 60, 60)}
_SUBPIXEL_BITS = 4


class SkeletonView:
    """A person's bones have a colour of their own where measured, and are orange where inferred and red where lost.

    The first bodies fix what the side view takes in, and it moves again only when most of a body has left it.
    """

    def __init__(self, skeleton: Skeleton, *, close_ups: bool = False) -> None:
        self._parents, self._has_close_ups = skeleton.parents, close_ups
        self._centre_zy, self._span_m = np.zeros(2), 0.0

    def draw(self, frame: DepthFrame, bodies: Sequence[Body]) -> np.ndarray:
        camera = color_camera(frame)
        camera = camera.resized(max(round(camera.width * _HEIGHT_PX / camera.height), 1), _HEIGHT_PX)
        front = shrink_image(frame.color, camera.size).copy()
        for body in bodies:
            self._draw_bones(front, body, camera.project(body.positions))
        panels = [captioned(front, "colour"), captioned(self._from_the_side(frame, bodies), "from the side")]
        if self._has_close_ups:
            panels.append(captioned(np.vstack([self._close_up(frame, bodies, side) for side in SIDES]), "hands"))
        return np.hstack(panels)

    def _from_the_side(self, frame: DepthFrame, bodies: Sequence[Body]) -> np.ndarray:
        """The camera is to the left. The depth round each body is drawn in grey."""
        picture = np.zeros((_HEIGHT_PX, _HEIGHT_PX, 3), np.uint8)
        if not bodies:
            return picture
        joints = np.concatenate([body.positions for body in bodies])
        low, high = joints.min(axis=0), joints.max(axis=0)
        middles_zy = np.array([body.positions.mean(axis=0)[:0:-1] for body in bodies])
        if not (np.abs(middles_zy - self._centre_zy) < self._span_m / 2).all():
            self._centre_zy = (low + high)[:0:-1] / 2
            self._span_m = max(_ROOM_ROUND_BODIES * (high - low)[1:].max(), _LEAST_SPAN_M)
        depth = frame.depth[::_SCENE_STRIDE_PX, ::_SCENE_STRIDE_PX]
        rays = pixel_rays(color_camera(frame).resized(*depth.shape[::-1]))
        x = rays[..., 0] * depth
        is_near = (depth > 0) & (x > low[0]) & (x < high[0])
        dots = self._side_pixels(rays[is_near] * depth[is_near, None]).astype(int)
        dots = dots[((dots >= 0) & (dots < _HEIGHT_PX)).all(axis=1)]
        picture[dots[:, 1], dots[:, 0]] = 110
        for body in bodies:
            self._draw_bones(picture, body, self._side_pixels(body.positions))
        return picture

    def _side_pixels(self, points: np.ndarray) -> np.ndarray:
        return ((points[:, :0:-1] - self._centre_zy) / self._span_m + 0.5) * _HEIGHT_PX

    def _close_up(self, frame: DepthFrame, bodies: Sequence[Body], side: str) -> np.ndarray:
        side_px, name = _HEIGHT_PX // 2, f"{side}_index_mcp"
        body = next((body for body in bodies if name in body.names), None)
        camera = color_camera(frame)
        if body is None or not np.isfinite(centre := camera.project(body.position(name))).all():
            return np.zeros((side_px, side_px, 3), np.uint8)
        zoom = side_px * body.position(name)[2] / (_CLOSE_UP_M * camera.fx)
        shift = side_px / 2 - zoom * centre
        picture = cv2.warpAffine(frame.color, np.column_stack([zoom * np.eye(2), shift]), (side_px, side_px))
        self._draw_bones(picture, body, zoom * camera.project(body.positions) + shift)
        return picture

    def _draw_bones(self, picture: np.ndarray, body: Body, pixels: np.ndarray) -> None:
        is_drawable = (np.abs(pixels) < 10 * max(picture.shape)).all(axis=1)
        points = (np.where(is_drawable[:, None], pixels, 0) * 2**_SUBPIXEL_BITS).astype(int).tolist()
        for joint, parent in enumerate(self._parents[1:], 1):
            if is_drawable[joint] and is_drawable[parent]:
                color = _STATE_COLORS.get(body.states[joint], _ID_COLORS[body.id % len(_ID_COLORS)])
                cv2.line(picture, points[parent], points[joint], color, 1, cv2.LINE_AA, _SUBPIXEL_BITS)
                cv2.circle(picture, points[joint], 2 << _SUBPIXEL_BITS, color, -1, cv2.LINE_AA, _SUBPIXEL_BITS)
