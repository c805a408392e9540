"""A mask on every colour frame, from a slow and late segmenter. Here that is a depth threshold, 7 times a second.

python demos/masks.py [SOURCE]
"""

import sys

import cv2
import numpy as np
from trackdepth_vos import MaskPropagator, overlay
from window import show

import trackdepth as td

NEARER_THAN_M, ABOVE_FLOOR_M, SEGMENT_EVERY_S = 2.8, 0.05, 0.13


def segment(frame: td.DepthFrame) -> np.ndarray:
    """The largest near thing, at the time when the sensor's depth was captured. Put your own segmenter here."""
    late = td.DepthFrame.from_rgbd(frame.color, frame.measured_depth, frame.measurement.timestamp, frame.camera)
    is_near = (late.depth > 0) & (late.depth < NEARER_THAN_M)
    if floor := td.find_floor(late):
        is_near &= floor.heights(late.point_cloud()) > ABOVE_FLOOR_M
    _, labels = cv2.connectedComponents(is_near.astype(np.uint8))
    largest = is_near & (labels == np.bincount(labels[is_near], minlength=1).argmax())
    return cv2.resize(largest.astype(np.uint8), frame.color.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)


propagator, due_s = MaskPropagator(), None
with td.Live(sys.argv[1] if len(sys.argv) > 1 else "synthetic") as live:
    for frame in live:
        carried = propagator.watch(frame)
        if due_s is None:
            due_s, held = frame.timestamp, carried
        elif frame.measurement.timestamp >= due_s:
            held, due_s = segment(frame), frame.measurement.timestamp + SEGMENT_EVERY_S
            propagator.push_mask(held, frame.measurement.timestamp)
        if not show(
            "the segmenter's last mask | trackdepth", overlay(frame.color, held), overlay(frame.color, carried)
        ):
            break
