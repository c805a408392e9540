"""A colour camera's faults: motion blur, flicker, noise and a soft lens."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from trackdepth.geometry.camera import Camera
from trackdepth.synthetic.noise import white_noise
from trackdepth.synthetic.renderer import render_color
from trackdepth.synthetic.scene import Scene

FEWEST_SAMPLES, MOST_SAMPLES = 2, 8
SAMPLE_SPACING_PX = 1.5
HUNTING_HZ = 0.7


@dataclass(frozen=True)
class ColorSensor:
    """The defaults are the reference scene's. An exposure is centred on its frame's timestamp."""

    exposure_s: float = 0.003
    noise_levels: float = 3.0  # the standard deviation in each channel, before the lens softens it
    flicker: float = 0.03  # amplitude, as a share of each pixel's value
    flicker_hz: float = 100.0
    hunting: float = 0.0  # the amplitude of automatic exposure's slow swings, likewise
    softness_px: float = 0.0
    # The fastest motion to be blurred with no visible steps; 4.5 m/s across the view at 2.25 m.
    sweep_radians_per_s: float = 2.0

    def capture(self, scene: Scene, time: float, camera: Camera, rng: np.random.Generator) -> np.ndarray:
        blur_px = self.sweep_radians_per_s * self.exposure_s * camera.fx
        samples = min(max(math.ceil(blur_px / SAMPLE_SPACING_PX), FEWEST_SAMPLES), MOST_SAMPLES)
        gain = 1 + self.flicker * math.sin(2 * math.pi * self.flicker_hz * time)
        gain *= 1 + self.hunting * math.sin(2 * math.pi * HUNTING_HZ * time)
        shutter = time + self.exposure_s * np.array([-0.5, 0.5])
        clean = cv2.cvtColor(render_color(scene, shutter, camera, samples, gain), cv2.COLOR_RGBA2RGB)
        rgb = cv2.addWeighted(clean, 1, white_noise(rng, clean.shape), self.noise_levels, 0, dtype=cv2.CV_8U)
        return cv2.GaussianBlur(rgb, (0, 0), self.softness_px) if self.softness_px else rgb


def random_color_sensor(rng: np.random.Generator, fps: float, sweep_radians_per_s: float) -> ColorSensor:
    exposure_s = min(1 / fps, 1 / 30) * rng.uniform(0.1, 0.95)
    flicker_hz = rng.choice([100.0, 120.0])
    return ColorSensor(
        exposure_s=exposure_s,
        noise_levels=0.7 * 10 ** rng.random(),
        # A long exposure averages flicker away.
        flicker=0.07 * rng.random() ** 2 * abs(np.sinc(flicker_hz * exposure_s)),
        flicker_hz=flicker_hz,
        hunting=rng.uniform(-0.15, 0.15) if rng.random() < 0.25 else 0.0,
        softness_px=rng.uniform(0.4, 1.0) if rng.random() < 0.6 else 0.0,
        sweep_radians_per_s=sweep_radians_per_s,
    )
