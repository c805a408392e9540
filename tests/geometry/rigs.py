"""Cameras and rigs that the geometry tests and benchmarks share."""

import cv2
import numpy as np

import trackdepth as td

# A wide lens whose model folds back in the corners of the image, as a time-of-flight camera's does.
WIDE_LENS = (0.55, -0.02, 2e-4, -7e-4, -0.0027, 0.89, 0.086, -0.014)


def camera(width, height, focal, distortion=()):
    return td.Camera(width, height, focal, focal * 1.002, width / 2 + 1.3, height / 2 - 2.1, distortion)


def pose(degrees=(0, 0, 0), metres=(0, 0, 0)):
    transform = np.eye(4)
    transform[:3, :3] = cv2.Rodrigues(np.radians(degrees).astype(float))[0]
    transform[:3, 3] = metres
    return transform
