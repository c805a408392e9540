"""Azure Kinect and Orbbec Femto: recordings and calibration with no SDK, and live capture through pyk4a."""

from trackdepth_kinect.calibration import read_calibration

__all__ = ["read_calibration"]
