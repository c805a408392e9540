"""A recording as registered pairs of colour and depth, for scoring, timing and training."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from trackdepth.engine.intake import DepthIntake, check_depth_fits, resize_depth
from trackdepth.geometry.camera import Camera
from trackdepth.geometry.rig import Rig
from trackdepth.inputs import checked_depth
from trackdepth.motion.view import shrink_image
from trackdepth.sources.source import FrameSource, check_has_color_and_depth
from trackdepth.sources.timing import paired_frames


@dataclass(frozen=True, eq=False)
class Pair:
    """Depth with the colour frame nearest to it, on that frame's pixels and at that frame's time."""

    rgb: np.ndarray
    depth: np.ndarray
    timestamp: float
    camera: Camera | None

    @property
    def rig(self) -> Rig | None:
        return Rig.aligned(self.camera) if self.camera else None

    def fitted(self, size: tuple[int, int]) -> "Pair":
        """Cropped about its centre to the shape of `size`, and resized to it."""
        height, width = self.depth.shape
        zoom = max(size[0] / width, size[1] / height)
        kept_width, kept_height = round(size[0] / zoom), round(size[1] / zoom)
        left, top = (width - kept_width) // 2, (height - kept_height) // 2
        crop = np.s_[top : top + kept_height, left : left + kept_width]
        camera = self.camera and replace(
            self.camera, width=kept_width, height=kept_height, cx=self.camera.cx - left, cy=self.camera.cy - top
        ).resized(*size)
        rgb, depth = shrink_image(self.rgb[crop], size), resize_depth(self.depth[crop], size)
        return Pair(np.ascontiguousarray(rgb), np.ascontiguousarray(depth), self.timestamp, camera)


def registered_pairs(source: FrameSource, size: tuple[int, int] | None = None) -> Iterator[Pair]:
    """One pair for each depth frame that has a colour frame to itself, at `size` or else the colour's size."""
    check_has_color_and_depth(source)
    intake, last_timestamp = None, -np.inf
    for color, measurement in paired_frames(source):
        if color.timestamp <= last_timestamp:
            continue
        color_size, last_timestamp = (color.rgb.shape[1], color.rgb.shape[0]), color.timestamp
        depth = checked_depth(measurement.depth)
        check_depth_fits(depth, source.rig, color_size)
        intake = intake or DepthIntake(source.rig, color_size, enlarger=None)
        pair = Pair(color.rgb, intake(depth).measured, color.timestamp, source.rig.color if source.rig else None)
        yield pair.fitted(size) if size else pair
