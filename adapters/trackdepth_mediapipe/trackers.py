"""BodyTracker and HandTracker: MediaPipe as a detector for the core's Tracker."""

from numbers import Integral

from trackdepth.body.detector import Detection
from trackdepth.body.tracker import DETECTION_RATE_HZ, Tracker
from trackdepth.errors import TrackdepthError
from trackdepth.frames import DepthFrame
from trackdepth_mediapipe import model_files, skeletons
from trackdepth_mediapipe.hands import HandFinder, with_hands
from trackdepth_mediapipe.landmarker import Landmarker
from trackdepth_mediapipe.model_files import Folder
from trackdepth_mediapipe.results import hands_in, poses_in

MOST_SUBJECTS = 16


class BodyTracker(Tracker):
    """Up to `max_people` people: MediaPipe's 33 landmarks, pelvis, neck and head, and with `hands` every finger.

    `models` is the folder that `trackdepth models` filled, if not its default. The other options are Tracker's.
    """

    def __init__(
        self,
        max_people: int = 1,
        hands: bool = True,
        *,
        models: Folder = None,
        detection_rate: float = DETECTION_RATE_HZ,
        constrain_bones: bool = True,
    ) -> None:
        detector = PoseDetector(_checked_count(max_people, "max_people"), hands, models)
        super().__init__(
            detector, detection_rate=detection_rate, constrain_bones=constrain_bones, max_bodies=max_people
        )


class HandTracker(Tracker):
    """Up to `max_hands` hands near the camera, with no body in view. Each is a Body of 21 left_ or right_ joints."""

    def __init__(
        self,
        max_hands: int = 2,
        *,
        models: Folder = None,
        detection_rate: float = DETECTION_RATE_HZ,
        constrain_bones: bool = True,
    ) -> None:
        detector = HandDetector(_checked_count(max_hands, "max_hands"), models)
        super().__init__(detector, detection_rate=detection_rate, constrain_bones=constrain_bones, max_bodies=max_hands)


class PoseDetector:
    def __init__(self, max_people: int, hands: bool, models: Folder) -> None:
        self.skeleton = skeletons.BODY_WITH_HANDS if hands else skeletons.BODY
        self._landmarker = Landmarker(model_files.POSE, models, max_people)
        self._hand_finders = [HandFinder(models) for _ in range(max_people if hands else 0)]

    def detect(self, frame: DepthFrame) -> list[Detection]:
        poses = poses_in(self._landmarker.find(frame.color), frame.motion.color_size)
        if self._hand_finders:
            # From left to right, so that a finder mostly keeps its person, and need not search afresh.
            poses.sort(key=lambda pose: pose.pixels_xy[0, 0])
            pairs = zip(poses, self._hand_finders, strict=False)
            poses = [with_hands(pose, finder.find(frame.color, pose)) for pose, finder in pairs]
        return [Detection(frame.timestamp, poses)]

    def close(self) -> None:
        self._landmarker.close()
        for finder in self._hand_finders:
            finder.close()


class HandDetector:
    skeleton = skeletons.HAND

    def __init__(self, max_hands: int, models: Folder) -> None:
        self._landmarker = Landmarker(model_files.HAND, models, max_hands)

    def detect(self, frame: DepthFrame) -> list[Detection]:
        return [Detection(frame.timestamp, hands_in(self._landmarker.find(frame.color), frame.motion.color_size))]

    def close(self) -> None:
        self._landmarker.close()


def _checked_count(count: int, name: str) -> int:
    if not (isinstance(count, Integral) and 1 <= count <= MOST_SUBJECTS):
        raise TrackdepthError(f"Got {name}={count!r}; give a whole number from 1 to {MOST_SUBJECTS}.")
    return int(count)
