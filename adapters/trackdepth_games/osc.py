"""OSC over UDP, for a fixed set of messages. They are laid out once, and each pose only fills in their numbers."""

import math
import socket
import struct
import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from numbers import Real
from typing import NamedTuple, Self

import numpy as np

from trackdepth import AvatarPose, TrackdepthError, TrackdepthWarning
from trackdepth_games.address import resolve_address
from trackdepth_games.checks import check_pose

MAX_DATAGRAM_BYTES = 1400  # An Ethernet frame holds 1472 over IPv4; this leaves room for IPv6 or a tunnel.
_WORD_BYTES = 4
_BUNDLE_START = b"#bundle\0" + struct.pack(">Q", 1)  # a time tag of 1 means "at once"
_ROUNDING = 1e-6  # of a period


class Message(NamedTuple):
    address: str
    number_types: str  # an "f" or an "i" for each number
    label: str | None = None  # a string that comes before the numbers


class Bundles:
    """`messages`, in order, in as few bundles as fit in datagrams."""

    def __init__(self, messages: Sequence[Message]) -> None:
        self._bytes = bytearray()
        starts: list[int] = []  # of bundles, in bytes
        places: list[int] = []  # of numbers, in words
        for address, number_types, label in messages:
            texts = [address, f",{number_types}"] if label is None else [address, f",s{number_types}", label]
            body = b"".join(map(_padded, texts)) + bytes(_WORD_BYTES * len(number_types))
            if not starts or len(self._bytes) - starts[-1] + _WORD_BYTES + len(body) > MAX_DATAGRAM_BYTES:
                starts.append(len(self._bytes))
                self._bytes += _BUNDLE_START
            self._bytes += struct.pack(">i", len(body)) + body
            words = len(self._bytes) // _WORD_BYTES
            places += range(words - len(number_types), words)
        is_float = np.array([kind == "f" for message in messages for kind in message.number_types])
        self._float_places, self._int_places = np.array(places)[is_float], np.array(places)[~is_float]
        self._as_floats, self._as_ints = np.frombuffer(self._bytes, ">f4"), np.frombuffer(self._bytes, ">i4")
        self._datagrams = [memoryview(self._bytes)[start:end] for start, end in pairwise([*starts, None])]

    def fill(self, floats: np.ndarray, ints: Sequence[int] = ()) -> list[memoryview]:
        """The datagrams, which the next call overwrites."""
        self._as_floats[self._float_places] = floats
        self._as_ints[self._int_places] = ints
        return self._datagrams


class OscSender(ABC):
    """Sends poses and never waits: what the system will not take at once is dropped, and counted in `dropped`."""

    def __init__(self, address: str, usual_port: int, max_rate: float | None) -> None:
        if max_rate is not None and not (isinstance(max_rate, Real) and max_rate > 0):
            raise TrackdepthError(f"Got a rate of {max_rate!r} poses a second; give a number above 0, or none.")
        self._period_s, self._due_s = 1 / max_rate if max_rate else 0.0, -math.inf
        self._address, self._has_warned = address, False
        family, self._destination = resolve_address(address, usual_port)
        try:
            self._socket = socket.socket(family, socket.SOCK_DGRAM)
        except OSError as error:
            raise TrackdepthError(f"Cannot send to {address}: {error.strerror}. Try an IPv4 address.") from error
        self._socket.setblocking(False)
        self.dropped = 0

    def send(self, pose: AvatarPose | None) -> None:
        """None, which an Avatar gives until it has seen somebody, sends nothing."""
        check_pose(pose)
        if self._socket.fileno() < 0:
            raise TrackdepthError(f"The sender to {self._address} is closed; make a new one.")
        if pose is None or not self._is_due(pose):
            return
        for datagram in self._datagrams(pose):
            try:
                self._socket.sendto(datagram, self._destination)
            except OSError as error:
                self.dropped += 1
                if not self._has_warned and not isinstance(error, BlockingIOError):
                    self._has_warned = True
                    message = f"Cannot send to {self._address}: {error.strerror}. Tracking goes on, and keeps trying."
                    warnings.warn(message, TrackdepthWarning, stacklevel=2)

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    @abstractmethod
    def _datagrams(self, pose: AvatarPose) -> list[memoryview]: ...

    def _is_due(self, pose: AvatarPose) -> bool:
        late_s = pose.timestamp - self._due_s
        if -self._period_s * (1 + _ROUNDING) <= late_s < -self._period_s * _ROUNDING:
            return False
        # Keep to the beat, unless time has jumped.
        self._due_s = (self._due_s if abs(late_s) < self._period_s else pose.timestamp) + self._period_s
        return True


def _padded(text: str) -> bytes:
    return text.encode() + bytes(_WORD_BYTES - len(text) % _WORD_BYTES)
