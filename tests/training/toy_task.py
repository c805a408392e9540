"""A task that trains in milliseconds: taking the absolute value of noise."""

import numpy as np
import torch
from torch import nn

from trackdepth.networks.network import Network
from trackdepth.training.task import Task


class Toy(Network):
    architecture = "toy"

    def __init__(self, channels=8):
        super().__init__(channels=channels)
        self.layers = nn.Sequential(
            nn.Conv2d(1, channels, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(channels, channels, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(channels, 1, 1),
        )

    def example_inputs(self):
        return {"image": torch.zeros(1, 1, 8, 8)}

    def forward(self, image):
        return self.layers(image)


class ToyTask(Task):
    architecture = "toy"
    examples_name = "toy"
    learning_rate = 1e-2
    batch_size = 4

    def __init__(self, name):
        super().__init__(name)
        self.optimizer = "muon" if name == "toy-muon" else "adamw"

    def synthetic_examples(self, seed):
        return {"image": np.random.default_rng(seed).normal(size=(4, 1, 8, 8)).astype(np.float32)}

    def recorded_examples(self, path):
        return self.synthetic_examples(int(path.name))

    def draw_batch(self, examples, size):
        images = examples["image"]
        return {"image": images[torch.randint(len(images), (size,), device=images.device)]}

    def loss(self, network, batch):
        return (network(batch["image"]) - batch["image"].abs()).square().mean()

    def validate(self, network, examples):
        return {"error": self.loss(network, examples).item()}
