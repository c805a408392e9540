"""The inputs, rendered once from a seed that nothing was tuned on, and stored as users would have them."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np
from trackdepth_kinect import KinectCapture, KinectWriter
from trackdepth_kinect.calibration import calibration_to_rig
from trackdepth_kinect.modes import COLOR_MODES, DEFAULT_DEPTH_MODE, DEPTH_MODES, mode_named, mode_of_size

import trackdepth as td
from tests.adapters.realsense.software_camera import SoftwareCamera
from tests.geometry import boards
from trackdepth.sources.images import meters_to_units
from trackdepth.sources.source import Frame
from trackdepth.sources.timing import paired_frames
from trackdepth.synthetic import LoopedClip, SyntheticSource

Size = tuple[int, int]

SEED = 731
FAST_FPS, SENSOR_FPS = 240, 30
MASK_EVERY = 5
SUPERRES_SCALE = 4
_RENDERED_S = 0.4  # longer inputs play this forward and backward


@dataclass(frozen=True)
class Input:
    name: str
    short_count: int  # frames, maps or views
    fps: float | None
    write: Callable[[Path, Size, int], None]
    has_size: Callable[[Size], bool] = lambda size: True

    def stored(self, cache: Path, size: Size, count: int) -> Path:
        path = cache / "{}x{}-{}-{}".format(*size, count, self.name)
        if not path.exists():
            with TemporaryDirectory(dir=cache) as unfinished:
                self.write(Path(unfinished, self.name), size, count)
                Path(unfinished, self.name).rename(path)
        return path


@lru_cache(maxsize=1)
def _clip(size: Size, fps: int) -> LoopedClip:
    return LoopedClip(SyntheticSource(SEED, size=size, duration=_RENDERED_S, color_fps=fps, depth_delay=0))


def _frames(clip: LoopedClip, count: int) -> Iterator[Frame]:
    for frame in clip:
        if frame.timestamp > (count - 0.5) / clip.schedule.color_fps:
            return
        yield frame


def _write_folder(path: Path, size: Size, count: int, fps: int = FAST_FPS) -> None:
    clip = _clip(size, fps)
    with td.Recorder(path, clip.rig, color_format="jpg") as recorder:
        for frame in _frames(clip, count):
            recorder.write(frame)
    for image in path.glob("depth/*"):  # Other tools' PNGs are slower to read than our own.
        cv2.imwrite(image, cv2.imread(image, cv2.IMREAD_UNCHANGED))


def _write_filmed(path: Path, size: Size, count: int) -> None:
    """What a second camera adds to a folder: its video, a rig file, and the person's mask on some frames."""
    clip = _clip(size, FAST_FPS)
    _write_folder(path, size, count)
    clip.rig.save(path / "rig.json")
    (path / "masks").mkdir()
    colors = (frame for frame in _frames(clip, count) if isinstance(frame, td.ColorFrame))
    with av.open(path / "video.mp4", "w") as video:
        track = video.add_stream("h264", FAST_FPS, {"preset": "veryfast", "crf": "20"}, width=size[0], height=size[1])
        for index, color in enumerate(colors):
            video.mux(track.encode(av.VideoFrame.from_ndarray(color.rgb, format="rgb24")))
            if index % MASK_EVERY == 0:
                cv2.imwrite(path / f"masks/{index:05d}.png", clip.truth_at(color.timestamp).mask)
        video.mux(track.encode(None))


def _write_maps(path: Path, size: Size, count: int) -> None:
    source = SyntheticSource(SEED, size=size, depth_scale=SUPERRES_SCALE)
    path.mkdir()
    for index in range(count):
        cv2.imwrite(path / f"{index:05d}.png", meters_to_units(source.measure_at(index / SENSOR_FPS).depth, 1000))


def _write_mkv(path: Path, size: Size, count: int) -> None:
    modes = mode_named(DEFAULT_DEPTH_MODE, DEPTH_MODES), mode_of_size(size, COLOR_MODES)
    rig = calibration_to_rig(_ideal_kinect(), *modes, "The ideal Kinect")
    source = SyntheticSource(SEED, rig=rig, duration=_RENDERED_S, color_fps=SENSOR_FPS, depth_delay=0, ir=True)
    with KinectWriter(path, rig) as writer:
        for color, measured in paired_frames(_frames(LoopedClip(source), count)):
            writer.write(KinectCapture(meters_to_units(measured.depth, 1000), measured.ir, color.timestamp), color)


def _ideal_kinect() -> bytes:
    """A factory calibration whose lenses have no distortion, which the renderer does not draw."""
    cameras = [
        {
            "Location": f"CALIBRATION_CameraLocation{name}",
            "Intrinsics": {
                "ModelType": "CALIBRATION_LensDistortionModelBrownConrady",
                "ModelParameters": [0.5, 0.5, *focal_lengths, *[0] * 10],
            },
            "Rt": {"Rotation": np.eye(3).ravel().tolist(), "Translation": [x_m, 0, 0]},
        }
        for name, focal_lengths, x_m in (("D0", (0.49, 0.49), 0), ("PV0", (0.48, 0.64), -0.032))
    ]
    return json.dumps({"CalibrationInformation": {"Cameras": cameras}}).encode()


class _RealSense(SoftwareCamera):
    pause_s = 0.5

    def __init__(self, size: Size) -> None:
        self.size, self._pairs = size, paired_frames(_clip(size, SENSOR_FPS))
        super().__init__()

    def pictures(self, number: int) -> tuple[np.ndarray, ...]:
        color, measured = next(self._pairs)
        return meters_to_units(measured.depth, 4000), cv2.cvtColor(color.rgb, cv2.COLOR_RGB2GRAY), color.rgb.copy()


def _write_boards(path: Path, size: Size, count: int) -> None:
    color = boards.camera(*size, 0.65 * size[0], boards.RIG.color.distortion)
    rig, rng = td.Rig(color, boards.RIG.depth, boards.RIG.depth_to_color), np.random.default_rng(SEED)
    for folder in ("ir", "color"):
        (path / folder).mkdir(parents=True)
    for index, placed in enumerate(boards.board_poses(count, rig, seed=SEED)):
        ir, _, rgb = boards.rendered_frames(placed, rng, rig)
        cv2.imwrite(path / f"ir/{index:02d}.png", ir)
        cv2.imwrite(path / f"color/{index:02d}.jpg", rgb)


FILMED = Input("filmed", 24, FAST_FPS, _write_filmed)
PAIRS = Input("pairs", 6, SENSOR_FPS, lambda *arguments: _write_folder(*arguments, SENSOR_FPS))
MKV = Input("kinect.mkv", 12, SENSOR_FPS, _write_mkv, lambda size: size in [mode.size for mode in COLOR_MODES])
DB3 = Input("realsense.db3", 3, SENSOR_FPS, lambda path, size, count: _RealSense(size).record(path, count))
MAPS = Input("maps", 3, None, _write_maps)
BOARDS = Input("boards", 5, None, _write_boards)
