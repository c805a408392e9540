"""Running the network on two threads only while the second core is free."""

import math
import time

import numpy as np

from trackdepth.models import Runner

_HELD_UP = 2.5  # times the quickest call
_CALLS_ALONE = 32


class YieldingRunner:
    """onnxruntime's threads wait for each other after every layer, so two are slower than one beside a game or a
    decoder. After a call that was held up, the next few run on one thread. The result is the same.
    """

    def __init__(self, shared: Runner, alone: Runner) -> None:
        self.device = shared.device
        self._shared, self._alone = shared, alone
        self._quickest_s, self._calls_alone = math.inf, 0

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        if self._calls_alone:
            self._calls_alone -= 1
            return self._alone(*inputs)
        started_s = time.perf_counter()
        outputs = self._shared(*inputs)
        seconds = time.perf_counter() - started_s
        self._quickest_s = min(self._quickest_s, seconds)
        self._calls_alone = _CALLS_ALONE * (seconds > _HELD_UP * self._quickest_s)
        return outputs
