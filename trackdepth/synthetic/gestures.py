"""What the arms do. An arm's key is the 11 numbers that `Pose.arms` describes."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from trackdepth.synthetic.curves import PEAK_TO_MEAN_SPEED, Keyframes

ARM_LENGTH_M = 0.52
SHORTEST_MOVE_S = 0.1
FAST_M_PER_S, EASY_M_PER_S = 5.3, 2.5

FIST, LOOSE, OPEN, POINTING = (1.0,) * 5, (0.25,) * 5, (-0.15,) * 5, (0.8, -0.1, 1.0, 1.0, 1.0)
CHAMBER = (0.3, -0.75, 0.1, 0.36, -0.4, 0.0, *FIST)
PUNCH = (-0.05, -0.12, 0.7, 0.97, 0.2, 0.0, *FIST)
GUARD = (-0.1, 0.1, 0.25, 0.5, 0.0, 0.0, *FIST)
LOW = (1.0, -1.25, -0.3, 0.96, 0.0, 0.0, *LOOSE)
SIDE = (1.35, 0.05, 0.2, 0.96, 0.3, -0.3, *OPEN)
HIGH = (0.9, 1.0, 0.3, 0.92, 0.9, 0.0, *OPEN)
ACROSS = (-0.45, -0.05, 0.8, 0.93, 0.0, 0.2, *LOOSE)
WAVE_OUT = (1.15, 0.35, 0.0, 0.72, 1.5, -0.4, *OPEN)
WAVE_IN = (0.6, 0.45, 0.3, 0.62, 1.1, -0.4, *OPEN)
BENT = (0.2, -1.0, 0.1, 0.68, 0.0, 0.0, *LOOSE)
POINT = (0.5, 0.15, 0.4, 0.95, 0.3, 0.0, *POINTING)
CROSSED_UNDER = (-0.85, -0.4, 0.75, 0.8, -0.3, 0.3, *LOOSE)
CROSSED_OVER = (-0.75, -0.1, 0.95, 0.84, -0.3, 0.3, *LOOSE)


class Move(NamedTuple):
    """Where both arms go next, how fast the faster hand gets on the way, and how long they rest there."""

    left: tuple[float, ...]
    right: tuple[float, ...]
    peak_m_per_s: float = FAST_M_PER_S
    rest_s: float = 0.04


PUNCHES = [Move(CHAMBER, GUARD), Move(PUNCH, CHAMBER), Move(CHAMBER, PUNCH), Move(GUARD, GUARD, EASY_M_PER_S)]
OTHER_FIGURES = [
    [Move(SIDE, SIDE), Move(CROSSED_OVER, CROSSED_UNDER, rest_s=0.3), Move(SIDE, LOW)],
    [Move(LOW, LOW), Move(HIGH, HIGH, rest_s=0.1)],
    [Move(SIDE, LOW), Move(ACROSS, CHAMBER), Move(LOW, SIDE), Move(CHAMBER, ACROSS)],
    [Move(WAVE_OUT, LOW), Move(WAVE_IN, WAVE_OUT, EASY_M_PER_S), Move(WAVE_OUT, WAVE_IN, EASY_M_PER_S)],
    [Move(LOW, POINT, rest_s=0.15), Move(HIGH, SIDE)],
]

Repertoire = Callable[[np.random.Generator], list[Move]]


def exercise(rng: np.random.Generator) -> list[Move]:
    """Punches, and between them swipes, waves and crossed arms in a random order."""
    figures = [figure for i in rng.permutation(len(OTHER_FIGURES)) for figure in (OTHER_FIGURES[i], PUNCHES)]
    return [move for figure in figures for move in (figure if rng.random() < 0.5 else map(_swap_arms, figure))]


def handle_things(rng: np.random.Generator) -> list[Move]:
    """Both hands busy in front of the waist, as over a table."""
    low, high = (-0.6, -0.8, 0.1, 0.55, -0.6, -0.5, *OPEN), (0.6, -0.2, 0.9, 0.97, 0.9, 0.5, *(0.7,) * 5)
    return [Move(tuple(left), tuple(right), EASY_M_PER_S) for left, right in rng.uniform(low, high, (16, 2, len(low)))]


def stand_about(rng: np.random.Generator) -> list[Move]:
    """Arms that mostly hang, with a gesture now and then."""
    keys = (LOW, LOW, LOW, LOW, BENT, BENT, POINT, GUARD)
    return [Move(keys[left], keys[right], EASY_M_PER_S, 0.2) for left, right in rng.integers(len(keys), size=(10, 2))]


def moves_to_keyframes(moves: list[Move], rng: np.random.Generator) -> Keyframes:
    """No move is made quite the same way twice."""
    keys = np.array([(move.left, move.right) for move in moves])
    keys[..., :3] += rng.normal(0, 0.06, keys[..., :3].shape)
    seconds = []
    for (start, end), (done, move) in zip(pairwise([*keys, keys[0]]), pairwise([*moves, moves[0]]), strict=True):
        travel_s = PEAK_TO_MEAN_SPEED * _longest_hand_path_m(start, end) / move.peak_m_per_s
        seconds += [done.rest_s, max(travel_s, SHORTEST_MOVE_S)]
    return Keyframes(np.repeat(keys, 2, axis=0), np.array(seconds))


def _swap_arms(move: Move) -> Move:
    return move._replace(left=move.right, right=move.left)


def _longest_hand_path_m(start: np.ndarray, end: np.ndarray) -> float:
    _, upward, _, reach = (start + end).T[:4] / 2
    outward_step, upward_step, _, reach_step = (end - start).T[:4]
    steps = [reach * np.cos(upward) * outward_step, reach * upward_step, reach_step]
    return ARM_LENGTH_M * float(np.linalg.norm(steps, axis=0).max())
