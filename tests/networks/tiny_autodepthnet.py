"""A small AutoDepthNet with random weights, and inputs for it."""

import numpy as np
import torch

from trackdepth.networks.autodepthnet import AutoDepthNet
from trackdepth.networks.saving import save_network


def tiny_network(**options):
    torch.manual_seed(0)
    network = AutoDepthNet(**{"cascades": 2, "channels": 4} | options)
    torch.nn.init.normal_(network.head.weight, std=0.05)
    return network.eval()


def saved(network, folder):
    path = folder / "model.onnx"
    save_network(network, path, task="autodepthnet")
    return path


def random_inputs(height=22, width=31, count=1, seed=0):
    random = np.random.default_rng(seed)
    depth = random.uniform(1, 3, (count, 1, height, width)).astype(np.float32)
    depth[random.random(depth.shape) < 0.1] *= -1
    return [depth, *random.integers(0, 256, (2, count, height, width, 3), dtype=np.uint8)]


def run_eagerly(network, inputs):
    with torch.no_grad():
        return network(*map(torch.from_numpy, inputs)).numpy()
