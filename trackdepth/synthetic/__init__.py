"""Seeded scenes with true depth, joints and masks, for demos, tests and training."""

from trackdepth.synthetic.depth_sensor import DepthSensor
from trackdepth.synthetic.looped import LoopedClip
from trackdepth.synthetic.renderer import start_renderer
from trackdepth.synthetic.seeds import EVALUATION_SEEDS, training_seeds
from trackdepth.synthetic.source import SyntheticSource, Truth

__all__ = [
    "EVALUATION_SEEDS",
    "DepthSensor",
    "LoopedClip",
    "SyntheticSource",
    "Truth",
    "start_renderer",
    "training_seeds",
]
