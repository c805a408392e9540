"""Frames as torch segmenters take them."""

import numpy as np
import torch
from torch import Tensor

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


def image_tensor(rgb: np.ndarray) -> Tensor:
    """HxWx3 uint8 to 3xHxW floats from 0 to 1."""
    return torch.from_numpy(rgb.transpose(2, 0, 1).astype(np.float32, order="C") / 255)


def imagenet_normalized(image: Tensor) -> Tensor:
    mean, deviation = (image.new_tensor(values)[:, None, None] for values in (IMAGENET_MEAN, IMAGENET_DEVIATION))
    return (image - mean) / deviation
