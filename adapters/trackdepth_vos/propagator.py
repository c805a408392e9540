"""Carrying the masks of keyframes across the frames between."""

from __future__ import annotations

import copy
import math
import threading
from bisect import insort
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from trackdepth.errors import TrackdepthError
from trackdepth.inputs import checked_time
from trackdepth_vos.arrivals import Arrival, Frame
from trackdepth_vos.history import History
from trackdepth_vos.masks import checked_mask, id_type_for, object_ids, overlaid
from trackdepth_vos.painting import paint
from trackdepth_vos.pictures import Hop, Picture
from trackdepth_vos.tracks import Track, load_carrier

Tracks = dict[int, Track | None]  # None for an object that has been lost

DEFAULT_DETAIL = 144
MAX_EARLY_MASKS = 1024
DETAILS = range(48, 1025)
_FULL_DETAIL_OBJECTS = 4  # more objects share the pixels of this many,
_LEAST_SHARE = 0.4  # down to this share each
_COVERED_SHARE = 0.8
_CATCH_UP_HOPS = (32, 6)  # a late mask goes to the newest frame, then to those that came meanwhile
_LAST_HOPS = 2


class MaskPropagator:
    """Gives every frame a mask, from the masks of a few. It is causal, and the same input gives the same output.

    `model` is "refiner", "autodepthnet" (the paper's) or a model file. The refiner sees each object in a window of
    about `detail` x `detail` pixels. `push_mask` may be called from another thread than `step`.
    """

    def __init__(
        self,
        model: str | PathLike[str] = "refiner",
        *,
        detail: int = DEFAULT_DETAIL,
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        if detail not in DETAILS:
            raise TrackdepthError(f"detail is {detail!r}; give a whole number from {DETAILS[0]} to {DETAILS[-1]}.")
        self._carrier, self._pixels = load_carrier(model, device=device, threads=threads), detail**2
        self._lock = threading.RLock()
        self.reset()

    def reset(self) -> None:
        """Forget all frames and objects, to begin another video."""
        with self._lock:
            self._history: History | None = None
            self._tracks: Tracks = {}
            self._changed_at: dict[int, float] = {}  # when each object was last given or removed
            self._keyframe_at = -math.inf
            self._early: list[tuple[float, np.ndarray, bool | None]] = []  # masks whose frames are yet to come
            self._id_type: np.dtype | None = None

    def sibling(self) -> MaskPropagator:
        """A fresh propagator for another video, which shares this one's model."""
        sibling = copy.copy(self)
        sibling._lock = threading.RLock()
        sibling.reset()
        return sibling

    @property
    def confidence(self) -> dict[int, float]:
        """For each object, the J that its mask is expected to have: 1 on a keyframe, and 0 once it is lost."""
        with self._lock:
            return {object_id: track.confidence if track else 0.0 for object_id, track in self._tracks.items()}

    @property
    def tracks(self) -> dict[int, Track]:
        """The objects that are in view, with their soft masks."""
        with self._lock:
            return {object_id: track for object_id, track in self._tracks.items() if track}

    @property
    def timestamp(self) -> float | None:
        """That of the newest frame."""
        return self._history.newest.timestamp if self._history else None

    @property
    def follows_cut(self) -> bool:
        """Whether the newest frame begins another scene."""
        return bool(self._history and self._history.follows_cut)

    def step(
        self, rgb: Frame, mask: ArrayLike | None = None, *, timestamp: float | None = None, partial: bool | None = None
    ) -> np.ndarray:
        """The HxW ids of the next frame. With `mask` it is a keyframe. Frames with no time are numbered from 0.

        A `partial` mask adds or corrects its own objects, and the others go on; any other replaces them all.
        By default a mask is partial if it holds only objects that are not in view yet.
        """
        with self._lock:
            frame = self.check(rgb, timestamp)
            if mask is None and self._id_type is None and not self._early:
                raise TrackdepthError("There is no mask to carry yet; give one with the first frame: step(rgb, mask).")
            return self._move_on(frame, None if mask is None else checked_mask(mask, frame.size), partial)

    def watch(self, rgb: Frame, *, timestamp: float | None = None) -> np.ndarray:
        """`step` for a stream whose first mask is still on its way. Until then the result is all background."""
        with self._lock:
            return self._move_on(self.check(rgb, timestamp), None, None)

    def check(self, rgb: Frame, timestamp: float | None = None) -> Arrival:
        """A frame as `step` would take it, or the error that it would raise. Nothing changes."""
        return Arrival.of(rgb, timestamp, self._history.newest if self._history else None)

    def push_mask(self, mask: ArrayLike, timestamp: float, *, partial: bool | None = None) -> None:
        """Give the mask of an earlier frame, or of the next. It is brought up to date for the next `step`."""
        timestamp = checked_time(timestamp)
        with self._lock:
            history, ids = self._history, checked_mask(mask, self._history.size if self._history else None)
            present = object_ids(ids)
            if history is None or timestamp > history.newest.timestamp:
                if len(self._early) >= MAX_EARLY_MASKS:
                    raise TrackdepthError(
                        f"Got a mask for the time {timestamp:g}, and {MAX_EARLY_MASKS} are already waiting for frames"
                        " yet to come. Stamp masks on the frames' clock, and give each nearer to its frame."
                    )
                insort(self._early, (timestamp, ids, partial), key=lambda early: early[0])
                return
            if timestamp < self._keyframe_at:
                return
            stretch = history.since(timestamp)
            first, last = stretch.pictures[0], stretch.pictures[-1]
            if history.earliest - timestamp > (last.timestamp - first.timestamp) / len(stretch.pictures):
                raise TrackdepthError(
                    f"Got a mask for the time {timestamp:g}, but the frames kept begin at {history.earliest:g};"
                    " give it sooner, with the timestamp that its frame had."
                )
        tracks = self._started(first, ids, present)
        for most_hops in _CATCH_UP_HOPS:
            tracks, reached = self._carried(tracks, stretch.hops(most_hops)), stretch.motion.timestamp
            with self._lock:
                stretch = history.since(reached)
        with self._lock:
            if history is self._history and timestamp >= self._keyframe_at:
                tracks = self._carried(tracks, history.since(reached).hops(_LAST_HOPS))
                self._adopt(tracks, ids, timestamp, self._is_partial(present, partial))

    def remove(self, object_id: int) -> None:
        """Stop following an object, until a mask holds it again."""
        with self._lock:
            if object_id not in self._tracks or self.timestamp is None:
                raise TrackdepthError(f"There is no object {object_id!r} to remove; the ids are {list(self._tracks)}.")
            del self._tracks[object_id]
            self._changed_at[object_id] = math.nextafter(self.timestamp, math.inf)

    def current(self) -> np.ndarray:
        """The ids of the newest frame, with any mask that has been pushed since its `step`."""
        with self._lock:
            if self._history is None:
                raise TrackdepthError("There is no frame yet; call step(rgb, mask) first.")
            objects = {object_id: [(track, 1.0)] for object_id, track in self.tracks.items()}
            return paint(objects, self._history.size, self._id_type or np.uint8)

    def _move_on(self, frame: Arrival, ids: np.ndarray | None, partial: bool | None) -> np.ndarray:
        present = [] if ids is None else object_ids(ids)
        if self._history is None:
            self._history, hops = History(frame.rgb, frame.timestamp), []
        else:
            hops = [self._history.add(frame.rgb, frame.timestamp, frame.motion)]
        picture, is_partial = self._history.newest, ids is None or self._is_partial(present, partial)
        if is_partial:
            self._tracks = self._carried(self._tracks, hops)
        while self._early and self._early[0][0] <= picture.timestamp:
            timestamp, early, early_partial = self._early.pop(0)
            self.push_mask(early, max(timestamp, self._history.earliest), partial=early_partial)
        if ids is None:
            return self.current()
        if is_partial:
            self._drop_covered(ids)
        self._adopt(self._started(picture, ids, present), ids, picture.timestamp, is_partial)
        return overlaid(self.current(), ids) if is_partial else ids

    def _drop_covered(self, ids: np.ndarray) -> None:
        """An object that lies under those of a new mask has been given another id."""
        carried = self.current()
        for object_id in object_ids(carried):
            if (ids[carried == object_id] > 0).mean() > _COVERED_SHARE:
                del self._tracks[object_id]

    def _is_partial(self, present: list[int], partial: bool | None) -> bool:
        if partial is not None:
            return partial
        return bool(present and self.tracks) and not any(map(self._tracks.get, present))

    def _adopt(self, tracks: Tracks, ids: np.ndarray, timestamp: float, is_partial: bool) -> None:
        """Take the objects of a keyframe, except where something newer is known."""
        newer = {object_id: time for object_id, time in self._changed_at.items() if time > timestamp}
        if not is_partial:
            self._tracks = {object_id: track for object_id, track in self._tracks.items() if object_id in newer}
            self._changed_at, self._keyframe_at = dict(newer), timestamp
        for object_id in tracks.keys() - newer.keys():
            self._tracks[object_id], self._changed_at[object_id] = tracks[object_id], timestamp
        self._tracks = dict(sorted(self._tracks.items()))
        self._id_type = id_type_for(ids.dtype, max(self._tracks, default=0))

    def _started(self, picture: Picture, ids: np.ndarray, present: list[int]) -> Tracks:
        pixels = self._pixels_each(len(present))
        return {object_id: self._carrier.start(picture, ids == object_id, pixels) for object_id in present}

    def _carried(self, tracks: Tracks, hops: list[Hop]) -> Tracks:
        for hop in hops:
            pixels = self._pixels_each(sum(map(bool, tracks.values())))
            tracks = dict.fromkeys(tracks) if hop.crosses_cut else tracks
            tracks = {id_: track and self._carrier.advance(track, hop, pixels) for id_, track in tracks.items()}
        return tracks

    def _pixels_each(self, objects: int) -> float:
        return self._pixels * max(_FULL_DETAIL_OBJECTS / max(objects, _FULL_DETAIL_OBJECTS), _LEAST_SHARE)
