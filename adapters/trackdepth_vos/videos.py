"""Propagation through a whole video whose keyframes are known beforehand, so that the next one can help too."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from trackdepth_vos.painting import Opinions, paint
from trackdepth_vos.propagator import MaskPropagator
from trackdepth_vos.tracks import Track

MAX_LOOK_AHEAD_BYTES = 512 << 20  # of frames that wait for their next keyframe
MAX_LOOK_AHEAD_FRAMES = 240
_BYTES_KEPT_PER_BYTE = 1.4  # tracks hold on to smaller copies of a frame


@dataclass(frozen=True, eq=False)
class _Waiting:
    rgb: np.ndarray
    forward: dict[int, Track]
    age: int  # frames since the keyframe before


def propagate(
    frames: Iterable[tuple[np.ndarray, np.ndarray | None]],
    propagator: MaskPropagator | None = None,
    *,
    two_sided: bool = False,
    partial: bool | None = None,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each (rgb, mask or None), a copy of the frame, and its ids. The propagator is reset first.

    `two_sided` also carries each keyframe backward, and blends the two ways by their distance in time.
    """
    forward = propagator or MaskPropagator()
    forward.reset()
    backward, id_type = forward.sibling(), np.dtype(np.uint8)
    waiting: list[_Waiting] = []
    age = 0
    for given, mask in frames:
        frame = forward.check(given)
        ids = forward.watch(frame) if mask is None else forward.step(frame, mask, partial=partial)
        age, id_type = age + 1, np.promote_types(id_type, ids.dtype)
        if not two_sided:
            yield frame.rgb.copy(), ids
        elif mask is None:
            waiting.append(_Waiting(frame.rgb, forward.tracks, age))
            fitting_frames = MAX_LOOK_AHEAD_BYTES / _BYTES_KEPT_PER_BYTE / frame.rgb.nbytes
            if len(waiting) > min(MAX_LOOK_AHEAD_FRAMES, fitting_frames):
                yield _blended(waiting.pop(0), {}, 0, id_type)
        else:
            yield from _filled(waiting, frame.rgb, np.asarray(mask), backward, id_type)
            yield frame.rgb.copy(), ids
            waiting, age = [], 0
    yield from (_blended(frame, {}, 0, id_type) for frame in waiting)


def _filled(
    gap: list[_Waiting], rgb: np.ndarray, mask: np.ndarray, backward: MaskPropagator, id_type: np.dtype
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The frames before a keyframe."""
    backward.reset()
    backward.step(rgb, mask)
    returned = []
    for frame in reversed(gap):
        backward.step(frame.rgb)
        returned.append(backward.tracks)
    for frame, distance in zip(gap, range(len(gap), 0, -1), strict=True):
        yield _blended(frame, returned[distance - 1], frame.age / (frame.age + distance), id_type)


def _blended(
    frame: _Waiting, backward: dict[int, Track], share: float, id_type: np.dtype
) -> tuple[np.ndarray, np.ndarray]:
    """`share` is the weight of the backward side. An object that only one side knows is taken from that side."""
    objects: dict[int, Opinions] = {
        object_id: [(track, 1.0)] for object_id, track in (backward | frame.forward).items()
    }
    for object_id in backward.keys() & frame.forward.keys():
        objects[object_id] = [(frame.forward[object_id], 1 - share), (backward[object_id], share)]
    return frame.rgb.copy(), paint(objects, (frame.rgb.shape[1], frame.rgb.shape[0]), id_type)
