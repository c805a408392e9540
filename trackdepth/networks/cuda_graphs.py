"""Recording GPU work once, to replay it without the cost of launching each kernel from Python."""

from collections.abc import Callable
from typing import TypeVar

import torch

Result = TypeVar("Result")


def record_graph(work: Callable[[], Result]) -> Callable[[], Result]:
    """A function that repeats `work` on the same tensors, and refills the tensors that it returned.

    Recording does not run `work`. It must have run before, so that cuDNN has chosen its kernels.
    """
    graph = torch.cuda.CUDAGraph()
    # "thread_local" lets other threads of the application go on using the GPU meanwhile.
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        result = work()

    def replay() -> Result:
        graph.replay()
        return result

    return replay
