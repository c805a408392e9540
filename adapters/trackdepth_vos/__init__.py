"""Video object masks on every frame, from a segmenter or an annotation on only a few."""

from trackdepth_vos.accelerated import Accelerated
from trackdepth_vos.drawing import overlay
from trackdepth_vos.propagator import MaskPropagator
from trackdepth_vos.segmenters.adapting import sam2_segmenter
from trackdepth_vos.videos import propagate

__all__ = ["Accelerated", "MaskPropagator", "overlay", "propagate", "sam2_segmenter"]
