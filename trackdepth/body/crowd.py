"""Who is who: matching each detection to the people already known, and letting go of those who have left."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from trackdepth.body.anatomy import Anatomy
from trackdepth.body.body import Body, JointState
from trackdepth.body.detector import MetricJoints
from trackdepth.body.lifting import color_camera
from trackdepth.body.person import Person
from trackdepth.body.sighting import Sighting
from trackdepth.frames import DepthFrame
from trackdepth.geometry.camera import Camera
from trackdepth.motion.history import HISTORY_S

CARRIED_S = 0.1  # someone whom the detector misses is carried on for this long,
LISTED_S = 0.2  # then held as lost until this,
_MOST_REMEMBERED = 32  # and then remembered, to get their id back
# Each of these differences costs 1, and a match must cost less than _MOST_COST.
_PLACE_M, _DISTANCE_M, _COLOR_LEVELS, _OTHER_SIDE = 0.5, 1.0, 30.0, 0.3
_MOST_COST = 2.0
_MOST_COST_OF_PLACE = 1.0  # someone who has been away may come back anywhere
_LOOK_MEMORY = 10  # detections


@dataclass(eq=False)
class _Known:
    person: Person
    colors: np.ndarray
    body: Body | None = None


class Crowd:
    def __init__(self, anatomy: Anatomy, *, constrain_bones: bool) -> None:
        self._anatomy, self._constrain_bones = anatomy, constrain_bones
        self._present: list[_Known] = []
        self._gone: deque[_Known] = deque(maxlen=_MOST_REMEMBERED)
        self._ids = count()
        self._detected_at_s = -np.inf

    def step(self, frame: DepthFrame, detections: Sequence[tuple[float, list[Sighting]]]) -> list[Body]:
        """Take the detections that have finished since the last frame, and give everybody in this one."""
        camera = color_camera(frame)
        for known in self._present:
            known.person.carry(frame, camera)
        for timestamp, sightings in detections:
            if self._detected_at_s <= timestamp <= frame.timestamp:
                self._detected_at_s = timestamp
                self._take(timestamp, sightings, frame, camera)
        for known in list(self._present):
            person = known.person
            missed_s = frame.timestamp - min(person.missed_since_s, person.latest.timestamp + HISTORY_S)
            if missed_s > LISTED_S:
                self._present.remove(known)
                self._gone.append(known)
            elif missed_s > CARRIED_S and known.body:
                known.body = _held(known.body, frame.timestamp)
            else:
                known.body = person.body(frame, camera)
        return sorted((known.body for known in self._present if known.body), key=lambda body: body.id)

    def _take(self, timestamp: float, sightings: list[Sighting], frame: DepthFrame, camera: Camera) -> None:
        matches = self._match(sightings, camera)
        for known in self._present:
            if known not in matches.values():
                known.person.missed_since_s = min(known.person.missed_since_s, frame.timestamp)
        for sighting in sightings:
            match = matches.get(sighting)
            if match and match in self._present:
                match.person.see(sighting, frame, camera)
                learned = match.colors + (sighting.colors - match.colors) / _LOOK_MEMORY
                match.colors = np.where(np.isnan(learned), np.fmax(match.colors, sighting.colors), learned)
            else:
                if match:
                    self._gone.remove(match)
                id = match.person.id if match else _own_id(sighting)
                person = Person(
                    next(self._ids) if id is None else id,
                    self._anatomy,
                    sighting,
                    constrain_bones=self._constrain_bones,
                )
                match = _Known(person, sighting.colors)
                self._present.append(match)
            match.person.carry(frame, camera)

    def _match(self, sightings: list[Sighting], camera: Camera) -> dict[Sighting, _Known]:
        """The cheapest pairs first."""
        pairs = [(sighting, known) for sighting in sightings for known in (*self._present, *self._gone)]
        costs = [self._cost(sighting, known, camera) for sighting, known in pairs]
        matches: dict[Sighting, _Known] = {}
        for index in np.argsort(costs, kind="stable"):
            sighting, known = pairs[index]
            if costs[index] < _MOST_COST and sighting not in matches and known not in matches.values():
                matches[sighting] = known
        return matches

    def _cost(self, sighting: Sighting, known: _Known, camera: Camera) -> float:
        person = known.person
        if (id := _own_id(sighting)) is not None:
            return 0.0 if id == person.id else np.inf
        offsets_px = np.linalg.norm(sighting.points[:, :2] - person.points_at(sighting.timestamp), axis=1)
        offset_m = _middle(offsets_px[~self._anatomy.is_finger]) * sighting.distance_m / camera.fx
        place = offset_m / _PLACE_M + abs(sighting.distance_m - person.latest.distance_m) / _DISTANCE_M
        look = _middle(np.abs(sighting.colors - known.colors).mean(axis=1)) / _COLOR_LEVELS
        side = _OTHER_SIDE * (getattr(sighting.found, "names", None) != getattr(person.latest.found, "names", None))
        if known in self._present:
            return place + min(look, 1.0) + side
        return _MOST_COST_OF_PLACE - 0.25 / (1 + place) + look + side


def _own_id(sighting: Sighting) -> int | None:
    return sighting.found.id if isinstance(sighting.found, MetricJoints) else None


def _middle(values: np.ndarray) -> float:
    """The median of those that are not NaN; 0 if none."""
    rising = np.sort(values[~np.isnan(values)])
    return float(rising[len(rising) // 2]) if len(rising) else 0.0


def _held(body: Body, timestamp: float) -> Body:
    count = len(body.names)
    return replace(
        body,
        timestamp=timestamp,
        positions=body.positions.copy(),
        velocities=np.zeros((count, 3)),
        confidences=np.zeros(count),
        states=np.full(count, JointState.LOST),
    )
