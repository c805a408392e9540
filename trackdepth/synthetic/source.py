"""A seeded RGB-D camera that needs no hardware, and knows the truth at every instant."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Literal

import numpy as np

from trackdepth.errors import TrackdepthError
from trackdepth.frames import ColorFrame, DepthMeasurement
from trackdepth.geometry.camera import Camera
from trackdepth.geometry.rig import Rig
from trackdepth.sources.images import meters_to_units, units_to_meters
from trackdepth.sources.source import Frame, Source
from trackdepth.superres import SCALES
from trackdepth.synthetic.color_sensor import ColorSensor
from trackdepth.synthetic.depth_sensor import DepthSensor
from trackdepth.synthetic.renderer import render_geometry, render_infrared, start_renderer
from trackdepth.synthetic.scene import Scene
from trackdepth.synthetic.schedule import Schedule
from trackdepth.synthetic.setups import SETUPS
from trackdepth.synthetic.template import load_template

DEPTH_SCALES = (1, *SCALES)
SIDE_LIMITS_PX = (8, 4096)
COLOR_STREAM, DEPTH_STREAM = 1, 2
IR_OF_WHITE_AT_1_M = 1500


@dataclass(frozen=True, eq=False)
class Truth:
    """One instant as the colour camera sees it, with no fault of any kind."""

    depth: np.ndarray  # HxW float32 metres
    mask: np.ndarray  # HxW uint8: 0 for the room, 1 to len(people) for the people, then the moving objects
    people: list[dict[str, np.ndarray]]  # each one's joints by name, in metres in the colour camera's axes

    @property
    def joints(self) -> dict[str, np.ndarray]:
        """The first person's joints, or none."""
        return self.people[0] if self.people else {}


