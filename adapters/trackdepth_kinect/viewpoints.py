"""What stays the same from capture to capture: how a frame's colour camera lies to the Kinect's depth camera."""

import math
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from trackdepth import Camera, Registration, Rig
from trackdepth.geometry.camera import pixel_rays
from trackdepth.motion.view import shrink_image

BLOCK = 4  # Shading and motion are smooth, so each is worked out once for this many pixels a side.
_TYPICAL_DEPTH_M = 2.0
_MAP_WIDTH = 72  # The map is a small grid over the colour image.
_FINEST_DEPTH = 1.1  # Depth that is this much finer than the depth camera is thinned, which bounds the cost.
_FINEST_COLOR = 2.0  # Colour that is this much finer than the depth camera would alias, and is halved first.


class Viewpoints:
    """`rig.color` describes the frame's depth, and `color_size` is that of its colour."""

    def __init__(self, rig: Rig, color_size: tuple[int, int]) -> None:
        self.rig, self._color_size = rig, color_size
        self._stride = math.ceil(rig.color.fx / (_FINEST_DEPTH * rig.depth.fx))
        self._depth_registration = Registration(replace(rig, color=_every_nth_pixel(rig.color, self._stride)))
        width, height = color_size
        while rig.color.resized(width, height).fx > _FINEST_COLOR * rig.depth.fx:
            width, height = -(-width // 2), -(-height // 2)
        self._grey_registration = Registration(rig, (width, height))
        self._blocks = rig.depth.resized(rig.depth.width // BLOCK, rig.depth.height // BLOCK)
        map_size = _MAP_WIDTH, max(round(_MAP_WIDTH * height / width), 2)
        self.block_registration = Registration(Rig(rig.color, self._blocks, rig.depth_to_color), map_size)
        self.typical_blocks = np.full(self._blocks.size[::-1], _TYPICAL_DEPTH_M, np.float32)

    def warp_depth(self, depth: np.ndarray) -> np.ndarray:
        return self._depth_registration.color_to_depth(depth[:: self._stride, :: self._stride])

    def grey(self, rgb: np.ndarray) -> np.ndarray:
        return shrink_image(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), self._grey_registration.camera.size)

    def warp_grey(self, grey: np.ndarray, depth: np.ndarray) -> np.ndarray:
        return self._grey_registration.image_to_depth(grey, depth)

    @cached_property
    def halved(self) -> "Viewpoints":
        """For every other pixel of the depth camera."""
        rig = self.rig
        return Viewpoints(
            replace(rig, depth=rig.depth.resized(rig.depth.width // 2, rig.depth.height // 2)), self._color_size
        )

    @cached_property
    def map_in_depth(self) -> np.ndarray:
        """HxWx2: the depth camera's pixel for each of the map's, at a typical depth. NaN outside its lens's field."""
        points = pixel_rays(self.block_registration.camera) * _TYPICAL_DEPTH_M
        return self.rig.depth.project(cv2.transform(points, np.linalg.inv(self.rig.depth_to_color)[:3])).astype("f4")

    @cached_property
    def block_optics(self) -> np.ndarray:
        """3xHxW: each block's distance at a depth of 1, and the radians to the next block across and down."""
        return _ray_lengths_and_steps(self._blocks)


def block_centers(image: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(image[BLOCK // 2 :: BLOCK, BLOCK // 2 :: BLOCK])


def _every_nth_pixel(camera: Camera, n: int) -> Camera:
    width, height = (math.ceil(side / n) for side in camera.size)
    return Camera(width, height, camera.fx / n, camera.fy / n, camera.cx / n, camera.cy / n, camera.distortion)


def _ray_lengths_and_steps(camera: Camera) -> np.ndarray:
    rays = pixel_rays(camera)
    lengths = np.linalg.norm(rays, axis=2)
    down, across = np.linalg.norm(np.gradient(rays / lengths[..., None], axis=(0, 1)), axis=3)
    # Beyond the lens's field there is no depth to shade, and any finite number will do.
    return np.nan_to_num(np.stack([lengths, across, down]), nan=1.0)
