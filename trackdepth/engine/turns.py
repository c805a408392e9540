"""Sharing Python's interpreter between a game loop that never pauses and the live runner's threads.

A thread that has been in native code waits one switch interval, 5 ms by default, to get the interpreter back from one
that is busy in Python. A frame needs it back dozens of times, so the workers would finish about two frames a second.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

TURN_S = 20e-6

_lock = threading.Lock()
_holders = 0
_usual_s = _short_s = 0.0


@contextmanager
def short_turns() -> Iterator[None]:
    """The interval belongs to the process, so the last to leave puts it back, unless the program has set its own."""
    global _holders, _usual_s, _short_s
    with _lock:
        if _holders == 0:
            _usual_s = sys.getswitchinterval()
            sys.setswitchinterval(min(_usual_s, TURN_S))
            _short_s = sys.getswitchinterval()
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if _holders == 0 and sys.getswitchinterval() == _short_s:
                sys.setswitchinterval(_usual_s)
