"""Microsoft's body tracker, on captures synthesized at the colour camera's rate."""

from trackdepth import DepthFrame, Rig, TrackdepthError
from trackdepth.body.detector import Detection
from trackdepth.body.tracker import DETECTION_RATE_HZ, Tracker
from trackdepth_kinect.calibration import checked_rig
from trackdepth_kinect.session import SdkOptions, Session
from trackdepth_kinect.skeleton import SKELETON, to_metric_joints
from trackdepth_kinect.synthesis import IrKind, KinectCapture, check_ir_kind, synthesize_capture

MAX_WAIT_S = 60.0
_UNANSWERED_S = 5.0  # A capture that is this far behind the newest frame is given up.
_RESTART_GAP_US = 1_000_000


class KinectBodyTracker(Tracker):
    """`track(frame)` gives a Body of 32 joints for each person. It needs the Body Tracking SDK and a Kinect's rig.

    `ir` is as for `synthesize_capture`. Outside `Live`, the SDK gets at most `detection_rate` captures a second, and
    `track` waits up to `wait_s` for each result, which makes a run repeatable. With 0 it never waits.
    """

    def __init__(
        self,
        rig: Rig | None = None,
        *,
        ir: IrKind = "auto",
        detection_rate: float = DETECTION_RATE_HZ,
        wait_s: float = 2.0,
        sdk: SdkOptions | None = None,
    ) -> None:
        super().__init__(KinectDetector(rig, ir, wait_s, sdk or SdkOptions()), detection_rate=detection_rate)


class KinectDetector:
    """Keeps at most one capture inside the SDK: its queue never fills, and no result is older than it must be."""

    skeleton = SKELETON

    def __init__(self, rig: Rig | None, ir: IrKind, wait_s: float, sdk: SdkOptions) -> None:
        check_ir_kind(ir)
        if not isinstance(wait_s, int | float) or not 0 <= wait_s <= MAX_WAIT_S:
            raise TrackdepthError(f"Got wait_s={wait_s!r}. Give 0 to {MAX_WAIT_S:g} seconds.")
        self._rig, self._ir, self._wait_s = checked_rig(rig), ir, wait_s
        self._session = Session(self._rig, sdk)
        self._awaited: float | None = None  # the time of the capture that is inside
        self._sent_us, self._offset_us = -1, 0

    def detect(self, frame: DepthFrame) -> list[Detection]:
        if self._awaited is not None and not 0 <= frame.timestamp - self._awaited < _UNANSWERED_S:
            self._awaited = None
        late = self._collect(wait_s=0)
        if self._awaited is not None:
            return late
        return late + self.submit(synthesize_capture(frame, self._rig, self._ir))

    def submit(self, capture: KinectCapture) -> list[Detection]:
        """Its result, unless the queue is full or the wait runs out."""
        time_us = round(capture.timestamp * 1e6)
        if time_us + self._offset_us <= self._sent_us:  # The SDK's clock is unsigned, and never goes back.
            self._offset_us = self._sent_us + _RESTART_GAP_US - time_us
        if not self._session.enqueue(capture, time_us + self._offset_us):
            return []
        self._awaited, self._sent_us = capture.timestamp, time_us + self._offset_us
        return self._collect(self._wait_s)

    def close(self) -> None:
        self._session.close()

    def _collect(self, wait_s: float) -> list[Detection]:
        """Results for captures that were given up are dropped."""
        while result := self._session.pop(wait_s):
            if result.time_us == self._sent_us and self._awaited is not None:
                timestamp, self._awaited = self._awaited, None
                people = [
                    to_metric_joints(key, joints, self._rig.depth_to_color) for key, joints in result.people.items()
                ]
                return [Detection(timestamp, people)]
        return []
