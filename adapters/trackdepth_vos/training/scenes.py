"""Synthetic clips with true masks: a puppet among clutter, shadows and look-alikes, filmed by a shaky camera."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from trackdepth_vos.training.brushes import draw_part, mapped, sampled, smeared
from trackdepth_vos.training.puppets import Curve, Part, Puppet, pose, wave
from trackdepth_vos.training.textures import clouds, natural_color, texture

_BACKDROP_PX = 512
_BYTE_DEVIATION = 74  # of uniformly random bytes


@dataclass(frozen=True, eq=False)
class _Actor:
    puppet: Puppet
    start: np.ndarray
    velocity: np.ndarray  # pixels a frame
    wobble: tuple[Curve, ...]  # of x, y, angle, and the logarithms of width and size
    label: int

    def placement(self, time: float) -> np.ndarray:
        x, y, angle, width, size = (curve(time) for curve in self.wobble)
        return pose((self.start + self.velocity * time + (x, y)), angle, np.exp(width + size), np.exp(size))


class PuppetScene:
    """The subject has the id 1, and starts near the middle. Time is counted in frames."""

    def __init__(self, seed: int, size: tuple[int, int] = (320, 288)) -> None:
        self._random = random = np.random.default_rng(seed)
        self._size, self._middle = size, np.array(size) / 2
        self._pace = pace = float(random.choice([0.15, 0.7, 1.3, 2.0], p=[0.13, 0.3, 0.37, 0.2]))
        self._palette = [natural_color(random) for _ in range(5)]
        self._radius = radius = min(size) * random.uniform(0.06 if random.random() < 0.2 else 0.22, 0.36)
        self._pan = random.normal(0, 1, 2) * (8, 2.5) * pace * random.choice([0, 0.3, 1, 1.6])
        self._camera = [wave(random, speed * pace * self._pan.any()) for speed in (2.5, 2.0, 0.004, 0.008)]
        self._backdrop, self._parallax = self._paint_backdrop(), random.normal(0, 0.002) * self._pan[0]
        self._ripples = [clouds(random, 0.9, 48) for _ in range(2)] if random.random() < 0.25 else []

        start = self._middle + random.normal(0, 1, 2) * self._middle * random.choice([0.1, 0.45], p=[0.88, 0.12])
        subject = self._actor(radius, start.clip(0, size), random.normal(0, 1, 2) * (3.5, 2) * pace, pace, label=1)
        behind = [self._extra(subject) for _ in range(random.integers(0, 4))]
        in_front = [self._extra(subject) for _ in range(random.choice([0, 1, 2], p=[0.62, 0.3, 0.08]))]
        self._actors = [*behind, subject, *in_front]
        self._vanishes_at = random.integers(2, 6) if random.random() < 0.015 else np.inf
        self._shadow = random.uniform(0.1, 0.7) if random.random() < 0.45 else 0.0
        self._shadow_pose = pose(
            (random.normal(0, 0.35) * radius, radius * random.uniform(0.2, 0.9)),
            random.normal(0, 0.4),
            1,
            random.uniform(0.2, 0.7),
        )
        self._exposure = random.choice([0, 0.25, 0.6]) * random.uniform(0.5, 1)  # as a share of a frame
        self._gain = wave(random, random.choice([0.003, 0.02]), 0.2)
        self._softness_px, self._noise_levels = random.uniform(0.3, 0.8), random.exponential(1.5)
        self._quality = random.integers(55, 130)  # of JPEG; above 100 there is none
        self._slack = int(random.choice([1, 1, 3, 5]))  # drawn masks close narrow gaps

    def frames(self, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """RGB frames and their masks."""
        for time in range(count):
            rgb, ids = self._draw_backdrop(time), np.zeros(self._size[::-1], np.uint8)
            for actor in self._actors:
                if actor.label and time >= self._vanishes_at:
                    continue
                now, soon = (self._shake(at) @ actor.placement(at) for at in (time, time + self._exposure))
                parts = list(actor.puppet.posed(time, now))
                if actor.label and self._shadow:
                    self._draw_shadow(rgb, parts, now, time)
                later = actor.puppet.posed(time + self._exposure, soon)
                for (part, here), (_, there) in zip(parts, later, strict=True):
                    draw_part(rgb, ids, part, here, there, time, actor.label)
            cv2.morphologyEx(ids, cv2.MORPH_CLOSE, np.ones((self._slack,) * 2, np.uint8), ids)
            yield self._develop(rgb, time), ids

    def _actor(self, radius: float, start: np.ndarray, velocity: np.ndarray, pace: float, label: int = 0) -> _Actor:
        speeds = (1.5, 2.0, self._random.choice([0.01, 0.03, 0.08]), 0.025, 0.012)
        wobble = tuple(wave(self._random, speed * pace) for speed in speeds)
        return _Actor(Puppet(self._random, radius, pace, self._palette), start, velocity, wobble, label)

    def _extra(self, subject: _Actor) -> _Actor:
        """Scenery that passes with the backdrop, or another mover."""
        random, angle = self._random, self._random.uniform(0, 2 * np.pi)
        start = subject.start + np.array([np.cos(angle), np.sin(angle)]) * self._radius * random.uniform(0.8, 2)
        radius = self._radius * random.uniform(0.4, 1.2)
        if random.random() < 0.6:
            return self._actor(radius, start, self._pan * random.uniform(0.9, 1.5), 0)
        return self._actor(radius, start, subject.velocity + random.normal(0, 4, 2) * self._pace, self._pace)

    def _paint_backdrop(self) -> np.ndarray:
        random, side = self._random, _BACKDROP_PX
        backdrop = np.zeros((side, side, 3), np.uint8)
        for layer in range(random.integers(2, 13)):
            color, other = (self._palette[index] for index in random.integers(len(self._palette), size=2))
            skin = texture(random, color * random.uniform(0.7, 1.2), other, random.uniform(0.1, 1.4))
            zoom = random.uniform(0.4, 1.3)
            lay = pose((0, 0), random.choice([0, random.uniform(0, 7)]), zoom, zoom * random.choice([1, 1, 2]))
            left, top = random.integers(0, int(side * 0.7), 2) * (random.random() < 0.6, 1) if layer else (0, 0)
            region = (
                backdrop[top:, left:]
                if random.random() < 0.5 or not layer
                else backdrop[top : top + random.integers(4, 200), left : left + random.integers(4, 300)]
            )
            region[:] = sampled(skin, lay, region.shape[1::-1])
        return cv2.GaussianBlur(backdrop, (0, 0), random.uniform(0.8, 2.5)) if random.random() < 0.2 else backdrop

    def _shake(self, time: float) -> np.ndarray:
        x, y, angle, zoom = (curve(time) for curve in self._camera)
        return pose((self._middle + np.array([x, y])), angle, np.exp(zoom), np.exp(zoom)) @ pose(-self._middle)

    def _draw_backdrop(self, time: float) -> np.ndarray:
        shear = np.array([[1, self._parallax * time, 0], [0, 1, 0], [0, 0, 1]])  # nearer ground passes faster
        placed = (
            self._shake(time)
            @ pose(self._middle + self._pan * time)
            @ shear
            @ pose((-_BACKDROP_PX / 2, -_BACKDROP_PX / 2))
        )
        rgb = sampled(self._backdrop, np.linalg.inv(placed), self._size)
        if self._ripples:  # water, or leaves in the wind
            waves = cv2.merge([np.sin(2 * ripple + time * self._pace) for ripple in self._ripples]).astype(np.float32)
            flags = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
            rgb = cv2.remap(rgb, 2 * cv2.resize(waves, self._size), None, flags, borderMode=cv2.BORDER_REFLECT)
        return smeared(rgb, self._pan * self._exposure)

    def _draw_shadow(
        self, rgb: np.ndarray, parts: list[tuple[Part, np.ndarray]], placed: np.ndarray, time: float
    ) -> None:
        shade, cast = np.full(rgb.shape, 255, np.uint8), placed @ self._shadow_pose @ np.linalg.inv(placed)
        for part, here in parts:
            cv2.fillPoly(
                shade, [mapped(part.outlines(time)[0], cast @ here).astype(np.int32)], (255 * self._shadow,) * 3
            )
        cv2.multiply(rgb, cv2.blur(shade, (5, 3)), rgb, 1 / 255)

    def _develop(self, rgb: np.ndarray, time: float) -> np.ndarray:
        rgb = cv2.GaussianBlur(rgb, (5, 5), self._softness_px)
        grain = np.frombuffer(self._random.bytes(rgb.size), np.uint8).reshape(rgb.shape)
        strength = self._noise_levels / _BYTE_DEVIATION
        rgb = cv2.addWeighted(rgb, np.exp(self._gain(time)), grain, strength, -strength * 127.5)
        if self._quality > 100:
            return rgb
        _, encoded = cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, int(self._quality)])
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
