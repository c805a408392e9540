"""An avatar, drawn from its bones and, if you give an address, sent to an app that receives VMC.

python demos/avatar_over_vmc.py [SOURCE] [--to 127.0.0.1:39539]
"""

import argparse
from contextlib import nullcontext

import cv2
import numpy as np
from trackdepth_games import VmcSender
from trackdepth_mediapipe import BodyTracker
from window import show

import trackdepth as td

VIEW_PX, PIXELS_PER_M, FLOOR_PX = 480, 200, 450
AHEAD_S = 0.011  # until the receiver shows it


def drawn(pose: td.AvatarPose, axis: int) -> np.ndarray:
    """From the front if `axis` is 0, and from the side if it is 2."""
    picture = np.full((VIEW_PX, VIEW_PX, 3), 24, np.uint8)
    picture[FLOOR_PX:] = 60
    pixels = (pose.positions[:, [axis, 1]] * (PIXELS_PER_M, -PIXELS_PER_M) + (VIEW_PX / 2, FLOOR_PX)).astype(int)
    for pixel, parent in zip(pixels[1:], pose.parents[1:], strict=True):
        cv2.line(picture, pixel, pixels[parent], (120, 220, 255) if pose.is_tracked else (110,) * 3, 2, cv2.LINE_AA)
    return picture


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("source", nargs="?", default="synthetic")
parser.add_argument("--to", metavar="HOST:PORT", help="without it, nothing is sent")
arguments = parser.parse_args()

avatar = td.Avatar(recenter=True)
with (
    VmcSender(arguments.to) if arguments.to else nullcontext() as vmc,
    BodyTracker() as tracker,
    td.Live(arguments.source, tracker=tracker) as live,
):
    for frame in live:
        if pose := avatar.update(live.bodies_at(live.now() + AHEAD_S), frame):
            if vmc:
                vmc.send(pose)
            if not show(f"sending to {arguments.to or 'nobody'}", drawn(pose, 0), drawn(pose, 2)):
                break
