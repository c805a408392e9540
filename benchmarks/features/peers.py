"""The same jobs as a user would script them with OpenCV, PyAV or MediaPipe alone, at their quickest settings."""

import shutil
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from trackdepth_mediapipe import library
from trackdepth_mediapipe.model_files import POSE, read_model

from benchmarks.features.inputs import FAST_FPS, MASK_EVERY, SENSOR_FPS, SUPERRES_SCALE
from tests.geometry.boards import BOARD

_CORNER_CRITERIA = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 30, 0.01)


def _folder_frames(folder: Path) -> Iterator[tuple[Path, np.ndarray, np.ndarray | None]]:
    depth_paths = iter(sorted(folder.glob("depth/*")))
    for index, path in enumerate(sorted(folder.glob("rgb/*"))):
        has_depth = index % (FAST_FPS // SENSOR_FPS) == 0
        depth = cv2.imread(next(depth_paths), cv2.IMREAD_UNCHANGED) * np.float32(0.001) if has_depth else None
        yield path, cv2.imread(path), depth


def _video_frames(folder: Path) -> Iterator[np.ndarray]:
    capture = cv2.VideoCapture(folder / "video.mp4")
    while (bgr := capture.read()[1]) is not None:
        yield bgr


class _Warp:
    """Carries the last image that it was given along DIS flow."""

    def __init__(self) -> None:
        self._dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)

    def step(self, bgr: np.ndarray, image: np.ndarray | None) -> np.ndarray:
        grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
        if image is not None:
            self._grey, self._image = grey, image
            return image
        flow = self._dis.calc(grey, self._grey, None)
        return cv2.remap(self._image, flow, None, cv2.INTER_NEAREST | cv2.WARP_RELATIVE_MAP)


def read_folder(folder: Path, out: Path) -> None:
    deque(_folder_frames(folder), maxlen=0)


def read_video(folder: Path, out: Path) -> None:
    deque(_video_frames(folder), maxlen=0)


def read_mkv(path: Path, out: Path) -> None:
    with av.open(path) as container:
        for packet in container.demux(container.streams.video):
            if packet.size and packet.stream.codec_context.name == "mjpeg":
                cv2.imdecode(np.frombuffer(packet, np.uint8), cv2.IMREAD_COLOR)
            elif packet.size:
                np.frombuffer(packet, ">u2").astype(np.float32)


def record(folder: Path, out: Path, suffix: str) -> None:
    for index, bgr in enumerate(_video_frames(folder)):
        cv2.imwrite(out / f"{index}.{suffix}", bgr)


def predict(folder: Path, out: Path) -> None:
    warp = _Warp()
    for _, bgr, depth in _folder_frames(folder):
        warp.step(bgr, depth)


def upsample(folder: Path, out: Path) -> None:
    warp = _Warp()
    for path, bgr, depth in _folder_frames(folder):
        shutil.copyfile(path, out / path.name)
        cv2.imwrite(out / f"{path.stem}.png", (warp.step(bgr, depth) * 1000).astype(np.uint16))


def superres(folder: Path, out: Path) -> None:
    for path in folder.iterdir():
        depth = cv2.imread(path, cv2.IMREAD_UNCHANGED)
        enlarged = cv2.resize(depth, None, fx=SUPERRES_SCALE, fy=SUPERRES_SCALE, interpolation=cv2.INTER_CUBIC)
        cv2.imwrite(out / path.name, enlarged)


def track(folder: Path, out: Path) -> None:
    mediapipe = library.load()
    vision, model = mediapipe.tasks.vision, mediapipe.tasks.BaseOptions(model_asset_buffer=read_model(POSE, None))
    with vision.PoseLandmarker.create_from_options(
        vision.PoseLandmarkerOptions(model, vision.RunningMode.VIDEO)
    ) as pose:
        for index, (_, bgr, _) in enumerate(_folder_frames(folder)):
            image = mediapipe.Image(mediapipe.ImageFormat.SRGB, cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))
            pose.detect_for_video(image, 1000 * index // FAST_FPS)


def propagate(folder: Path, out: Path) -> None:
    warp = _Warp()
    for index, bgr in enumerate(_video_frames(folder)):
        name = f"{index:05d}.png"
        given = None if index % MASK_EVERY else cv2.imread(folder / "masks" / name, cv2.IMREAD_UNCHANGED)
        cv2.imwrite(out / name, warp.step(bgr, given))


def calibrate(folder: Path, out: Path) -> None:
    """It leaves out matching the two cameras' order of corners, so its pose may be wrong; only its time is used."""
    views = []
    for paths in zip(sorted(folder.glob("ir/*")), sorted(folder.glob("color/*")), strict=True):
        ir, grey = (cv2.imread(path, cv2.IMREAD_ANYDEPTH) for path in paths)
        found = [_corners(cv2.convertScaleAbs(ir, alpha=255 / np.percentile(ir[::4, ::4], 99))), _corners(grey)]
        if all(corners is not None for corners in found):
            views.append(found)
    points, (in_ir, in_color) = [BOARD.points.astype(np.float32)] * len(views), zip(*views, strict=True)
    ir_lens = cv2.calibrateCamera(points, in_ir, ir.shape[::-1], None, None, flags=cv2.CALIB_RATIONAL_MODEL)[1:3]
    color_lens = cv2.calibrateCamera(points, in_color, grey.shape[::-1], None, None)[1:3]
    cv2.stereoCalibrate(points, in_ir, in_color, *ir_lens, *color_lens, grey.shape[::-1])


def _corners(grey: np.ndarray) -> np.ndarray | None:
    is_found, corners = cv2.findChessboardCorners(grey, (BOARD.columns, BOARD.rows))
    return cv2.cornerSubPix(grey, corners, (5, 5), (-1, -1), _CORNER_CRITERIA) if is_found else None
