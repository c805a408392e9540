"""How every per-pixel kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., object])

# Every fast-math licence except assuming that NaN and infinity never occur.
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}

# A bare Python float would make a kernel's arithmetic double precision. Kernels annotate either kind as `float`.
float32: Any = np.float32


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the GIL while running."""
    return cast(Function, numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """A piece of a kernel, compiled into each kernel that calls it."""
    return cast(Function, numba.njit(forceinline=True, fastmath=_FAST_MATH, error_model="numpy")(function))
