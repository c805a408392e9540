"""The model up to its network: it follows a stream and describes each colour frame. Training uses it too."""

from typing import NamedTuple

import numpy as np

from trackdepth.engine.fast.anchor import Anchor, packed
from trackdepth.engine.fast.candidates import LEVELS, PLACES, Offers
from trackdepth.engine.fast.comparison import Findings, New, Old, compare_along_flow, compare_with_the_rest
from trackdepth.engine.fast.reach import MOST_UNCHECKED_STEPS, long_flow
from trackdepth.engine.predictor import Keyframe, Moment
from trackdepth.geometry.camera import Camera
from trackdepth.halves import Halves
from trackdepth.kernels import float32
from trackdepth.motion.ego import EgoMotion
from trackdepth.motion.fields import chain
from trackdepth.motion.flow import CELLS_PER_PATCH, refine_flow
from trackdepth.motion.snapshot import Motion
from trackdepth.motion.view import Grid

_EXTRAPOLATED_S = (-0.05, 0.25)  # no speed is assumed to last longer


class Description(NamedTuple):
    """Good until the next frame, which is written into the same arrays."""

    features: np.ndarray  # FEATURES planes of cells, each in -1..1
    cues: np.ndarray  # CUES planes of changes of depth in metres, which the network weighs
    offers: Offers


class Evidence:
    def __init__(self, camera: Camera, halves: Halves) -> None:
        self._grid, self._halves = Grid(*camera.size), halves
        self._ego_motion = EgoMotion(camera, self._grid)
        self._anchor: Anchor | None = None
        self._flow: np.ndarray | None = None  # from the last colour frame to the anchor
        self._unchecked_steps = 0
        self._found = Findings.empty(*self._grid.shape)

    def picture(self, now: Moment) -> np.ndarray:
        return now.view.rgb

    def measure(self, key: Keyframe, motion: Motion) -> None:
        self._anchor, self._flow = Anchor(key, self._anchor, motion, self._ego_motion, self._halves), None

    def describe(self, now: Moment) -> Description:
        anchor, motion, rows = self._anchor, now.motion, self._grid.shape[0]
        assert anchor is not None
        flow = self._flow_to(anchor, now)
        still, gain, offset = self._ego_motion.fit(flow, anchor.cell_depth)
        step = motion.steps[-1].backward if motion.steps else still
        age = float32(min(max(motion.timestamp - anchor.timestamp, _EXTRAPOLATED_S[0]), _EXTRAPOLATED_S[1]))
        exposure = float32((anchor.view.brightness + 1) / (now.view.brightness + 1))
        old = Old(anchor.maps, anchor.table, anchor.picture, anchor.behind_picture)
        new, found = New(packed(now.view), exposure, age, flow, step, still, gain), self._found
        self._halves.run(compare_along_flow, rows, old, new, found)
        self._halves.run(compare_with_the_rest, rows, old, new, found)
        places, levels = found.places.reshape(-1, PLACES), found.levels.reshape(-1, LEVELS)
        offset = float32(offset - anchor.jump.doubted_m)
        offers = Offers(anchor.maps, places, levels, offset, anchor.is_blind, anchor.farthest)
        return Description(found.features, found.cues, offers)

    def _flow_to(self, anchor: Anchor, now: Moment) -> np.ndarray:
        """Chain the frames' flows. Now and then check the chain against the anchor's own colour, so it cannot drift."""
        motion = now.motion
        if self._flow is None:
            span = anchor.timestamp, motion.timestamp
            self._flow, self._unchecked_steps = long_flow(now.view, anchor.view, motion, *span, self._halves)
            return self._flow
        self._flow = chain(motion.steps[-1].backward, self._flow)
        self._unchecked_steps += 1
        if self._unchecked_steps > MOST_UNCHECKED_STEPS:
            rough = self._flow[::CELLS_PER_PATCH, ::CELLS_PER_PATCH].copy()
            self._flow, self._unchecked_steps = refine_flow(now.view, anchor.view, rough, self._halves), 0
        return self._flow
