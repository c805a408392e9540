"""Each feature as a user's program calls it: from the input's path to files in the folder `out`."""

from collections import deque
from pathlib import Path

import cv2
import numpy as np
from trackdepth_games import BvhWriter
from trackdepth_kinect import KinectWriter, synthesize_capture
from trackdepth_mediapipe import BodyTracker
from trackdepth_vos import MaskPropagator

import trackdepth as td
from benchmarks.features.inputs import MASK_EVERY, SUPERRES_SCALE
from tests.geometry.boards import BOARD
from trackdepth.body.json_lines import to_json_line
from trackdepth.engine.warm_up import live_size
from trackdepth.evaluation.footage import registered_pairs
from trackdepth.evaluation.recordings import score_recording
from trackdepth.geometry.calibration import calibrate_rig
from trackdepth.sources.board_views import BoardFinder
from trackdepth.sources.recorder import ColorFormat


def read(path: Path, out: Path) -> None:
    deque(td.open_source(path), maxlen=0)


def read_video(folder: Path, out: Path) -> None:
    read(folder / "video.mp4", out)


def read_two_cameras(folder: Path, out: Path) -> None:
    deque(td.open_source(folder, color=folder / "video.mp4", rig=folder / "rig.json"), maxlen=0)


def record(folder: Path, out: Path, color_format: ColorFormat) -> None:
    with td.Recorder(out, color_format=color_format) as recorder:
        for frame in td.open_source(folder / "video.mp4"):
            recorder.write(frame)


def predict(path: Path, out: Path) -> None:
    deque(td.DepthEngine().run(td.open_source(path)), maxlen=0)


def upsample(folder: Path, out: Path) -> None:
    source, engine = td.open_source(folder), td.DepthEngine()
    with td.Recorder(out, source.rig) as recorder:
        for item in source:
            if frame := engine.push(item):
                recorder.write(td.DepthMeasurement(frame.depth, frame.timestamp))
                recorder.write(item)


def evaluate(folder: Path, out: Path) -> None:
    score_recording(registered_pairs(td.open_source(folder)))


def superres(folder: Path, out: Path) -> None:
    for path in folder.iterdir():
        enlarged = td.super_resolve(cv2.imread(path, cv2.IMREAD_UNCHANGED).astype(np.float32), SUPERRES_SCALE)
        cv2.imwrite(out / path.name, enlarged.round().astype(np.uint16))


def track(folder: Path, out: Path) -> None:
    source, avatar = td.open_source(folder), td.Avatar()
    with BodyTracker() as tracker, BvhWriter(out / "take.bvh") as bvh, (out / "joints.jsonl").open("w") as lines:
        for frame in td.DepthEngine(size=live_size(source.rig.color.size)).run(source):
            bodies = tracker.track(frame)
            lines.write(to_json_line(frame.timestamp, bodies))
            bvh.write(avatar.update(bodies, frame))


def export_kinect(path: Path, out: Path) -> None:
    source = td.open_source(path)
    engine = td.DepthEngine(source.rig, size=live_size(source.rig.color.size))
    with KinectWriter(out / "export.mkv", source.rig) as writer:
        for item in source:
            if frame := engine.push(item):
                writer.write(synthesize_capture(frame, source.rig), item)


def propagate(folder: Path, out: Path) -> None:
    propagator = MaskPropagator()
    for index, frame in enumerate(td.open_source(folder / "video.mp4")):
        name = f"{index:05d}.png"
        given = None if index % MASK_EVERY else cv2.imread(folder / "masks" / name, cv2.IMREAD_UNCHANGED)
        cv2.imwrite(out / name, propagator.step(frame.rgb, given))


def calibrate(folder: Path, out: Path) -> None:
    views = BoardFinder(BOARD).in_folders(folder / "ir", folder / "color")
    calibrate_rig(list(views), BOARD).rig.save(out / "rig.json")
