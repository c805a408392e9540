"""Running a slow segmenter on a few frames only, and carrying its masks across the rest."""

from __future__ import annotations

import warnings
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from trackdepth.errors import TrackdepthError, TrackdepthWarning
from trackdepth_vos.arrivals import Arrival, Frame
from trackdepth_vos.masks import checked_mask, overlaid
from trackdepth_vos.propagator import MaskPropagator
from trackdepth_vos.segmenters.adapting import Function, HasMemory, as_segmenter


@dataclass(frozen=True, eq=False)
class _Shown:
    frame: Arrival
    mask: np.ndarray


class Accelerated:
    """A segmenter that runs on every `every`-th frame, after a scene cut, and on any frame that comes with a mask.

    - `min_confidence` also runs it as soon as an object's confidence falls below that. `every` may then be None.
    - `background` runs it on another thread, as often as it can but no more than that, so that `step` never waits.
    - `hand_back` first tells it where propagation has taken the objects, as the paper does with RAVOS.
    """

    def __init__(
        self,
        segmenter: Any,
        every: int | None = 5,
        *,
        min_confidence: float = 0.0,
        background: bool = False,
        hand_back: bool = False,
        propagator: MaskPropagator | None = None,
    ) -> None:
        if not isinstance(min_confidence, int | float | np.floating) or not 0 <= min_confidence <= 1:
            raise TrackdepthError(f"min_confidence is {min_confidence!r}; give a number from 0 to 1.")
        if not (every is None and min_confidence) and (not isinstance(every, int | np.integer) or every < 1):
            raise TrackdepthError(f"every is {every!r}; give a whole number from 1 up, or None with min_confidence.")
        self._segmenter, self._given = as_segmenter(segmenter), segmenter
        self._takes_mask = not isinstance(self._segmenter, Function) or self._segmenter.takes_mask
        if hand_back and not self._takes_mask:
            raise TrackdepthError("hand_back needs a segmenter that takes a mask: segmenter(rgb, mask).")
        self._every, self._min_confidence, self._hand_back = every, min_confidence, hand_back
        self.propagator = propagator or MaskPropagator()
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="trackdepth-segmenter") if background else None
        self._job: Future[None] | None = None
        self._last: _Shown | None
        self._begin()

    @property
    def confidence(self) -> dict[int, float]:
        return self.propagator.confidence

    def step(self, rgb: Frame, mask: ArrayLike | None = None, *, timestamp: float | None = None) -> np.ndarray:
        """The HxW ids of the next frame. `mask` prompts the segmenter, and its objects come back as they are."""
        frame = self.propagator.check(rgb, timestamp)
        prompt = None if mask is None else checked_mask(mask, frame.size)
        result = self._step_live(frame, prompt) if self._worker else self._step_in_turn(frame, prompt)
        self.frames += 1
        self._waited += 1
        self._last = _Shown(frame, result.copy()) if self._hand_back and self._waited > 1 else None
        return result

    def reset(self) -> None:
        """Begin another video. A segmenter with a `reset` method is reset too."""
        self._finish_job()
        self.propagator.reset()
        getattr(self._segmenter, "reset", getattr(self._given, "reset", lambda: None))()
        self._begin()

    def close(self) -> None:
        """Wait for the background thread to end, and raise any error that it had."""
        worker, self._worker = self._worker, None
        if worker:
            worker.shutdown()
        self._finish_job()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _begin(self) -> None:
        self.frames = self.segmented_frames = 0
        self._waited = 0  # frames since the segmenter last began
        self._is_urgent = True
        self._last = None
        self._prompts: list[tuple[Arrival, np.ndarray]] = []  # that the background thread has yet to see

    def _is_due(self) -> bool:
        return self._is_urgent or (self._every is not None and self._waited >= self._every)

    def _note_doubts(self) -> None:
        confidence = min(self.confidence.values(), default=0.0 if self._every is None else 1.0)
        self._is_urgent |= self.propagator.follows_cut or confidence < self._min_confidence

    def _step_in_turn(self, frame: Arrival, prompt: np.ndarray | None) -> np.ndarray:
        needs_carried = self._hand_back and self.frames and not isinstance(self._segmenter, HasMemory)
        if prompt is not None or (self._is_due() and not needs_carried):
            ids = self._segment(frame, prompt, self._last, None)
            result = self.propagator.step(frame, ids, partial=False if prompt is None else None)
        else:
            result = self.propagator.watch(frame)
            self._note_doubts()
            if not self._is_due():
                return result
            result = self._segment(frame, None, self._last, result)
            self.propagator.push_mask(result, frame.timestamp, partial=False)
        self._waited, self._is_urgent = 0, False
        return result

    def _step_live(self, frame: Arrival, prompt: np.ndarray | None) -> np.ndarray:
        assert self._worker is not None
        if self._job and self._job.done():
            self._finish_job()
        result = self.propagator.watch(frame) if prompt is None else self.propagator.step(frame, prompt)
        self._note_doubts()
        if prompt is not None:
            self._waited, self._is_urgent = 0, False
            self._prompts += [(frame, prompt)] if self._takes_mask else []
        if self._job is None and self._prompts:
            self._job = self._worker.submit(self._segment_late, *self._prompts.pop(0), None, None)
        elif self._job is None and self._is_due():
            carried = result.copy() if self.frames else None
            self._job = self._worker.submit(self._segment_late, frame, None, self._last, carried)
            self._waited, self._is_urgent = 0, False
        return result

    def _finish_job(self) -> None:
        job, self._job = self._job, None
        if job:
            job.result()

    def _segment_late(
        self, frame: Arrival, prompt: np.ndarray | None, last: _Shown | None, carried: np.ndarray | None
    ) -> None:
        ids = self._segment(frame, prompt, last, carried)
        try:
            if prompt is None:  # the propagator has had a prompt already
                self.propagator.push_mask(ids, frame.timestamp, partial=False)
        except TrackdepthError as error:
            warnings.warn(f"A mask of the segmenter was dropped. {error}", TrackdepthWarning, stacklevel=1)

    def _segment(
        self, frame: Arrival, prompt: np.ndarray | None, last: _Shown | None, carried: np.ndarray | None
    ) -> np.ndarray:
        """The segmenter gets copies, since the propagator keeps these arrays."""
        if prompt is not None and not self._takes_mask:
            return prompt
        hint = prompt
        if self._hand_back and prompt is None:
            if not isinstance(self._segmenter, HasMemory):
                hint = carried
            elif last and last.mask.any():
                self._segmenter.remember(last.frame.rgb.copy(), last.mask)
        found = self._segmenter(frame.rgb.copy(), None if hint is None else hint.copy())
        self.segmented_frames += 1
        if found is None and prompt is not None:
            return prompt
        ids = checked_mask(found, frame.size, "from the segmenter a mask")
        return ids if prompt is None else overlaid(ids, prompt)
