"""Bodies and hands in metres, from MediaPipe."""
