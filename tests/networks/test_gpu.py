import numpy as np
import pytest
import torch

from tests.networks.tiny_autodepthnet import random_inputs, saved, tiny_network
from trackdepth.models import load_runner, read_model
from trackdepth.networks.gpu import REMEMBERED_SHAPES, TorchRunner

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return read_model(saved(tiny_network(), tmp_path_factory.mktemp("gpu")))


@pytest.mark.parametrize(("device", "tolerance"), [("cpu", 1e-4), pytest.param("cuda", 5e-3, marks=needs_gpu)])
def test_torch_agrees_with_onnxruntime_as_shapes_come_and_go(model, device, tolerance):
    runner, reference = TorchRunner(model, device), load_runner(model, device="cpu", threads=1)
    heights = [16, 16, 16, 20, 16, 20, *range(21, 22 + REMEMBERED_SHAPES), 16, 16]
    calls = [random_inputs(height, seed=seed) for seed, height in enumerate(heights)]
    outputs = [runner(*inputs) for inputs in calls]  # all kept, so that a reused buffer would show
    for inputs, output in zip(calls, outputs, strict=True):
        np.testing.assert_allclose(output, reference(*inputs), rtol=tolerance)


def test_reversed_and_read_only_arrays_work(model):
    runner, inputs = TorchRunner(model, "cpu"), [array[:, :, ::-1] for array in random_inputs()]
    for array in inputs:
        array.flags.writeable = False
    np.testing.assert_array_equal(runner(*inputs), runner(*map(np.array, inputs)))
