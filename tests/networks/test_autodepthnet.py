import numpy as np
import pytest
import torch

from tests.networks.tiny_autodepthnet import random_inputs, run_eagerly, tiny_network
from trackdepth import TrackdepthError
from trackdepth.networks.autodepthnet import AutoDepthNet
from trackdepth.networks.network import build_network

SKIPS = ["depth", "color", "2", "3", "4"]


def size(network):
    return sum(parameter.numel() for parameter in network.parameters())


@pytest.mark.parametrize(("cascades", "in_the_paper"), [(2, 186_625), (4, 2_904_001)])
def test_size_is_near_the_papers(cascades, in_the_paper):
    assert size(AutoDepthNet(cascades)) == pytest.approx(in_the_paper, rel=0.06)


def test_separable_form_is_far_smaller():
    assert size(AutoDepthNet(separable=True)) < size(AutoDepthNet()) / 4


def test_untrained_network_holds_the_depth():
    inputs = random_inputs()
    np.testing.assert_array_equal(run_eagerly(AutoDepthNet(channels=2), inputs), np.abs(inputs[0]))


@pytest.mark.parametrize("cascades", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("separable", [False, True])
def test_output_has_the_inputs_odd_size(cascades, separable):
    network = tiny_network(cascades=cascades, separable=separable, channels=2)
    assert run_eagerly(network, random_inputs(17, 35, count=2)).shape == (2, 1, 17, 35)


@pytest.mark.parametrize("removed", SKIPS)
def test_each_skip_can_be_removed(removed):
    network = tiny_network(cascades=4, skips=[skip for skip in SKIPS if skip != removed])
    assert size(network) < size(tiny_network(cascades=4))
    assert np.isfinite(run_eagerly(network, random_inputs())).all()


def test_every_weight_and_input_reaches_the_output():
    network, inputs = tiny_network(channels=8), random_inputs()
    network(*map(torch.from_numpy, inputs)).square().mean().backward()
    assert all(parameter.grad.abs().sum() > 0 for parameter in network.parameters())
    for index, other in enumerate(random_inputs(seed=1)):
        changed = [*inputs[:index], other, *inputs[index + 1 :]]
        assert not np.allclose(run_eagerly(network, changed), run_eagerly(network, inputs))


def test_scaling_the_scene_scales_the_output():
    network, (depth, *colors) = tiny_network(), random_inputs()
    near, far = run_eagerly(network, [depth, *colors]), run_eagerly(network, [5 * depth, *colors])
    np.testing.assert_allclose(far, 5 * near, rtol=1e-4)


@pytest.mark.parametrize(
    ("architecture", "options", "message"),
    [
        ("os:system", {}, "unknown"),
        ("autodepthnet", {"cascades": 0}, "1 to 6"),
        ("autodepthnet", {"skips": ["5"]}, "chosen from"),
        ("autodepthnet", {"colour": 1}, "colour"),
    ],
)
def test_wrong_options_are_explained(architecture, options, message):
    with pytest.raises(TrackdepthError, match=message):
        build_network(architecture, options)
