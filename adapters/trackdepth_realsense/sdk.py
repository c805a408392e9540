"""pyrealsense2, or how to get it."""

from trackdepth import TrackdepthError

try:
    import pyrealsense2 as rs
except ImportError as error:
    raise TrackdepthError(
        f"RealSense cameras and recordings need pyrealsense2 ({error}). "
        'Install it with: pip install "trackdepth[realsense]". On Linux it also needs libusb-1.0-0.'
    ) from error

__all__ = ["rs"]