class SyntheticSource(Source):
    """A FrameSource whose every frame is a pure function of its options and the time.

    `scene` is "reference", on which figures are measured, or "varied", for training. `rig` replaces `size` and the
    scene's own lens, and may put the depth camera elsewhere. `depth_scale` divides the depth image's size. Depth is
    stamped `time * (1 + clock_drift) + clock_offset`. `sensor` replaces the scene's own depth faults.
    With `ir`, each measurement has an active infrared image.
    """

    rig: Rig
    seed: int
    schedule: Schedule
    color_sensor: ColorSensor
    depth_sensor: DepthSensor
    _scene: Scene
    _has_ir: bool

    def __init__(
        self,
        seed: int = 0,
        scene: Literal["reference", "varied"] = "reference",
        *,
        size: tuple[int, int] = (480, 270),
        duration: float = 2.0,
        color_fps: float = 240.0,
        depth_fps: float = 30.0,
        depth_delay: float = 0.09,
        rig: Rig | None = None,
        depth_scale: int = 1,
        clock_offset: float = 0.0,
        clock_drift: float = 0.0,
        sensor: DepthSensor | None = None,
        ir: bool = False,
    ) -> None:
        if not isinstance(seed, Integral) or seed < 0:
            raise TrackdepthError(f"The seed is {seed!r}; give a whole number, 0 or more.")
        if scene not in SETUPS:
            raise TrackdepthError(f"There is no synthetic scene {scene!r}; choose {' or '.join(SETUPS)}.")
        self.seed, self._has_ir = seed, ir
        self.schedule = Schedule(duration, color_fps, depth_fps, depth_delay, clock_offset, clock_drift)
        self.color_count, self.depth_count = self.schedule.counts()
        setup = SETUPS[scene](np.random.default_rng(seed), color_fps)
        self.rig = _shrink_depth(_checked(rig) if rig else _centered_rig(size, setup.focal_length), depth_scale)
        self._scene, self.color_sensor = setup.scene, setup.color_sensor
        self.depth_sensor = sensor or setup.depth_sensor.coarser(depth_scale)
        start_renderer()

    def color_at(self, time: float) -> ColorFrame:
        rng = self._noise_at(time, COLOR_STREAM)
        return ColorFrame(self.color_sensor.capture(self._scene, time, self.rig.color, rng), time)

    def measure_at(self, time: float) -> DepthMeasurement:
        """What the faulty sensor reads. `time` is on the colour clock, and the timestamp on the depth clock."""
        rng, sensor = self._noise_at(time, DEPTH_STREAM), self.depth_sensor
        camera = sensor.true_camera(self.rig.depth)
        seen = render_geometry(self._scene, time + sensor.lag_s, camera, np.linalg.inv(self.rig.depth_to_color))
        units = meters_to_units(sensor.measure(seen, camera, rng), self.depth_units_per_meter)
        depth, ir = units_to_meters(units, self.depth_units_per_meter), self.ir_at(time) if self._has_ir else None
        return DepthMeasurement(depth, self.schedule.depth_timestamp(time), ir)

    def ir_at(self, time: float) -> np.ndarray:
        """HxW uint16 with no noise: what the depth camera sees by a lamp of its own."""
        camera, lagged = self.depth_sensor.true_camera(self.rig.depth), _finite(time) + self.depth_sensor.lag_s
        brightness = render_infrared(self._scene, lagged, camera, np.linalg.inv(self.rig.depth_to_color))
        return np.rint(np.minimum(IR_OF_WHITE_AT_1_M * brightness, np.iinfo(np.uint16).max)).astype(np.uint16)

    def truth_at(self, time: float) -> Truth:
        people = self.people_at(time)
        seen = render_geometry(self._scene, time, self.rig.color, np.eye(4))
        return Truth(seen.depth, seen.object_ids.astype(np.uint8), people)

    def people_at(self, time: float) -> list[dict[str, np.ndarray]]:
        """`truth_at(time).people`, with nothing rendered."""
        times = np.array([_finite(time)])
        view = self._scene.viewpoint(times)[0]
        joints = (person.joints_at(times)[0] @ view[:3, :3].T + view[:3, 3] for person in self._scene.people)
        return [dict(zip(load_template().names, positions, strict=True)) for positions in joints]

    def __iter__(self) -> Iterator[Frame]:
        for is_color, time in self.schedule.arrivals():
            yield self.color_at(time) if is_color else self.measure_at(time)

    def _noise_at(self, time: float, stream: int) -> np.random.Generator:
        microseconds = round(_finite(time) * 1e6) % 2**64
        return np.random.default_rng([self.seed, stream, microseconds])


def _finite(time: float) -> float:
    if not math.isfinite(time):
        raise TrackdepthError(f"The time is {time}; give a number of seconds.")
    return time


def _check_size(size: tuple[int, int]) -> None:
    low, high = SIDE_LIMITS_PX
    if np.shape(size) != (2,) or not all(isinstance(side, Integral) and low <= side <= high for side in size):
        raise TrackdepthError(f"The synthetic image size is {size}; give (width, height), each from {low} to {high}.")


def _centered_rig(size: tuple[int, int], focal_length: float) -> Rig:
    _check_size(size)
    (width, height), focal_px = size, focal_length * min(size)
    return Rig.aligned(Camera(width, height, focal_px, focal_px, (width - 1) / 2, (height - 1) / 2))


def _checked(rig: Rig) -> Rig:
    for camera in (rig.color, rig.depth):
        _check_size(camera.size)
        if any(camera.distortion):
            raise TrackdepthError("The rig has lens distortion, which the synthetic scene does not draw; leave it out.")
    return rig


def _shrink_depth(rig: Rig, scale: int) -> Rig:
    if scale not in DEPTH_SCALES:
        raise TrackdepthError(f"depth_scale is {scale}; give one of {DEPTH_SCALES}.")
    if scale == 1:
        return rig
    width, height = (max(1, side // scale) for side in rig.depth.size)
    return Rig(rig.color, rig.depth.resized(width, height), rig.depth_to_color)
