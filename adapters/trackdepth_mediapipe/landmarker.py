"""One MediaPipe task, following its subjects from one picture to the next."""

import weakref
from itertools import count
from typing import Any

import numpy as np

from trackdepth_mediapipe import library
from trackdepth_mediapipe.model_files import POSE, Folder, Model, read_model

# MediaPipe's video mode skips the search for a subject that it is following, but it also smooths, which lags.
# Told that the pictures are this far apart, it does the first and not the second.
_PICTURE_SPACING_MS = 100_000
# A hand that is turned away or holds something scores low in the search. The landmark network still vets each find.
_LEAST_SEARCH_SCORES = {"pose": 0.5, "hand": 0.2}


class Landmarker:
    def __init__(self, model: Model, folder: Folder, most: int) -> None:
        self._mediapipe = library.load()
        tasks = self._mediapipe.tasks
        kind, subject = ("PoseLandmarker", "pose") if model == POSE else ("HandLandmarker", "hand")
        options = getattr(tasks.vision, f"{kind}Options")(
            # As bytes, because MediaPipe cannot open every Windows path.
            tasks.BaseOptions(model_asset_buffer=read_model(model, folder)),
            tasks.vision.RunningMode.VIDEO,
            **{f"num_{subject}s": most, f"min_{subject}_detection_confidence": _LEAST_SEARCH_SCORES[subject]},
        )
        self._times_ms = count(0, _PICTURE_SPACING_MS)
        self._task = getattr(tasks.vision, kind).create_from_options(options)
        # Left to MediaPipe's own __del__, a task that is still open at exit prints a traceback.
        self.close = weakref.finalize(self, self._task.close)

    def find(self, rgb: np.ndarray) -> Any:
        """MediaPipe's own result."""
        image = self._mediapipe.Image(self._mediapipe.ImageFormat.SRGB, np.ascontiguousarray(rgb))
        return self._task.detect_for_video(image, next(self._times_ms))
