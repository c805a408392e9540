"""Some sensors' whole frame jumps for an instant. Under a still camera, that is neither speed nor quite true."""

from typing import NamedTuple

import numpy as np

_STRIDE = 4  # cells
_MOST_DOUBT_M = 0.005  # too little to make a pixel wrong, should the jump be real


class Jump(NamedTuple):
    shift_m: float = 0.0  # of the whole frame, since the one before
    sudden_m: float = 0.0  # the part of that which does not go on from the last shift
    doubted_m: float = 0.0  # the part that is taken back


def find_jump(changes: np.ndarray, weights: np.ndarray, last: Jump) -> Jump:
    """From each cell's change of depth in metres, which counts where it has a weight."""
    readings = np.sort(changes[::_STRIDE, ::_STRIDE][weights[::_STRIDE, ::_STRIDE] > 0])
    shift = float(readings[len(readings) // 2]) if len(readings) else 0.0
    # A shift back from the last one is no speed either, but it is believed.
    unexplained = shift - _clamped(shift, abs(last.shift_m))
    return Jump(shift, shift - sorted((0.0, shift, last.shift_m))[1], _clamped(unexplained / 2, _MOST_DOUBT_M))


def _clamped(value: float, most: float) -> float:
    return min(max(value, -most), most)
