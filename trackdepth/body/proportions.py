"""A player's own bone lengths: learned from the first moments in which each bone is seen, and constant after that."""

import math

import numpy as np

from trackdepth.body import quaternions as q
from trackdepth.body.humanoid import BONES, PARENTS, TYPICAL_OFFSETS, Fit
from trackdepth.body.humanoid_points import POINTS
from trackdepth.kernels import kernel

LEARNING_S = 2.0
_SAMPLES = 31
_SIZE_LIMITS = (0.3, 2.0)  # times the typical length, from a small child to a tracker's oddities
_SLOPE_LIMIT_RADIANS = math.radians(25)  # from the typical slope; more is a bowed head or a raised heel

_POINT_ROWS = np.array([POINTS.index(bone.point) for bone in BONES])
_FITS = np.array([list(Fit).index(bone.fit) for bone in BONES])
_SLOPE, _PLACE = map(list(Fit).index, (Fit.SLOPE, Fit.PLACE))


class Proportions:
    """`offsets` is the median of each bone's samples. It is replaced and never changed, so that poses can share it."""

    def __init__(self) -> None:
        self.offsets = _read_only(TYPICAL_OFFSETS.copy())
        self._samples = np.full((len(BONES), _SAMPLES, 3), np.nan)
        self._counts = np.zeros(len(BONES), int)
        self._sampled_at_s = -math.inf

    def learn(self, points: np.ndarray, world_rotations_xyzw: np.ndarray, timestamp: float) -> bool:
        """Whether `offsets` has changed."""
        if abs(timestamp - self._sampled_at_s) < LEARNING_S / _SAMPLES:
            return False
        self._sampled_at_s = timestamp
        seen = _offsets_seen(points[_POINT_ROWS], world_rotations_xyzw, PARENTS, _FITS, TYPICAL_OFFSETS)
        (bones,) = np.nonzero(np.isfinite(seen[:, 0]) & (self._counts < _SAMPLES))
        if not len(bones):
            return False
        self._samples[bones, self._counts[bones]] = seen[bones]
        self._counts[bones] += 1
        offsets = self.offsets.copy()
        offsets[bones] = np.sort(self._samples[bones], axis=1)[np.arange(len(bones)), self._counts[bones] // 2]
        self.offsets = _read_only(offsets)
        return True


@kernel
def _offsets_seen(
    points: np.ndarray, world: np.ndarray, parents: np.ndarray, fits: np.ndarray, typicals: np.ndarray
) -> np.ndarray:
    """Each bone's offset as this one pose shows it; NaN where it is unseen or of an impossible size."""
    seen = np.full(typicals.shape, np.nan)
    is_upright = q.rotate(q.quaternion_at(world, 0), (0.0, 1.0, 0.0))[1] > math.cos(_SLOPE_LIMIT_RADIANS)
    for bone in range(1, len(parents)):
        line = q.add_scaled(q.vector_at(points, bone), -1.0, q.vector_at(points, parents[bone]))
        above, typical, length = q.quaternion_at(world, parents[bone]), q.vector_at(typicals, bone), q.length(line)
        if not _SIZE_LIMITS[0] < length / q.length(typical) < _SIZE_LIMITS[1]:
            continue
        if fits[bone] == _PLACE:
            q.store(seen, bone, q.rotate(q.inverse(above), line))
        elif fits[bone] == _SLOPE and is_upright:
            x, _, z = q.rotate(above, (0.0, 0.0, 1.0))
            slope = math.atan2(line[1] * math.hypot(x, z), line[0] * x + line[2] * z)
            usual = math.atan2(typical[1], typical[2])
            slope = min(max(slope, usual - _SLOPE_LIMIT_RADIANS), usual + _SLOPE_LIMIT_RADIANS)
            q.store(seen, bone, (0.0, length * math.sin(slope), length * math.cos(slope)))
        else:
            q.store(seen, bone, q.add_scaled((0.0, 0.0, 0.0), length, q.unit(typical)))
    return seen


def _read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
