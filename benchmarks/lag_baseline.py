"""The baseline of lag.py: MediaPipe as it comes, on the 30 fps colour frames that have depth, as that depth arrives."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from trackdepth_mediapipe import library
from trackdepth_mediapipe.model_files import POSE, read_model
from trackdepth_mediapipe.skeletons import POSE_LANDMARKS

import trackdepth as td

JOINTS = [
    f"{side}_{name}" for side in ("left", "right") for name in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
]
PoseNow = Callable[[], np.ndarray | None]


@contextmanager
def plain_mediapipe(camera: td.FrameSource) -> Iterator[PoseNow]:
    """Each joint takes the depth under its landmark, and keeps its last where that is a hole."""
    mediapipe, lens = library.load(), camera.rig.color
    vision, model = mediapipe.tasks.vision, mediapipe.tasks.BaseOptions(model_asset_buffer=read_model(POSE, None))
    pairs, poses = queue.SimpleQueue(), deque([None], maxlen=1)

    def capture() -> None:
        colors = deque(maxlen=60)
        for item in camera:
            if isinstance(item, td.ColorFrame):
                colors.append(item)
            else:
                pairs.put((min(colors, key=lambda color: abs(color.timestamp - item.timestamp)), item.depth))
        pairs.put(None)

    def detect() -> None:
        z = np.full(len(JOINTS), 2.0)
        while pair := pairs.get():
            if not pairs.empty():
                continue
            color, depth = pair
            image = mediapipe.Image(mediapipe.ImageFormat.SRGB, np.array(color.rgb))
            for marks in landmarker.detect_for_video(image, round(1000 * color.timestamp)).pose_landmarks:
                pixels = np.array([(marks[i].x, marks[i].y) for i in map(POSE_LANDMARKS.get, JOINTS)]) * lens.size - 0.5
                columns, rows = np.clip(pixels.round().astype(int), 0, np.subtract(lens.size, 1)).T
                z = np.where(depth[rows, columns] > 0, depth[rows, columns], z)
                poses.append(lens.unproject(pixels, z))

    options = vision.PoseLandmarkerOptions(model, vision.RunningMode.VIDEO)
    with vision.PoseLandmarker.create_from_options(options) as landmarker:
        threads = [threading.Thread(target=job) for job in (capture, detect)]
        for thread in threads:
            thread.start()
        try:
            yield lambda: poses[0]
        finally:
            for thread in threads:
                thread.join()
