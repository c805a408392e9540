"""A colour camera and a depth camera, fixed to each other."""

from dataclasses import dataclass, field

import numpy as np

from trackdepth.geometry.camera import Camera


@dataclass(frozen=True, eq=False)
class Rig:
    """`depth_to_color` is a 4x4 rigid transform, in metres, from the depth camera's axes to the colour camera's."""

    color: Camera
    depth: Camera
    depth_to_color: np.ndarray = field(default_factory=lambda: np.eye(4))

    @classmethod
    def aligned(cls, camera: Camera) -> "Rig":
        """A rig whose depth is already registered to its colour."""
        return cls(color=camera, depth=camera)

    @property
    def is_aligned(self) -> bool:
        return self.color == self.depth and np.array_equal(self.depth_to_color, np.eye(4))
