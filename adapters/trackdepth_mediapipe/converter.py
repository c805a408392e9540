"""For programs that run MediaPipe themselves: its results, as bodies in metres."""

from reprlib import repr as brief
from typing import Any

from trackdepth.body.body import Body
from trackdepth.body.detector import Detection, Landmarks
from trackdepth.body.joints import Skeleton
from trackdepth.body.lifting import color_camera
from trackdepth.body.tracker import Tracker
from trackdepth.errors import TrackdepthError
from trackdepth.frames import DepthFrame
from trackdepth_mediapipe.hands import with_hands
from trackdepth_mediapipe.results import hands_in, poses_in
from trackdepth_mediapipe.skeletons import BODY, BODY_WITH_HANDS, HAND


def bodies_from_result(result: Any, frame: DepthFrame, hands: Any = None) -> list[Body]:
    """One PoseLandmarkerResult or HandLandmarkerResult for `frame.color`, lifted by itself. See ResultConverter."""
    return ResultConverter().convert(result, frame, hands)


class ResultConverter:
    """Lifts a stream of MediaPipe's results, with the ids, learned bones and filtering of a tracker."""

    def __init__(self, *, constrain_bones: bool = True) -> None:
        self._constrain_bones = constrain_bones
        self._tracker: Tracker | None = None

    def convert(
        self, result: Any, frame: DepthFrame, hands: Any = None, *, timestamp: float | None = None
    ) -> list[Body]:
        """The bodies in `frame`.

        `result` is a PoseLandmarkerResult, a HandLandmarkerResult, or None for a frame that MediaPipe skipped. `hands`
        is a HandLandmarkerResult to join to the poses. `timestamp` is that of the frame they came from, if earlier.
        """
        size = color_camera(frame).size
        if result is None:
            return self._tracker.follow(frame, []) if self._tracker else []
        skeleton, people = _read(result, hands, size)
        self._tracker = self._tracker or Tracker(_NoDetector(skeleton), constrain_bones=self._constrain_bones)
        if skeleton is not self._tracker.skeleton:
            raise TrackdepthError("Got another kind of result than before; keep to poses, hands, or poses with hands.")
        detection = Detection(frame.timestamp if timestamp is None else timestamp, people)
        return self._tracker.follow(frame, [self._tracker.sight(detection, frame)])


class _NoDetector:
    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton = skeleton

    def detect(self, frame: DepthFrame) -> list[Detection]:
        return []

    def close(self) -> None:
        pass


def _read(result: Any, hands: Any, size: tuple[int, int]) -> tuple[Skeleton, list[Landmarks]]:
    if hasattr(result, "pose_landmarks") and hands is None:
        return BODY, poses_in(result, size)
    if hasattr(result, "pose_landmarks") and hasattr(hands, "hand_landmarks"):
        found = hands_in(hands, size)
        return BODY_WITH_HANDS, [with_hands(pose, found) for pose in poses_in(result, size)]
    if hasattr(result, "hand_landmarks") and hands is None:
        return HAND, hands_in(result, size)
    raise TrackdepthError(
        f"Got {brief(result)}, with hands={brief(hands)}; give a PoseLandmarkerResult, alone or with a"
        " HandLandmarkerResult as hands, or a HandLandmarkerResult alone."
    )
