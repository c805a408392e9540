"""How long a model takes on the GPU, from host arrays to a host array, beside plain eager float32 torch.

python benchmarks/gpu.py [MODEL ...]
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import torch

from trackdepth.models import load_runner, read_model
from trackdepth.networks.saving import load_network

SIZES = [(480, 270), (960, 540)]
WARM_UP_CALLS = 10
TIMED_CALLS = 200


def median_and_p99_ms(call: Callable[[], object]) -> str:
    times = []
    for _ in range(WARM_UP_CALLS + TIMED_CALLS):
        started = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - started))
    return "{:.2f} ms (p99 {:.2f})".format(*np.percentile(times[WARM_UP_CALLS:], [50, 99]))


@torch.no_grad()
def run_eagerly(network: torch.nn.Module, *inputs: np.ndarray) -> np.ndarray:
    return network(*(torch.from_numpy(array).cuda() for array in inputs)).cpu().numpy()


def main(names: list[str]) -> None:
    random = np.random.default_rng(0)
    for name in names:
        model = read_model(name)
        runner, eager = load_runner(model, device="cuda"), partial(run_eagerly, load_network(model).cuda())
        print(f"{name} on {torch.cuda.get_device_name()}, torch {torch.__version__}")
        for width, height in SIZES:
            depth = random.uniform(1, 3, (1, 1, height, width)).astype(np.float32)
            inputs = [depth, *random.integers(0, 256, (2, 1, height, width, 3), dtype=np.uint8)]
            ours, plain = (median_and_p99_ms(partial(call, *inputs)) for call in (runner, eager))
            difference = np.abs(runner(*inputs)[0] / eager(*inputs) - 1).mean()
            print(f"  {width}x{height}: {ours}; eager float32 {plain}; they differ by {difference:.3%} on average")


if __name__ == "__main__":
    main(sys.argv[1:] or ["autodepthnet-separable", "autodepthnet"])
