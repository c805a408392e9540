"""The "fast" predictor."""

import cv2
import numpy as np

from trackdepth.engine.fast.anchor import Anchor, packed
from trackdepth.engine.fast.candidates import Offers
from trackdepth.engine.fast.choice import choose_depth
from trackdepth.engine.fast.features import Cells, describe_cells
from trackdepth.engine.predictor import Keyframe, Moment
from trackdepth.geometry.camera import Camera
from trackdepth.models import ModelFile, load_runner
from trackdepth.motion.ego import EgoMotion
from trackdepth.motion.fields import chain
from trackdepth.motion.flow import refine_flow
from trackdepth.motion.snapshot import Motion
from trackdepth.motion.view import Grid


class Evidence:
    """The model up to its network: it follows a stream, and describes each colour frame. Training uses it too."""

    def start(self, camera: Camera) -> None:
        self._size = camera.size
        self._ego_motion = EgoMotion(camera, Grid(*camera.size))
        self.anchor: Anchor | None = None
        self._flow: np.ndarray | None = None  # from the last colour frame to the anchor

    def picture(self, now: Moment) -> np.ndarray:
        return now.view.rgb

    def measure(self, key: Keyframe, motion: Motion) -> None:
        self.anchor, self._flow = Anchor.of(key, self.anchor, motion, self._ego_motion), None

    def describe(self, now: Moment) -> tuple[Cells, Offers]:
        anchor, motion = self.anchor, now.motion
        assert anchor is not None
        still = self._ego_motion.still
        step = motion.steps[-1].backward if motion.steps else still.flow
        if self._flow is None:
            flow = motion.flow_between(anchor.timestamp, motion.timestamp)
        else:
            flow = chain(step, self._flow, 1.0)
        # Checking the chain against the anchor's own colour keeps it from drifting.
        flow = self._flow = refine_flow(now.view, anchor.view, flow, still.flow)
        ego = self._ego_motion.fit(flow, anchor.cell_depth)
        age = np.float32(np.clip(motion.timestamp - anchor.timestamp, -0.05, 0.25))
        exposure = np.float32((anchor.view.levels[-1].mean() + 1) / (now.view.levels[-1].mean() + 1))
        memory = anchor.memory
        cells = describe_cells(
            anchor.depth, anchor.picture, anchor.velocities, memory, packed(now.view), flow, step, ego, age, exposure
        )
        return cells, Offers(anchor.depth, memory.steady, memory.behind, flow, ego.flow, ego.gain, ego.offset, *cells[2:])


class FastPredictor(Evidence):
    def __init__(self, model: ModelFile, *, device: str, threads: int | None) -> None:
        self._network = load_runner(model, device=device, threads=1)

    def predict(self, picture: np.ndarray, now: Moment) -> tuple[np.ndarray, np.ndarray]:
        cells, offers = self.describe(now)
        logits, change = self._network(cells.features[None], cells.cues[None])
        depth, confidence = choose_depth(offers, logits[0], change[0, 0], self.anchor.seen, np.float32(1))
        width, height = self._size
        return np.ascontiguousarray(depth[:height, :width]), np.ascontiguousarray(confidence[:height, :width])
