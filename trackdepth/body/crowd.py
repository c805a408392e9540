"""The people in view, and those who have left and may return."""

from collections import deque
from collections.abc import Sequence
from itertools import count

import numpy as np

from trackdepth.body.anatomy import Anatomy
from trackdepth.body.body import Body
from trackdepth.body.lifting import color_camera
from trackdepth.body.matching import match_followed, match_returning, own_id
from trackdepth.body.person import Person
from trackdepth.body.sighting import Sighting
from trackdepth.frames import DepthFrame
from trackdepth.geometry.camera import Camera

LISTED_S = 0.2  # for how long someone whom the detector misses is still given
_MOST_REMEMBERED = 32


class Crowd:
    def __init__(self, anatomy: Anatomy, max_bodies: int | None, *, constrain_bones: bool) -> None:
        self._anatomy, self._max_bodies, self._constrain_bones = anatomy, max_bodies, constrain_bones
        self._present: list[Person] = []
        self._gone: deque[Person] = deque(maxlen=_MOST_REMEMBERED)
        self._ids = count()
        self._detected_at_s = -np.inf

    def step(self, frame: DepthFrame, detections: Sequence[tuple[float, list[Sighting]]]) -> list[Body]:
        """Take the detections that have finished since the last frame, and give everybody in this one."""
        camera = color_camera(frame)
        for person in self._present:
            person.carry(frame, camera)
        for timestamp, sightings in detections:
            if self._detected_at_s <= timestamp <= frame.timestamp:
                self._detected_at_s = timestamp
                self._take(sightings, frame, camera)
        by_absence = sorted(self._present, key=lambda person: person.missed_for_s(frame.timestamp))
        self._present = [one for one in by_absence if one.missed_for_s(frame.timestamp) <= LISTED_S][: self._max_bodies]
        self._gone.extend(by_absence[len(self._present) :])
        return [person.body(frame, camera) for person in sorted(self._present, key=lambda person: person.id)]

    def _take(self, sightings: list[Sighting], frame: DepthFrame, camera: Camera) -> None:
        followed = match_followed(sightings, self._present, camera)
        for sighting, person in followed.items():
            person.see(sighting, frame, camera)
        missed = [person for person in self._present if person not in followed.values()]
        for person in missed:
            person.miss(frame.timestamp)
        newcomers = [sighting for sighting in sightings if sighting not in followed]
        returning = match_returning(newcomers, (*missed, *self._gone), camera)
        for sighting in newcomers:
            if former := returning.get(sighting):
                (self._present if former in missed else self._gone).remove(former)
            id = former.id if former else own_id(sighting)
            id = next(self._ids) if id is None else id
            self._present.append(Person(id, self._anatomy, sighting, constrain_bones=self._constrain_bones))
        for person in self._present:
            person.carry(frame, camera)
