"""What flows through trackdepth: colour frames and depth measurements in, depth frames out."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class ColorFrame:
    """An HxWx3 uint8 RGB image and its capture time in seconds."""

    rgb: np.ndarray
    timestamp: float


@dataclass(frozen=True, eq=False)
class DepthMeasurement:
    """HxW float32 metres in the depth camera's own geometry, 0 for no reading, and its capture time in seconds."""

    depth: np.ndarray
    timestamp: float
    ir: np.ndarray | None = None
