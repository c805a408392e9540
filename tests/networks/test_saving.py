from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch

from tests.networks.tiny_autodepthnet import random_inputs, run_eagerly, saved, tiny_network
from trackdepth import TrackdepthError
from trackdepth.models import load_runner, read_model
from trackdepth.networks.saving import load_network


@pytest.fixture(scope="module")
def network():
    return tiny_network(separable=True, skips=["depth", "2"])


@pytest.fixture(scope="module")
def model(network, tmp_path_factory):
    return read_model(saved(network, tmp_path_factory.mktemp("saved")))


def test_file_is_valid_onnx_with_float16_weights(model):
    onnx.checker.check_model(model.path)
    assert {weight.data_type for weight in onnx.load(model.path).graph.initializer} == {onnx.TensorProto.FLOAT16}


def test_network_comes_back_rounded_to_float16(network, model):
    loaded = load_network(model)
    assert loaded.options == network.options
    for name, weight in network.state_dict().items():
        assert torch.equal(loaded.state_dict()[name], weight.half().float())


@pytest.mark.parametrize(("height", "width", "count"), [(16, 16, 1), (33, 18, 2), (27, 49, 1)])
def test_onnxruntime_agrees_with_torch_at_any_size(model, height, width, count):
    inputs = random_inputs(height, width, count)
    (output,) = load_runner(model, device="cpu", threads=1)(*inputs)
    np.testing.assert_allclose(output, run_eagerly(load_network(model), inputs), rtol=1e-4)


def test_diverged_weights_are_not_written(tmp_path):
    network = tiny_network()
    network.head.bias.data.fill_(1e6)
    with pytest.raises(TrackdepthError, match="diverged"):
        saved(network, tmp_path)
    assert not list(tmp_path.iterdir())


def test_weights_of_another_shape_are_refused(model):
    with pytest.raises(TrackdepthError, match="do not fit"):
        load_network(replace(model, header=replace(model.header, options={"channels": 3})))


@pytest.mark.parametrize(
    ("architecture", "options", "message"),
    [
        ("autodepthnet", {"cascades": 6, "channels": 4096}, "parameters, and the limit"),
        ("arm-depth", {"depth": 10**9}, "no option may be above"),
        ("arm-depth", {"width": -1}, "negative"),
    ],
)
def test_header_that_claims_an_absurd_network_is_refused_before_it_is_built(model, architecture, options, message):
    with pytest.raises(TrackdepthError, match=message):
        load_network(replace(model, header=replace(model.header, architecture=architecture, options=options)))
