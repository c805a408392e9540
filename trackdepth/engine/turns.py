"""Sharing Python's interpreter between a game loop that never pauses and the live runner's threads.

A thread that has been in native code waits 5 ms to get the interpreter back from one that is busy in Python. One frame
needs it back dozens of times, so beside such a loop the workers would finish about two frames a second.
"""

import time

from trackdepth.engine.handover import Inbox, Outbox

_TURN_S = 0.008
_NAP_S = 0.001  # On Windows, only `sleep` can wait this briefly.
_BUSY_SHARE = 0.5


class Turns:
    """For the caller's thread."""

    def __init__(self, inbox: Inbox, outbox: Outbox, frame_s: float) -> None:
        """`frame_s` is what the model takes for a frame. Nobody waits for one that could not finish in a turn."""
        self._is_model_slow = frame_s > _TURN_S
        self._inbox, self._outbox = inbox, outbox
        self._since_s, self._cpu_s = time.perf_counter(), time.thread_time()

    def give_if_owed(self) -> None:
        """If this thread has been busy and the workers have finished nothing, sleep while they catch up, for a turn."""
        now_s = time.perf_counter()
        if self._is_model_slow or now_s - self._since_s < _TURN_S:
            return
        was_busy = time.thread_time() - self._cpu_s > _BUSY_SHARE * (now_s - self._since_s)
        if was_busy and now_s - self._outbox.put_at_s > _TURN_S:
            while self._inbox.has_work and time.perf_counter() < now_s + _TURN_S - _NAP_S:
                time.sleep(_NAP_S)
        self._since_s, self._cpu_s = time.perf_counter(), time.thread_time()
