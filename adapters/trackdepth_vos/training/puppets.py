"""Flat jointed figures that stand in for people, animals and vehicles: textured parts that swing, bend and turn."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from trackdepth_vos.training.textures import SIDE_PX, natural_color, texture

_ANGLES = np.linspace(0, 2 * np.pi, 28, endpoint=False)

Curve = Callable[[float], float]  # of the time in frames


def wave(random: np.random.Generator, speed: float, most: float = np.inf) -> Curve:
    """A smooth wandering from 0, at about `speed` a frame, and no wider than `most`."""
    rate, phase = random.uniform(0.1, 0.7), random.uniform(0, 2 * np.pi)
    width = float(np.clip(random.normal(0, speed) / rate, -most, most))
    return lambda time: width * (math.sin(rate * time + phase) - math.sin(phase))


def pose(at: Any = (0, 0), angle: float = 0, scale_x: float = 1, scale_y: float = 1) -> np.ndarray:
    """The 3x3 matrix that scales, turns, and then moves by the pair `at`."""
    (x, y), cos, sin = at, math.cos(angle), math.sin(angle)
    return np.array([[cos * scale_x, -sin * scale_y, x], [sin * scale_x, cos * scale_y, y], [0, 0, 1]])


@dataclass(frozen=True, eq=False)
class Part:
    """Lengths are in the figure's own unit, about its radius."""

    parent: int | None
    joint: np.ndarray  # the pose at rest, in the parent's axes
    outline: np.ndarray  # Nx2
    ripple: np.ndarray  # 2xNx2: two ways in which the outline flutters
    hole: float  # the share of the outline that is cut from its middle, as in a wheel
    skin: np.ndarray
    skin_pose: np.ndarray  # from the part's axes to the texture's
    swing: Curve
    stretch: Curve
    slide: Curve  # of the texture, as when a round thing turns
    flutter: tuple[Curve, Curve]
    depth: float
    slip: np.ndarray | None  # Nx2 from its outline to that of its mask; None if the mask leaves it out

    def outlines(self, time: float) -> list[np.ndarray]:
        outline = self.outline + self.flutter[0](time) * self.ripple[0] + self.flutter[1](time) * self.ripple[1]
        middle = outline.mean(axis=0)
        return [outline, middle + self.hole * (outline - middle)] if self.hole else [outline]


class Puppet:
    """`pace` scales every motion. Some of its colours are taken from `palette`, to blend in with the scene."""

    def __init__(self, random: np.random.Generator, radius_px: float, pace: float, palette: list[np.ndarray]) -> None:
        self._random, self._radius_px = random, radius_px
        self._pace = pace * (0.15 if random.random() < 0.22 else 1)  # a vehicle hardly bends
        self._slip = random.choice([0, 0.7, 1.5], p=[0.3, 0.45, 0.25]) / radius_px  # people draw masks a little off
        self._colors = [
            palette[random.integers(len(palette))] + random.normal(0, 10, 3)
            if random.random() < 0.35
            else natural_color(random)
            for _ in range(random.integers(2, 7))
        ]
        self._contrast = random.uniform(0.3, 1.4)
        self.parts: list[Part] = []
        limbs = random.choice([0, 2, 3, 4, 5, 6, 7], p=[0.1, 0.1, 0.1, 0.2, 0.25, 0.15, 0.1])
        length = random.uniform(0.7, 1.3) if limbs else 1.8
        width = length * random.uniform(0.3, 0.6 if random.random() < 0.6 else 1.0)
        body = self._add(None, pose((0, 0), random.uniform(0, 2 * np.pi)) @ pose((-length / 2, 0)), length, width, 0.03)
        agility = random.choice([0.02, 0.1, 0.2], p=[0.2, 0.45, 0.35])
        for _ in range(limbs):
            self._add_limb(body, agility)
        for _ in range(random.integers(0, 4)):  # clothes, bags and riders
            joint = pose((random.uniform(0, length), random.normal(0, width / 4)), random.uniform(0, 2 * np.pi))
            self._add(body, joint, length * random.uniform(0.2, 0.7), width * random.uniform(0.3, 1), 0.03)

    def posed(self, time: float, placement: np.ndarray) -> Iterator[tuple[Part, np.ndarray]]:
        """Each part and its pose in the picture, from back to front."""
        poses: list[np.ndarray] = []
        for part in self.parts:
            base = (
                placement @ pose((0, 0), 0, self._radius_px, self._radius_px)
                if part.parent is None
                else poses[part.parent]
            )
            poses.append(base @ part.joint @ pose((0, 0), part.swing(time)))
        for part, own in sorted(zip(self.parts, poses, strict=True), key=lambda pair: pair[0].depth):
            yield part, own @ pose((0, 0), 0, 1, np.exp(part.stretch(time)))

    def _add_limb(self, parent: int, agility: float) -> None:
        random, outline = self._random, self.parts[parent].outline
        middle, root = outline.mean(axis=0), outline[random.integers(len(outline))]
        angle = np.arctan2(*(root - middle)[::-1]) + random.normal(0, 0.5)
        joint, kind = pose((middle + 0.7 * (root - middle)), angle), random.random()
        if kind < 0.12:  # a wheel, or a racket
            size = random.uniform(0.3, 0.8)
            self._add(parent, joint, size, size * random.uniform(0.6, 1), 0.02, hole=random.choice([0, 0.7, 0.85]))
            return
        width = random.uniform(0.012, 0.06) if kind < 0.28 else random.uniform(0.1, 0.32)
        for _ in range(random.integers(1, 4)):
            length = random.uniform(0.25, 0.6)
            parent = self._add(parent, joint, length, width, agility)
            joint, width = pose((0.85 * length, 0), random.normal(0, 0.6)), width * random.uniform(0.6, 1.0)

    def _add(
        self, parent: int | None, joint: np.ndarray, length: float, width: float, agility: float, hole: float = 0
    ) -> int:
        random, pace = self._random, self._pace
        power = 1.0 if hole else random.uniform(0.35, 1.1)  # from a box to an ellipse
        unit = np.column_stack([np.sign(side) * np.abs(side) ** power for side in (np.cos(_ANGLES), np.sin(_ANGLES))])
        orders = np.arange(2, 8)[:, None]
        bumps = (
            random.normal(0, 1, (3, 6, 1)) / orders * np.sin(orders * _ANGLES + random.uniform(0, 7, (3, 6, 1)))
        ).sum(1)
        shape = unit * (length / 2, width / 2)
        color, other = (self._colors[index] for index in random.integers(len(self._colors), size=2))
        slip = self._slip * unit * (random.normal(0.1, 0.6) + bumps[1, :, None])
        zoom = self._radius_px * random.uniform(0.4, 1.6)
        self.parts.append(
            Part(
                parent,
                joint,
                shape * (1 + random.uniform(0, 0.25) * bumps[0, :, None]) + (length / 2, 0),
                shape * bumps[1:, :, None],
                hole,
                texture(random, color * random.uniform(0.75, 1.15), other, self._contrast * random.uniform(0.4, 1.3)),
                pose(random.uniform(0, SIDE_PX, 2), random.uniform(0, 7), zoom, zoom),
                wave(random, agility * pace, 1.0),
                wave(random, 0.04 * pace, 0.3),
                wave(random, 0.1 * width * pace),
                (wave(random, 0.04 * pace, 0.2), wave(random, 0.04 * pace, 0.2)),
                random.random(),
                None if parent is not None and random.random() < 0.05 else slip,
            )
        )
        return len(self.parts) - 1
