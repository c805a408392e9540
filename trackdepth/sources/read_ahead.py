"""Decoding, or other work on each item, on worker threads, a bounded distance ahead of the reader."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from trackdepth.errors import TrackdepthError

Item = TypeVar("Item")
Result = TypeVar("Result")

CODING_THREADS = min(4, os.cpu_count() or 1)
_ITEMS_AHEAD = 6


def read_ahead(decode: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map(decode, items)`, in order. An error is raised only once everything before it has been yielded."""
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(CODING_THREADS, thread_name_prefix="trackdepth-decode")
    items = iter(items)
    try:
        while True:
            try:
                pending.append(pool.submit(decode, next(items)))
            except StopIteration:
                break
            except TrackdepthError as error:
                pending.append(Future())
                pending[-1].set_exception(error)
                break
            if len(pending) > _ITEMS_AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
