"""A depth camera's faults. Pixels here are the depth image's."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from trackdepth.geometry.camera import Camera
from trackdepth.synthetic.noise import smooth_noise, white_noise
from trackdepth.synthetic.renderer import Geometry

EDGE_STEP = 0.03  # the smallest step that counts as an edge, as a share of the distance
EDGE_GRAIN_PX = 3.0
SHADOW_MARGIN_PX = 0.5
NO_ECHO_BIAS = 3.5  # in standard deviations of the field that decides drop-outs
FRESH_DROPOUT_SHARE = 0.4


@dataclass(frozen=True)
class DepthSensor:
    """Every fault is off by default. Noise and steps are metres at 1 m, and grow as distance squared."""

    misregistration_px: tuple[float, float] = (0.0, 0.0)
    zoom_error: float = 0.0
    lag_s: float = 0.0  # depth is really captured this long after its timestamp
    edge_jitter_px: float = 0.0
    fattening_px: int = 0  # near things grow by this much
    edge_smear: float = 0.0  # the share of edge pixels that float between the two surfaces
    edge_holes_px: float = 0.0  # mean width
    projector_offset_m: float = 0.0  # to the right; what it cannot light has no reading
    dropout_level: float = np.inf  # blobs are lost where a Gaussian field, raised on dark surfaces, exceeds this
    dropout_grain_px: float = 10.0
    white_noise_m: float = 0.0
    blotchy_noise_m: float = 0.0
    blotch_px: float = 8.0
    disparity_step_m: float = 0.0
    range_m: tuple[float, float] = (0.0, np.inf)
    blind_border: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)  # left, top, right, bottom; shares of a side
    pattern_seed: int = 0  # of the faults that stay put from frame to frame

    def true_camera(self, camera: Camera) -> Camera:
        """The camera that depth is really seen through, when its calibration says `camera`."""
        (dx, dy), zoom = self.misregistration_px, 1 + self.zoom_error
        return replace(camera, fx=camera.fx * zoom, fy=camera.fy * zoom, cx=camera.cx + dx, cy=camera.cy + dy)

    def coarser(self, scale: int) -> "DepthSensor":
        """The same sensor read out at 1/`scale` of the size: its faults cover the same share of the view."""
        dx, dy = self.misregistration_px
        return replace(
            self,
            misregistration_px=(dx / scale, dy / scale),
            edge_jitter_px=self.edge_jitter_px / scale,
            fattening_px=self.fattening_px // scale,
            edge_smear=self.edge_smear / scale,
            edge_holes_px=self.edge_holes_px / scale,
            dropout_grain_px=self.dropout_grain_px / scale,
            blotch_px=self.blotch_px / scale,
        )

    def measure(self, seen: Geometry, camera: Camera, rng: np.random.Generator) -> np.ndarray:
        depth = self._spoil_edges(seen.depth, rng)
        lost = self._edge_holes(depth, rng) | self._shadows(depth, camera) | self._dropouts(seen.echo, rng)
        depth = self._add_noise(self._smear_edges(depth, rng), rng)
        lost |= (depth <= self.range_m[0]) | (depth > self.range_m[1])
        depth[lost] = 0
        left, top, right, bottom = (np.array(self.blind_border) * (camera.size * 2)).round().astype(int)
        depth[:top] = depth[camera.height - bottom :] = depth[:, :left] = depth[:, camera.width - right :] = 0
        return depth

    def _spoil_edges(self, depth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Outlines move; the surfaces within them do not."""
        moved = depth
        if self.fattening_px:
            moved = cv2.erode(moved, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * self.fattening_px + 1,) * 2))
        if self.edge_jitter_px:
            rows, columns = np.indices(depth.shape, np.float32)
            x, y = (at + self.edge_jitter_px * smooth_noise(rng, depth.shape, EDGE_GRAIN_PX) for at in (columns, rows))
            moved = cv2.remap(moved, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
        return np.where(np.abs(moved - depth) > EDGE_STEP * depth, moved, depth)

    def _smear_edges(self, depth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if not self.edge_smear:
            return depth
        return np.where(rng.random(depth.shape, np.float32) < self.edge_smear, cv2.blur(depth, (3, 3)), depth)

    def _edge_holes(self, depth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A band along each edge, whose width wavers between the whole numbers round `edge_holes_px`."""
        if not self.edge_holes_px:
            return np.zeros(depth.shape, bool)
        # Inverse depth is linear on any plane, so even a grazing one has no edges.
        bend = cv2.Laplacian(1 / depth, -1, borderType=cv2.BORDER_REPLICATE) * depth
        far_side, near_side = bend > EDGE_STEP, bend < -EDGE_STEP
        widths = self.edge_holes_px + np.clip(0.4 * smooth_noise(rng, depth.shape, EDGE_GRAIN_PX), -0.499, 0.499)
        lost = (far_side & (widths > 0.5)) | (near_side & (widths > 1.5))
        if self.edge_holes_px > 2:
            apart = cv2.distanceTransform((~far_side).view(np.uint8), cv2.DIST_C, 3)
            lost |= widths > 2 * apart + 0.5
        return lost

    def _shadows(self, depth: np.ndarray, camera: Camera) -> np.ndarray:
        """Along a row, a point is unlit if the projector sees it out of order with a nearer one."""
        if not self.projector_offset_m:
            return np.zeros(depth.shape, bool)
        away_from_projector = slice(None, None, -1 if self.projector_offset_m > 0 else 1)
        disparity = float(camera.fx * abs(self.projector_offset_m)) / depth[:, away_from_projector]
        column = np.arange(camera.width, dtype=np.float32) + disparity
        return (np.maximum.accumulate(column, axis=1) > column + SHADOW_MARGIN_PX)[:, away_from_projector]

    def _dropouts(self, echo: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.dropout_level == np.inf:
            return np.zeros(echo.shape, bool)
        lasting = smooth_noise(np.random.default_rng(self.pattern_seed), echo.shape, self.dropout_grain_px)
        fresh = smooth_noise(rng, echo.shape, self.dropout_grain_px / 2)
        return lasting + FRESH_DROPOUT_SHARE * fresh + NO_ECHO_BIAS * (1 - echo) > self.dropout_level

    def _add_noise(self, depth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        noise = self.white_noise_m * white_noise(rng, depth.shape)
        if self.blotchy_noise_m:
            noise += self.blotchy_noise_m * smooth_noise(rng, depth.shape, self.blotch_px)
        noisy = depth + noise * depth**2
        if self.disparity_step_m:
            steps = np.maximum(np.rint(1 / (self.disparity_step_m * noisy)), 1)
            noisy = 1 / (self.disparity_step_m * steps)
        return noisy.astype(np.float32, copy=False)


def reference_depth_sensor(rng: np.random.Generator) -> DepthSensor:
    """Noise of 2 mm x distance², 1-2 px of holes at edges, and 1 px of misregistration in some direction."""
    angle = rng.uniform(0, 2 * np.pi)
    return DepthSensor(misregistration_px=(np.cos(angle), np.sin(angle)), edge_holes_px=1.5, white_noise_m=0.002)


def random_depth_sensor(rng: np.random.Generator) -> DepthSensor:
    """Structured light, active stereo or time of flight, each with faults of its kind."""

    def sometimes(chance: float, low: float, high: float) -> float:
        return rng.uniform(low, high) if rng.random() < chance else 0.0

    left, top, right, bottom = (sometimes(0.4, 0.005, 0.08) for _ in range(4))
    dx, dy = rng.normal(0, (1.0, 0.7)) * (2.5 if rng.random() < 0.2 else 1)
    common = DepthSensor(
        misregistration_px=(dx, dy),
        zoom_error=rng.normal(0, 0.004),
        lag_s=sometimes(0.6, -0.007, 0.007),
        edge_jitter_px=rng.uniform(0.1, 0.8),
        edge_holes_px=max(sometimes(0.65, 0.2, 2.6), sometimes(0.25, 2.6, 9)),
        dropout_level=rng.uniform(2.3, 5.5),
        dropout_grain_px=rng.uniform(4, 24),
        range_m=(rng.uniform(0.15, 0.4), rng.uniform(5, 14)),
        blind_border=(left, top, right, bottom),
        pattern_seed=int(rng.integers(2**31)),
    )
    side, kind = float(rng.choice([-1, 1])), rng.random()
    if kind < 0.4:
        return replace(
            common,
            fattening_px=int(rng.integers(3)),
            projector_offset_m=side * rng.uniform(0.02, 0.08),
            white_noise_m=rng.uniform(0.0001, 0.0006),
            blotchy_noise_m=rng.uniform(0.0004, 0.0016),
            blotch_px=rng.uniform(2, 5),
            disparity_step_m=rng.uniform(0.002, 0.0035),
        )
    if kind < 0.7:
        return replace(
            common,
            fattening_px=int(rng.integers(4)),
            edge_smear=sometimes(0.5, 0.2, 1),
            projector_offset_m=side * rng.uniform(0.015, 0.06),
            white_noise_m=rng.uniform(0, 0.0008),
            blotchy_noise_m=0.0015 * 10 ** rng.random(),
            blotch_px=rng.uniform(4, 16),
            disparity_step_m=sometimes(0.5, 0.0005, 0.0015),
        )
    return replace(
        common,
        edge_jitter_px=sometimes(0.5, 0.1, 0.5),
        edge_smear=sometimes(0.3, 0.05, 0.4),
        edge_holes_px=rng.uniform(0.8, 2.4),
        projector_offset_m=side * sometimes(0.5, 0.01, 0.035),
        white_noise_m=rng.uniform(0.0003, 0.003),
    )
