"""The network's input planes, one value for each cell.

Every feature is a ratio of depths, a difference of colours or a motion, so the network is blind to scale, to
direction and to what things look like.
"""

import numpy as np

from trackdepth.kernels import float32, inlined, kernel

# Each candidate's mean depth, and the range of depth within the cell, relative to the depth carried along the flow.
HELD, STEADY, BEHIND, FRONT, NEAR, FAR, RANGE = range(7)
# How far the new colour is from the colour that goes with a candidate.
CARRIED_GAP, HELD_GAP, BEHIND_GAP, FRONT_GAP, FAR_GAP = range(7, 12)
# The flow less the camera's; the flow since the last frame, which blurs; and how much the front's flow differs.
MOVED, STEP, FRONT_SLIP = range(12, 15)
# The change of depth that each of the table's speeds would have made by now.
SPEED, LAST_SPEED, UNREST = range(15, 18)
CARRIED_INVENTED, HELD_INVENTED, UNSURE, SUPPORT, NOISE, AGE, FEATURES = range(18, 25)
# The changes of depth that the network weighs: by each of three speeds, and a nudge of its own where things move.
BY_SPEED, BY_LAST_SPEED, BY_TREND, NUDGE, CUES = range(5)

# What counts as large, before each feature is squashed into -1..1.
_LARGE_DEPTH_SHARE = 0.05
_LARGE_CHANGE_SHARE = 0.03
_LARGE_NOISE_SHARE = 0.006
_LARGE_GAP = 12.0  # grey levels
_LARGE_MOTION_PX = 1.5
_LARGE_AGE_S = 0.1
_LARGE_OTHERWISE = 0.5
_NUDGE_SHARE = float32(0.02)


@kernel
def remove_units(features: np.ndarray, cues: np.ndarray, z: np.ndarray, age: float, start: int, stop: int) -> None:
    """In place, on flat planes from `start` to `stop`: speeds become changes, and features become ratios in -1..1."""
    z = z[start:stop]
    per_z = float32(1) / z
    for cue in range(NUDGE):
        change = cues[cue, start:stop]
        for index in range(len(z)):
            change[index] *= age
    moved, nudge = features[MOVED, start:stop], cues[NUDGE, start:stop]
    for index in range(len(z)):
        nudge[index] = _NUDGE_SHARE * z[index] * min(moved[index] * float32(1 / _LARGE_MOTION_PX), float32(1))
    # Age is shown only where something moves, so that a still scene comes out the same at any age.
    ages, change = features[AGE, start:stop], cues[BY_SPEED, start:stop]
    for index in range(len(z)):
        moving = (nudge[index] + abs(change[index])) * per_z[index] / _NUDGE_SHARE
        ages[index] = min(moving, float32(1)) * age * float32(1 / _LARGE_AGE_S)

    for feature in range(FEATURES):
        plane, scale = features[feature, start:stop], _scale_of(feature, age)
        if feature <= RANGE:
            for index in range(len(z)):
                plane[index] = _squashed((plane[index] * per_z[index] - float32(1)) * scale)
        elif SPEED <= feature <= UNREST or feature == NOISE:
            for index in range(len(z)):
                plane[index] = _squashed(plane[index] * per_z[index] * scale)
        else:
            for index in range(len(z)):
                plane[index] = _squashed(plane[index] * scale)


@inlined
def _scale_of(feature: int, age: float) -> float:
    if feature <= RANGE:
        return float32(1 / _LARGE_DEPTH_SHARE)
    if feature <= FAR_GAP:
        return float32(1 / _LARGE_GAP)
    if feature <= FRONT_SLIP:
        return float32(1 / _LARGE_MOTION_PX)
    if feature <= UNREST:
        return float32(age / _LARGE_CHANGE_SHARE)
    return float32(1 / (_LARGE_NOISE_SHARE if feature == NOISE else _LARGE_OTHERWISE))


@inlined
def _squashed(value: float) -> float:
    return value / (float32(1) + abs(value))
