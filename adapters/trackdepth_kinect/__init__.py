"""Azure Kinect and Orbbec Femto: recordings, live capture, synthesized IR and Microsoft's body tracker."""

from trackdepth_kinect.calibration import read_calibration
from trackdepth_kinect.session import SdkOptions
from trackdepth_kinect.synthesis import KinectCapture, synthesize_capture
from trackdepth_kinect.tracker import KinectBodyTracker
from trackdepth_kinect.writer import KinectWriter

__all__ = ["KinectBodyTracker", "KinectCapture", "KinectWriter", "SdkOptions", "read_calibration", "synthesize_capture"]
