"""The body and its fingers in metres, over the colour and from the side.

python demos/body_and_hands.py [SOURCE]
"""

import sys

import cv2
import numpy as np
from trackdepth_mediapipe import BodyTracker
from window import show

import trackdepth as td

SIDE_VIEW_M = 2.4
MEASURED, INFERRED = (80, 255, 120), (255, 170, 40)


def draw(picture: np.ndarray, pixels: np.ndarray, body: td.Body, parents: np.ndarray) -> None:
    points = pixels.round().astype(int).tolist()
    for point, parent, state in zip(points[1:], parents[1:], body.states[1:], strict=True):
        cv2.line(picture, point, points[parent], MEASURED if state == "measured" else INFERRED, 1, cv2.LINE_AA)


source = sys.argv[1] if len(sys.argv) > 1 else "synthetic"
with BodyTracker(hands=True) as tracker, td.Live(source, tracker=tracker) as live:
    for frame, bodies in iter(live.wait_for_bodies, None):
        height, width = frame.color.shape[:2]
        front, side = frame.color.copy(), np.zeros((height, height, 3), np.uint8)
        for body in bodies:
            draw(front, frame.camera.resized(width, height).project(body.positions), body, tracker.skeleton.parents)
            z_and_y = (body.positions - bodies[0].position("pelvis"))[:, [2, 1]]
            draw(side, (z_and_y / SIDE_VIEW_M + 0.5) * height, body, tracker.skeleton.parents)
        distances = [f"{body.position('right_index_tip')[2]:.2f} m" for body in bodies]
        if not show(f"right fingertip: {', '.join(distances) or 'nobody in view'}", front, side):
            break
