"""The recent frames of a stream, kept for masks that arrive late."""

from __future__ import annotations

from bisect import bisect_left
from collections import deque
from functools import reduce
from itertools import pairwise

import numpy as np

from trackdepth_vos.pictures import Picture

MAX_FRAMES = 960  # 4 s at 240 fps
_WHOLE_FRAMES, _WHOLE_BYTES = 8, 64 << 20  # the newest frames are kept as they came,
_MEDIUM_FRAMES, _MEDIUM_PIXELS = 150, 480 * 272  # those up to this age no larger than this,
_SMALL_PIXELS = 240 * 136  # and the rest no larger than this


class History:
    def __init__(self, first: Picture) -> None:
        whole = max(min(_WHOLE_FRAMES, _WHOLE_BYTES // sum(level.image.nbytes for level in first.levels)), 2)
        self._reductions = (whole, _MEDIUM_PIXELS), (_MEDIUM_FRAMES, _SMALL_PIXELS)
        self._pictures = deque([first], MAX_FRAMES)

    @property
    def newest(self) -> Picture:
        return self._pictures[-1]

    @property
    def earliest(self) -> float:
        return self._pictures[0].timestamp

    def add(self, picture: Picture) -> None:
        self._pictures.append(picture)
        for age, pixels in self._reductions:
            if len(self._pictures) > age:
                self._pictures[-age - 1] = self._pictures[-age - 1].reduced(pixels)

    def since(self, timestamp: float) -> list[Picture]:
        """The picture nearest in time, and all that came after it."""
        pictures = list(self._pictures)
        index = min(bisect_left(pictures, timestamp, key=lambda picture: picture.timestamp), len(pictures) - 1)
        if index and timestamp - pictures[index - 1].timestamp < pictures[index].timestamp - timestamp:
            index -= 1
        return pictures[index:]


def thinned(pictures: list[Picture], most_hops: int) -> list[Picture]:
    """The first and last pictures and some between, each with flow that leads to the one kept before it."""
    kept = np.linspace(0, len(pictures) - 1, min(len(pictures), most_hops + 1)).round().astype(int)
    hops = (reduce(Picture.following, pictures[end:start:-1]) for start, end in pairwise(kept))
    return [pictures[0], *hops]
