"""Bodies and hands in metres, from MediaPipe."""

from trackdepth_mediapipe.converter import ResultConverter, bodies_from_result
from trackdepth_mediapipe.trackers import BodyTracker, HandTracker

__all__ = ["BodyTracker", "HandTracker", "ResultConverter", "bodies_from_result"]
