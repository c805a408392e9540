"""The Kinect's images as frames, whether they come from the device or from a recording."""

import warnings

import numpy as np

from trackdepth import ColorFrame, DepthMeasurement, TrackdepthError, TrackdepthWarning
from trackdepth.sources.images import decode_color, units_to_meters
from trackdepth.sources.source import MILLIMETERS_PER_METER


def mjpg_to_frame(encoded: bytes, timestamp: float, size: tuple[int, int]) -> ColorFrame | None:
    """None, with a warning, for the broken picture that a busy USB bus sends now and then."""
    try:
        return decode_color(encoded, timestamp, "The colour frame", size)
    except TrackdepthError:
        warnings.warn("Damaged colour frames from the Kinect were skipped.", TrackdepthWarning, stacklevel=1)
        return None


def millimeters_to_frame(depth_mm: np.ndarray, timestamp: float, ir: np.ndarray | None) -> DepthMeasurement:
    ir = None if ir is None else np.array(ir, order="C")
    return DepthMeasurement(units_to_meters(depth_mm, MILLIMETERS_PER_METER), timestamp, ir)
