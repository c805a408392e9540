"""Cheap Gaussian noise. Drawing fresh numbers for every pixel would cost more than the rest of a sensor."""

from functools import lru_cache

import cv2
import numpy as np

BANK_STEP = 2**20


def white_noise(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Read-only float32 of unit variance: a random stretch of numbers that were drawn once."""
    count = int(np.prod(shape))
    bank = _bank(count // BANK_STEP + 3)
    start = rng.integers(len(bank) - count)
    return bank[start : start + count].reshape(shape)


def smooth_noise(rng: np.random.Generator, shape: tuple[int, ...], grain_px: float) -> np.ndarray:
    """HxW float32 of about unit variance, in blobs about `grain_px` across."""
    if grain_px <= 1:
        return white_noise(rng, shape)
    height, width = shape
    coarse = white_noise(rng, (int(height / grain_px) + 2, int(width / grain_px) + 2))
    return cv2.resize(coarse * np.float32(1.15), (width, height), interpolation=cv2.INTER_CUBIC)


@lru_cache(3)
def _bank(steps: int) -> np.ndarray:
    bank = np.random.default_rng(steps).standard_normal(steps * BANK_STEP, np.float32)
    bank.flags.writeable = False
    return bank
