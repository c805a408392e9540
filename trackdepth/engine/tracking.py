"""The live runner's detector thread, and how the prediction thread deals with it."""

import threading
from collections import deque

from trackdepth.body.body import Body
from trackdepth.body.tracker import Sightings, Tracker
from trackdepth.frames import DepthFrame


class Tracking:
    """The detector always starts on the newest frame, and every frame is tracked with what it has found so far."""

    def __init__(self, tracker: Tracker) -> None:
        self.detections = 0
        self._tracker = tracker
        self._changed = threading.Condition()
        self._frame: DepthFrame | None = None
        self._is_ended = False
        self._found: deque[Sightings] = deque()

    def bodies_in(self, frame: DepthFrame) -> list[Body]:
        """For the prediction thread."""
        found = [self._found.popleft() for _ in range(len(self._found))]
        with self._changed:
            self._frame = frame
            self._changed.notify()
        return self._tracker.follow(frame, found)

    def detect_until_ended(self) -> None:
        while frame := self._take():
            found = self._tracker.detect(frame)
            self._found.extend(found)
            self.detections += len(found)

    def end(self) -> None:
        with self._changed:
            self._is_ended = True
            self._changed.notify()

    def _take(self) -> DepthFrame | None:
        with self._changed:
            self._changed.wait_for(lambda: self._frame is not None or self._is_ended)
            frame, self._frame = self._frame, None
            return None if self._is_ended else frame
