"""The process's one OpenGL context, and the thread that it lives on.

A context belongs to one thread at a time. Giving it a thread of its own lets any thread draw, and leaves alone any
context that the caller's program has.
"""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

import moderngl

from trackdepth.errors import TrackdepthError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

OPENGL_VERSION = 330
_GRAPHICS_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="trackdepth-opengl")


def on_graphics_thread(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def call_and_wait(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return _GRAPHICS_THREAD.submit(function, *args, **kwargs).result()

    return call_and_wait


def create_context() -> moderngl.Context:
    # EGL needs no display. Windows and macOS have their own ways to a hidden context.
    options: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
    try:
        context = moderngl.create_context(require=OPENGL_VERSION, standalone=True, **options)
    except Exception as error:  # glcontext raises plain Exception
        remedy = (
            "install Mesa, which needs no GPU: apt install libegl1 libgl1 libgl1-mesa-dri, or your system's equivalent"
            if sys.platform == "linux"
            else "install your graphics card's driver or, on Windows with no GPU, Mesa's opengl32.dll"
        )
        raise TrackdepthError(
            f"The synthetic scene needs OpenGL 3.3, which did not start ({error}); {remedy}."
        ) from error
    # Unused objects wait for context.gc(), since Python may collect them on any thread.
    context.gc_mode = "context_gc"
    return context


@cache
def shared_context() -> moderngl.Context:
    """Only for use on the graphics thread."""
    return create_context()
