"""Everything that is remembered of one person, and the Body that comes of it."""

from collections import Counter

import numpy as np

from trackdepth.body.anatomy import Anatomy
from trackdepth.body.body import Body, JointState
from trackdepth.body.depths import MIN_DEPTH_M, Depths
from trackdepth.body.detector import MetricJoints
from trackdepth.body.kalman import VELOCITY
from trackdepth.body.sighting import SEEN_CONFIDENCE, Sighting, filled_from_parents, to_rays
from trackdepth.body.steadying import Steadier
from trackdepth.body.trail import Trail
from trackdepth.frames import DepthFrame
from trackdepth.geometry.camera import Camera
from trackdepth.motion.history import HISTORY_S

CARRIED_S = 0.1  # someone whom the detector misses is carried on for this long, and then held as lost
_STALE_DEPTH_S = 0.5
_LOOK_MEMORY = 10  # detections


class Person:
    def __init__(self, id: int, anatomy: Anatomy, first: Sighting, *, constrain_bones: bool) -> None:
        self.id, self.anatomy, self.latest, self.colors = id, anatomy, first, first.colors
        self._missed_since_s = np.inf
        self._trail = Trail(anatomy, first.timestamp, filled_from_parents(first.points, anatomy), first.confidences)
        is_metric = isinstance(first.found, MetricJoints)
        self._depths = None if is_metric else Depths(anatomy, self._trail, first, constrain_bones=constrain_bones)
        self._steadier = Steadier(anatomy)
        self._positions: np.ndarray | None = None
        self._name_votes = Counter([first.names])  # a detector may waver between calling a hand left and right

    @property
    def names(self) -> tuple[str, ...]:
        return self._name_votes.most_common(1)[0][0]

    def pixels_at(self, timestamp: float) -> np.ndarray:
        return self._trail.at(timestamp)[:, :2]

    def missed_for_s(self, timestamp: float) -> float:
        """Negative while the detector has the person. One that falls silent misses them when the motion runs out."""
        return timestamp - min(self._missed_since_s, self.latest.timestamp + HISTORY_S)

    def see(self, sighting: Sighting, frame: DepthFrame, camera: Camera) -> None:
        self.latest, self._missed_since_s = sighting, np.inf
        pixels_per_m = camera.fx / sighting.distance_m
        self._trail.correct(sighting.timestamp, sighting.points, sighting.confidences, frame.motion, pixels_per_m)
        self._name_votes[sighting.names] += 1
        learned = self.colors + (sighting.colors - self.colors) / _LOOK_MEMORY
        self.colors = np.where(np.isnan(learned), np.fmax(self.colors, sighting.colors), learned)

    def miss(self, timestamp: float) -> None:
        self._missed_since_s = min(self._missed_since_s, timestamp)

    def carry(self, frame: DepthFrame, camera: Camera) -> None:
        self._trail.carry(frame.timestamp, frame.motion, camera.fx / self.latest.distance_m)

    def body(self, frame: DepthFrame, camera: Camera) -> Body:
        """The person in `frame`, to which they have been carried."""
        seen, count = self.latest.confidences, len(self.names)
        if self._positions is not None and self.missed_for_s(frame.timestamp) > CARRIED_S:
            velocities, confidences, states = np.zeros((count, 3)), np.zeros(count), np.full(count, JointState.LOST)
        else:
            self._positions, velocities, is_measured = self._place(frame, camera)
            confidences = np.where(is_measured, seen, np.minimum(seen, SEEN_CONFIDENCE))
            states = np.where(is_measured, JointState.MEASURED.value, JointState.INFERRED.value)
        turns = self.latest.found.orientations_xyzw if isinstance(self.latest.found, MetricJoints) else None
        return Body(self.id, frame.timestamp, self.names, self._positions, velocities, confidences, states, turns)

    def _place(self, frame: DepthFrame, camera: Camera) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Positions, velocities, and which joints are measured."""
        points, rates = np.hsplit(self._trail.current(), [VELOCITY])
        rays, is_followed = to_rays(points[:, :2], camera), self._missed_since_s == np.inf
        is_measured = (self.latest.confidences > SEEN_CONFIDENCE) & is_followed
        if self._depths is None:
            z, z_rates = np.maximum(points[:, 2], MIN_DEPTH_M), rates[:, 2]
        else:
            if is_followed or self._positions is None:
                self._depths.take(frame, camera, self.latest)
            z, z_rates = self._depths.at(frame.timestamp, points, rays, camera)
            is_measured &= self._depths.is_measured & (frame.depth_age < _STALE_DEPTH_S)
        velocities = rays * z_rates[:, None]
        velocities[:, :2] += rates[:, :2] * z[:, None] / (camera.fx, camera.fy)
        return *self._steadier.step(frame.timestamp, rays * z[:, None], velocities), is_measured
