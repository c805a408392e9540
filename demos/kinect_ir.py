"""The IR image that a Kinect would have taken at each colour frame, which is what Microsoft's body tracker needs.

python demos/kinect_ir.py [kinect:0 | FILE.mkv]
"""

import sys

import numpy as np
from trackdepth_kinect import synthesize_capture
from trackdepth_kinect.demo import pinhole_kinect
from window import show

import trackdepth as td
from trackdepth.synthetic import SyntheticSource

WHITE_IR, BLACK_MM = 1000, 4500


def grey(brightness: np.ndarray) -> np.ndarray:
    return np.dstack([(255 * brightness.clip(0, 1)).astype(np.uint8)] * 3)


source = td.open_source(sys.argv[1]) if len(sys.argv) > 1 else SyntheticSource(rig=pinhole_kinect(), ir=True)
with source, td.Live(source) as live:
    for frame in live:
        capture = synthesize_capture(frame, source.rig)
        nearness = (capture.depth_mm > 0) * (1 - capture.depth_mm / BLACK_MM)
        if not show("synthesized depth | synthesized IR", grey(nearness), grey(np.sqrt(capture.ir / WHITE_IR))):
            break
