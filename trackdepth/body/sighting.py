"""One person in one detection, in the one form that the rest of the tracker takes."""

from dataclasses import dataclass, replace

import numpy as np

from trackdepth.body.anatomy import Anatomy
from trackdepth.body.detector import Landmarks, MetricJoints
from trackdepth.body.lifting import color_camera, lift_points
from trackdepth.errors import TrackdepthError
from trackdepth.frames import DepthFrame
from trackdepth.geometry.camera import Camera

SEEN_CONFIDENCE = 0.5
_UNSEEN_CONFIDENCE = 0.3
_SHAPE_SHARE = 2 / 3  # of an unseen arm's bones; the rest is as the picture has them
_LEAST_WEIGHT = 1e-3
_DISTANCES_M = (0.1, 20.0)
_FARTHEST_OUTSIDE = 10  # picture sizes; a landmark beyond is nonsense
_SIZE_ERROR_SHARE = 0.3  # of a distance that is told by apparent size
_THINNEST_M = 0.005
_NEARER_SHARE = 0.4  # below a half, because a landmark that misses lands on the background


@dataclass(frozen=True, eq=False)
class Sighting:
    timestamp: float
    points: np.ndarray  # Nx3: colour pixels and the detector's z; NaN for a joint that was not found
    shape_m: np.ndarray  # Nx3, finite
    confidences: np.ndarray  # 0 for a joint that was not found
    distance_m: float  # roughly, to the middle of the person
    colors: np.ndarray  # Nx3, halfway along each bone; NaN where that is not in view
    names: tuple[str, ...]
    found: Landmarks | MetricJoints


def sight(found: Landmarks | MetricJoints, timestamp: float, frame: DepthFrame, anatomy: Anatomy) -> Sighting | None:
    """None if no joint was found."""
    camera, count = color_camera(frame), len(anatomy.names)
    confidences = np.clip(np.nan_to_num(_checked(found.confidences, "confidences", (count,))), 0, 1)
    if isinstance(found, MetricJoints):
        shape_m = _checked(found.positions, "positions", (count, 3))
        pixels, names = to_pixels(shape_m, camera), anatomy.names
    else:
        shape_m = _checked(found.shape_m, "shape_m", (count, 3))
        pixels, names = _checked(found.pixels_xy, "pixels_xy", (count, 2)), found.names or anatomy.names
    is_found = (np.abs(pixels) < _FARTHEST_OUTSIDE * max(camera.size)).all(axis=1)
    if not is_found.any():
        return None
    pixels[~is_found], confidences[~is_found], shape_m = np.nan, 0, filled_from_parents(shape_m, anatomy)
    if isinstance(found, MetricJoints):
        distance_m = float(np.clip(np.median(shape_m[:, 2]), *_DISTANCES_M))
    else:
        pixels_now = frame.motion.carry_points(pixels[is_found], timestamp)
        distance_m = _distance(pixels_now, shape_m[is_found], anatomy.insets_m[is_found], frame, camera)
        pixels += _unseen_arm_shifts(pixels, shape_m, confidences, distance_m, camera, anatomy)
        confidences *= np.where(_is_inside(pixels, camera), 1, SEEN_CONFIDENCE / 2)
    points = np.column_stack([pixels, np.where(is_found, shape_m[:, 2], np.nan)])
    colors = _bone_colors(pixels, confidences, frame.color, camera, anatomy)
    return Sighting(timestamp, points, shape_m, confidences, distance_m, colors, names, found)


def filled_from_parents(points: np.ndarray, anatomy: Anatomy) -> np.ndarray:
    """With each missing joint at its parent, and a missing root amid the rest."""
    missing = ~np.isfinite(points).all(axis=1)
    filled = points.copy()
    for joint in np.flatnonzero(missing):
        filled[joint] = (
            filled[anatomy.parents[joint]] if joint else 0 if missing.all() else points[~missing].mean(axis=0)
        )
    return filled


def to_pixels(positions: np.ndarray, camera: Camera) -> np.ndarray:
    """As `camera.project`, but a joint outside the lens's field is taken through a pinhole."""
    pixels = camera.project(positions)
    if camera.distortion and (outside := np.isnan(pixels[:, 0])).any():
        pixels[outside] = replace(camera, distortion=()).project(positions[outside])
    return pixels


