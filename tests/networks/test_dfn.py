import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from trackdepth import TrackdepthError
from trackdepth.models import load_runner, read_model
from trackdepth.networks.dfn import DFN, PAPER, RealtimeDFN
from trackdepth.networks.network import build_network
from trackdepth.networks.projection import Layers, ProjectionUnit
from trackdepth.networks.saving import save_network

SMALL = {"stages": 2, "channels": 8}
LAYOUTS = [SMALL | {"hidden": 8, "median": True}, PAPER | SMALL, SMALL | {"feedback": False}]


@pytest.fixture(autouse=True)
def seeded_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def strided(module, kind):
    return [(layer.kernel_size[0], layer.stride[0]) for layer in module.modules() if type(layer) is kind]


@pytest.mark.parametrize(("scale", "doublings", "down_kernel"), [(2, 1, 6), (4, 2, 8), (8, 3, 12), (16, 4, 20)])
def test_the_papers_size_goes_up_by_doubling_and_down_in_one_step(scale, doublings, down_kernel):
    with torch.device("meta"):
        block = DFN(scale, **PAPER).feedback_block
    assert (len(block.ups), len(block.downs)) == (7, 6)
    assert strided(block.ups[0], nn.ConvTranspose2d) == [(6, 2)] * 2 * doublings
    assert strided(block.downs[0], nn.Conv2d) == [(down_kernel, scale)] * 2
    assert [up[0][0].in_channels for up in block.ups[1:]] == [128, 192, 256, 320, 384, 448]
    assert {layer.num_parameters for layer in block.modules() if isinstance(layer, nn.PReLU)} == {64}


def test_feedback_corrects_a_projection_by_what_it_lost():
    unit = ProjectionUnit(Layers(1, False, 0, False, "leaky_relu"), "up", 2, feedback=True)
    for layer, weight in ((unit.project, 0.5), (unit.project_back, 0.25), (unit.project_error, 1.0)):
        layer[0].weight.fill_(weight)
    features = torch.rand(1, 1, 3, 3)
    assert torch.allclose(unit(features), functional.interpolate(features, scale_factor=2))


def test_a_folded_layer_computes_the_papers_strided_convolution():
    paper = Layers(2, False, 1, False, "leaky_relu").down(2)
    folded = Layers(8, True, 1, False, "leaky_relu").down(2)
    folded[0].weight[:2] = functional.pixel_unshuffle(paper[0].weight, 2)
    high = torch.randn(1, 2, 10, 12)
    assert torch.allclose(folded(functional.pixel_unshuffle(high, 2))[:, :2], paper(high), atol=1e-5)


@pytest.mark.parametrize("options", LAYOUTS)
@pytest.mark.parametrize("scale", [2, 8])
def test_any_weights_are_blind_to_unit_and_offset(scale, options):
    network, depth = DFN(scale, **options).double(), torch.rand(2, 1, 5, 7).double()
    assert network(depth).shape == (2, 1, 5 * scale, 7 * scale)
    assert torch.allclose(network(1000 * depth + 37), 1000 * network(depth) + 37, rtol=0, atol=1e-9)


def test_it_sees_no_further_than_six_pixels_a_stage():
    network, depth = DFN(4, **SMALL).double(), torch.rand(1, 1, 4, 40).double()
    far_changed = depth.clone()
    far_changed[..., :8] = far_changed[..., 33:] = 1e9
    assert torch.allclose(network(depth)[..., 80:84], network(far_changed)[..., 80:84], rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    "network", [lambda: DFN(4, **LAYOUTS[0]), lambda: DFN(4, **LAYOUTS[1]), lambda: RealtimeDFN(4)]
)
def test_every_weight_matters_and_the_saved_graph_agrees(network, tmp_path):
    network = network().half().float()
    (example,) = network.example_inputs().values()
    given = torch.rand(1, example.shape[1], 5, 11)
    with torch.enable_grad():
        network(given).square().sum().backward()
    assert all(weight.grad.any() for weight in network.parameters())
    save_network(network, tmp_path / "dfn.onnx", task="dfn-x4")
    (answer,) = load_runner(read_model(tmp_path / "dfn.onnx"), device="cpu", threads=1)(given.numpy())
    np.testing.assert_allclose(answer, network(given), atol=1e-5)


@pytest.mark.parametrize("options", [{"scale": 3}, {"scale": 2, "stages": 0}])
def test_an_impossible_size_is_refused(options):
    with pytest.raises(TrackdepthError, match="scale must be one of"):
        build_network("dfn", options)
