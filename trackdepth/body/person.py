"""Everything that is remembered of one person, and the Body that comes of it."""

from collections import Counter

import numpy as np

from trackdepth.body.anatomy import Anatomy
from trackdepth.body.body import Body, JointState
from trackdepth.body.depths import MIN_DEPTH_M, Depths
from trackdepth.body.detector import MetricJoints
from trackdepth.body.sighting import SEEN_CONFIDENCE, Sighting, filled_from_parents, to_rays
from trackdepth.body.steadying import Steadier
from trackdepth.body.trail import Trail
from trackdepth.frames import DepthFrame
from trackdepth.geometry.camera import Camera

_STALE_DEPTH_S = 0.5
_INFERRED_CONFIDENCE = 0.5  # the most that a joint with no depth of its own is given
_STATES = np.array([JointState.INFERRED, JointState.MEASURED])


class Person:
    def __init__(self, id: int, anatomy: Anatomy, first: Sighting, *, constrain_bones: bool) -> None:
        self.id, self.latest = id, first
        self.missed_since_s = np.inf
        self._anatomy = anatomy
        self._trail = Trail(anatomy, first.timestamp, filled_from_parents(first.points, anatomy), first.confidences)
        is_metric = isinstance(first.found, MetricJoints)
        self._depths = None if is_metric else Depths(anatomy, self._trail, first, constrain_bones=constrain_bones)
        self._steadier = Steadier(anatomy)
        self._name_votes: Counter[tuple[str, ...]] = Counter()
        self._vote(first)

    def points_at(self, timestamp: float) -> np.ndarray:
        """Nx2 colour pixels at a recent time."""
        return self._trail.at(timestamp)[:, :2]

    def see(self, sighting: Sighting, frame: DepthFrame, camera: Camera) -> None:
        self.latest, self.missed_since_s = sighting, np.inf
        pixels_per_m = camera.fx / sighting.distance_m
        self._trail.correct(sighting.timestamp, sighting.points, sighting.confidences, frame.motion, pixels_per_m)
        self._vote(sighting)

    def carry(self, frame: DepthFrame, camera: Camera) -> None:
        self._trail.carry(frame.timestamp, frame.motion, camera.fx / self.latest.distance_m)

    def body(self, frame: DepthFrame, camera: Camera) -> Body:
        """The person in `frame`, to which they have been carried."""
        latest, current = self.latest, self._trail.current()
        rays = to_rays(current[:, :2], camera)
        is_measured = (latest.confidences > SEEN_CONFIDENCE) & (self.missed_since_s == np.inf)
        if self._depths is None:
            z, z_speeds = np.maximum(current[:, 2], MIN_DEPTH_M), current[:, 5]
        else:
            if self.missed_since_s == np.inf:
                self._depths.take(frame, camera, latest)
            z, z_speeds = self._depths.at(frame.timestamp, current, rays, camera)
            is_measured &= self._depths.is_measured & (frame.depth_age < _STALE_DEPTH_S)
        positions, velocities = self._steadier.step(
            frame.timestamp, rays, z, current[:, 3:5] / (camera.fx, camera.fy), z_speeds
        )
        confidences = np.where(is_measured, latest.confidences, np.minimum(latest.confidences, _INFERRED_CONFIDENCE))
        orientations = latest.found.orientations_xyzw if isinstance(latest.found, MetricJoints) else None
        return Body(
            self.id,
            frame.timestamp,
            self._name_votes.most_common(1)[0][0],
            positions,
            velocities,
            confidences,
            _STATES[is_measured.view(np.uint8)],
            None if orientations is None else np.array(orientations),
        )

    def _vote(self, sighting: Sighting) -> None:
        """A detector may waver between calling a hand left and right."""
        names = None if isinstance(sighting.found, MetricJoints) else sighting.found.names
        self._name_votes[names or self._anatomy.names] += 1