def to_rays(pixels: np.ndarray, camera: Camera) -> np.ndarray:
    """The inverse of `to_pixels`, at a depth of 1."""
    rays = camera.unproject(pixels)
    if camera.distortion and (outside := np.isnan(rays[:, 0])).any():
        rays[outside] = replace(camera, distortion=()).unproject(pixels[outside])
    return rays


def _checked(values: np.ndarray, name: str, shape: tuple[int, ...]) -> np.ndarray:
    if np.shape(values) != shape:
        raise TrackdepthError(f"The detector gave {name} of shape {np.shape(values)}; its skeleton needs {shape}.")
    return np.array(values, float)


def _is_inside(points: np.ndarray, camera: Camera) -> np.ndarray:
    x, y = points[:, :2].T
    return (x >= 0) & (x < camera.width) & (y >= 0) & (y < camera.height)


def _unseen_arm_shifts(
    pixels: np.ndarray,
    shape_m: np.ndarray,
    confidences: np.ndarray,
    distance_m: float,
    camera: Camera,
    anatomy: Anatomy,
) -> np.ndarray:
    """How many pixels to move the arms that the detector cannot see, and their hands, toward its own 3D shape.

    In the picture it draws such an arm at any length, and with no perspective. Unseen legs are better left as drawn.
    """
    is_in_shape = anatomy.bones(shape_m).any(axis=1)
    doubts = np.interp(confidences, (_UNSEEN_CONFIDENCE, SEEN_CONFIDENCE), (1, 0)) * (anatomy.is_arm & is_in_shape)
    if not doubts.any():
        return np.zeros_like(pixels)
    middle_m = np.average(shape_m[:, 2], weights=confidences + _LEAST_WEIGHT)
    z = np.maximum(distance_m + shape_m[:, 2:] - middle_m, _DISTANCES_M[0])
    misfits_m = np.nan_to_num(anatomy.bones(shape_m - to_rays(pixels, camera) * z))[:, :2]
    shifts_m = np.zeros_like(pixels)
    for joint in np.flatnonzero(doubts):
        shifts_m[joint] = doubts[joint] * (shifts_m[anatomy.parents[joint]] + _SHAPE_SHARE * misfits_m[joint])
    return (shifts_m * (camera.fx, camera.fy) / z)[anatomy.carriers]


def _bone_colors(
    pixels: np.ndarray, confidences: np.ndarray, rgb: np.ndarray, camera: Camera, anatomy: Anatomy
) -> np.ndarray:
    middles = pixels - anatomy.bones(pixels) / 2
    is_shown = _is_inside(middles, camera) & (confidences > SEEN_CONFIDENCE) & ~anatomy.is_finger
    x, y = middles[is_shown].astype(int).T
    colors = np.full((len(pixels), 3), np.nan)
    colors[is_shown] = rgb[y, x]
    return colors


def _distance(
    pixels: np.ndarray, shape_m: np.ndarray, insets_m: np.ndarray, frame: DepthFrame, camera: Camera
) -> float:
    """By the depth under the landmarks, or with none, by the apparent size."""
    by_size_m = camera.fx * np.sqrt(shape_m[:, :2].var(axis=0).sum() / max(pixels.var(axis=0).sum(), 1.0))
    depths_m = lift_points(pixels, frame)[:, 2] + insets_m
    if not (has_depth := np.isfinite(depths_m)).any():
        return float(np.clip(by_size_m, *_DISTANCES_M))
    # Thick parts count most, since they are seldom missed; and so does depth that suits a person of this apparent size.
    misfits = np.log(depths_m / max(by_size_m, _DISTANCES_M[0])) / _SIZE_ERROR_SHARE
    weights = (insets_m + _THINNEST_M) / (1 + misfits**2)
    by_depth_m = np.quantile(depths_m[has_depth], _NEARER_SHARE, weights=weights[has_depth], method="inverted_cdf")
    return float(np.clip(by_depth_m, *_DISTANCES_M))
