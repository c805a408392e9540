"""The floor, found in depth, and the upright axes that it gives.

A plane's inverse depth is linear in the pixel's ray, and a depth sensor's noise is about even in inverse depth. So
planes are fitted there, by plain least squares: first to small patches, and then to all that agrees with one.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from trackdepth.body.lifting import color_camera
from trackdepth.engine.holes import INVENTED_CONFIDENCE
from trackdepth.errors import TrackdepthError
from trackdepth.frames import DepthFrame
from trackdepth.geometry.camera import pixel_rays

MAX_TILT_DEGREES = 45  # beyond it, a wall would look more level than the floor
PELVIS_HEIGHTS_M = (0.3, 1.5)  # above a floor, unlike above a desk
_CAMERA_UP = np.array([0.0, -1.0, 0.0])
_LOWEST_CAMERA_M = 0.1
_SAMPLED_PIXELS = 12_000
_PATCH_SIDE = 6  # sampled pixels
_SAME_SLANT_COSINE = math.cos(math.radians(20))
_SAME_PLANE_M = 0.08
_REFITS = 6
_MOST_MISFIT = 1.7  # times the median
_LEAST_PATCHES = 6
_TRIES = 4
_BELOW_M, _MOST_BELOW = 0.12, 0.03  # a plane with more of the scene than this under it is a table


@dataclass(frozen=True, eq=False)
class Floor:
    """`up` is the floor's normal in the colour camera's axes, and the camera is `camera_height_m` above it."""

    up: np.ndarray
    camera_height_m: float

    def __post_init__(self) -> None:
        up = np.asarray(self.up, float)
        if up.shape != (3,) or not np.isfinite([*up, self.camera_height_m]).all() or not up[:2].any():
            raise TrackdepthError(
                f"Got a floor with up={up} and camera_height_m={self.camera_height_m}; give three numbers that do not"
                " lie along the camera's z axis, such as (0, -1, 0) for a level camera, and a height in metres."
            )
        vars(self)["up"] = up / np.linalg.norm(up)

    @classmethod
    def level(cls, camera_height_m: float) -> "Floor":
        return cls(_CAMERA_UP, camera_height_m)

    @property
    def tilt_degrees(self) -> float:
        """How far the camera is from level, in pitch and roll together."""
        return math.degrees(math.acos(self.up @ _CAMERA_UP))

    def heights(self, points: ArrayLike) -> np.ndarray:
        """Metres above the floor, for ...x3 points in the camera's axes."""
        return np.asarray(points) @ self.up + self.camera_height_m

    def camera_to_room(self) -> np.ndarray:
        """4x4, into right-handed axes on the floor below the camera: y up, x to its right, and z out of its back."""
        right = np.cross([0, 0, 1], self.up)
        right /= np.linalg.norm(right)
        transform = np.eye(4)
        transform[:3, :3], transform[1, 3] = (right, self.up, np.cross(right, self.up)), self.camera_height_m
        return transform


def find_floor(frame: DepthFrame, pelvis: ArrayLike | None = None) -> Floor | None:
    """The widest level plane with next to nothing under it, or None. A person's `pelvis` rules out a desk."""
    rays, depths = _patches(frame)
    points = rays * depths[..., None]
    planes = _fit_planes(rays, depths)  # each is the normal toward the camera, over the distance from it
    distances = 1 / np.linalg.norm(planes, axis=1)
    normals = planes * distances[:, None]
    is_level = (normals @ _CAMERA_UP > math.cos(math.radians(MAX_TILT_DEGREES))) & (distances > _LOWEST_CAMERA_M)
    (level,) = np.nonzero(is_level)
    is_near = abs(normals[level] @ points[level].mean(axis=1).T + distances[level, None]) < _SAME_PLANE_M
    agree = is_near & (normals[level] @ normals[level].T > _SAME_SLANT_COSINE)
    for _ in range(_TRIES):
        if not len(level) or (votes := agree.sum(axis=1)).max() < _LEAST_PATCHES:
            break
        members = agree[votes.argmax()].copy()
        floor = _refined(rays[level], depths[level], members)
        if floor and _could_be_the_floor(floor, points, pelvis):
            return floor
        agree[:, members] = False
    return None


def _patches(frame: DepthFrame) -> tuple[np.ndarray, np.ndarray]:
    """P x N x 3 rays and P x N depths, for each patch that was measured throughout."""
    camera = color_camera(frame).resized(*frame.depth.shape[::-1])
    step = max(1, round(math.sqrt(frame.depth.size / _SAMPLED_PIXELS)))

    def cut(image: np.ndarray) -> np.ndarray:
        image = np.atleast_3d(image)[::-step, ::step]  # from the bottom, where the floor is
        rows, columns, channels = image.shape[0] // _PATCH_SIDE, image.shape[1] // _PATCH_SIDE, image.shape[2]
        grid = image[: rows * _PATCH_SIDE, : columns * _PATCH_SIDE]
        grid = grid.reshape(rows, _PATCH_SIDE, columns, _PATCH_SIDE, channels)
        return grid.swapaxes(1, 2).reshape(-1, _PATCH_SIDE**2, channels).astype(float)

    depths = cut(frame.depth)[..., 0]
    is_measured = (depths > 0).all(axis=1) & (cut(frame.confidence).mean(axis=(1, 2)) > INVENTED_CONFIDENCE)
    return cut(pixel_rays(camera))[is_measured], depths[is_measured]


def _fit_planes(rays: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """For ... x N x 3 rays, the ... x 3 vectors `plane` for which `plane @ point` is nearest to -1."""
    return np.linalg.solve(rays.mT @ rays, -rays.mT @ (1 / depths)[..., None])[..., 0]


def _refined(rays: np.ndarray, depths: np.ndarray, members: np.ndarray) -> Floor | None:
    points = rays * depths[..., None]
    for _ in range(_REFITS):
        if members.sum() < _LEAST_PATCHES:
            return None
        plane = _fit_planes(rays[members].reshape(-1, 3), depths[members].ravel())
        floor = Floor(plane, float(1 / np.linalg.norm(plane)))
        # Patches that run up a wall or a shoe fit worse than the rest, whatever the sensor's noise is.
        misfits = np.sqrt(((floor.heights(points) / depths) ** 2).mean(axis=1))
        members = misfits <= _MOST_MISFIT * np.median(misfits[members]) + np.finfo(np.float32).eps
    return floor


def _could_be_the_floor(floor: Floor, points: np.ndarray, pelvis: ArrayLike | None) -> bool:
    if pelvis is not None and not PELVIS_HEIGHTS_M[0] < floor.heights(pelvis) < PELVIS_HEIGHTS_M[1]:
        return False
    return floor.tilt_degrees < MAX_TILT_DEGREES and bool((floor.heights(points) < -_BELOW_M).mean() < _MOST_BELOW)
