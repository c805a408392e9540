"""Sharing a kernel's rows between the caller's thread and one helper."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2


def usable_threads(threads: int | None) -> int:
    """One or two. `threads` is the most to use; None means one for each core."""
    return min(threads or 2, cv2.getNumberOfCPUs(), 2)


class Halves:
    """Calls `kernel(*arguments, first_row, end_row)` for the upper and the lower half.

    The halves are the same with one thread as with two, and so is the result. The helper sleeps between calls.
    """

    def __init__(self, threads: int | None = 1) -> None:
        self._helper = ThreadPoolExecutor(1, thread_name_prefix="trackdepth") if usable_threads(threads) > 1 else None

    def run(self, kernel: Callable[..., None], rows: int, *arguments: object) -> None:
        middle = rows // 2
        # Whoever runs the lower half takes it out of this list, so that a cancelled request holds no arrays.
        lower = [partial(kernel, *arguments, middle, rows)]
        request = self._helper.submit(lambda: lower.pop()()) if self._helper else None
        kernel(*arguments, 0, middle)
        # If a game has the other core, the helper has not begun, and waiting for it would be slower.
        if request is None or request.cancel():
            lower.pop()()
        else:
            request.result()
