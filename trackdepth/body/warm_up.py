"""Getting the tracker's kernels loaded before a camera's first frame."""

import numpy as np

from trackdepth.body.detector import Detection, Landmarks
from trackdepth.body.joints import Skeleton
from trackdepth.body.tracker import Tracker
from trackdepth.engine.engine import DepthEngine
from trackdepth.frames import DepthFrame
from trackdepth.geometry.camera import Camera
from trackdepth.geometry.rig import Rig

_SIDE_PX = 64


class _OneBone:
    skeleton = Skeleton({"elbow": None, "wrist": "elbow"})

    def detect(self, frame: DepthFrame) -> list[Detection]:
        return [Detection(frame.timestamp, [Landmarks(np.eye(2) * 16, np.eye(2, 3) / 4, np.ones(2))])]

    def close(self) -> None:
        pass


def warm_up_tracking() -> None:
    camera = Camera(_SIDE_PX, _SIDE_PX, _SIDE_PX, _SIDE_PX, _SIDE_PX / 2, _SIDE_PX / 2)
    engine, tracker = DepthEngine(Rig.aligned(camera), "hold", threads=1), Tracker(_OneBone())
    for timestamp in (0.0, 0.1):
        engine.push_depth(np.ones((_SIDE_PX, _SIDE_PX), np.float32), timestamp)
        tracker.track(engine.push_color(np.zeros((_SIDE_PX, _SIDE_PX, 3), np.uint8), timestamp))
