"""Two corrections for an arm that points at the camera, which would otherwise seem to reach too far.

`arms` holds rows of joints, each beginning with a shoulder, its elbow and its wrist.
"""

import numpy as np

# How much deeper under the surface a shoulder, elbow and wrist lie when the limb that covers them is seen end on.
_COVERS_M = np.array([0.045, 0.035, 0.025])
_COVER_POWERS = np.array([6.0, 2.0, 1.5])  # of the cosine between that limb and the line of sight


def cover_depths(arms: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """How much too near each joint is read.

    The upper arm covers the shoulder, the forearm the elbow, and the hand, taken as in line with it, the wrist.
    """
    ends = positions[arms[:, [1, 2, 2]]]
    limbs = positions[arms[:, [0, 1, 1]]] - ends
    cosines = (limbs * ends).sum(axis=2) / (np.linalg.norm(limbs, axis=2) * np.linalg.norm(ends, axis=2) + 1e-9)
    depths_m = np.zeros(len(positions))
    depths_m[arms[:, :3]] = _COVERS_M * np.maximum(cosines, 0) ** _COVER_POWERS
    return depths_m


def nearest_in_reach(arms: np.ndarray, rays: np.ndarray, z: np.ndarray, lengths_m: np.ndarray) -> np.ndarray:
    """The depth at which each wrist's ray comes within its arm's length of the shoulder, or else closest to it."""
    shoulders, wrist_rays = rays[arms[:, 0]] * z[arms[:, :1]], rays[arms[:, 2]]
    squares = (wrist_rays**2).sum(axis=1)
    closest_m = (shoulders * wrist_rays).sum(axis=1) / squares
    squared_gaps = (shoulders**2).sum(axis=1) - closest_m**2 * squares
    return closest_m - np.sqrt(np.maximum(lengths_m[arms[:, 1:3]].sum(axis=1) ** 2 - squared_gaps, 0) / squares)
