"""Every feature: its input, its command, its calls, and what it stands beside."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.features import library, peers
from benchmarks.features.inputs import BOARDS, DB3, FILMED, MAPS, MKV, PAIRS, SUPERRES_SCALE, Input

Job = Callable[[Path, Path], None]


class Feature(NamedTuple):
    input: Input
    library: Job | None
    command: str | None
    beside: str = "real time"
    peer: Job | None = None
    peer_imports: str = "cv2"


_RECORD = "record {input}/video.mp4 --out {out}"
_UPSAMPLE = "upsample {input} --out {out}/take"
_PROPAGATE = "vos propagate {input}/video.mp4 --masks {input}/masks --out {out}"

FEATURES = {
    "read a folder": Feature(FILMED, library.read, None, "imread", peers.read_folder),
    "read a video": Feature(FILMED, library.read_video, None, "VideoCapture", peers.read_video),
    "read a .mkv": Feature(MKV, library.read, None, "PyAV, imdecode", peers.read_mkv),
    "read a .db3": Feature(DB3, library.read, None),
    "read two cameras": Feature(FILMED, library.read_two_cameras, None),
    "record": Feature(
        FILMED, partial(library.record, color_format="png"), _RECORD, "imwrite", partial(peers.record, suffix="png")
    ),
    "record as JPEG": Feature(
        FILMED,
        partial(library.record, color_format="jpg"),
        _RECORD + " --jpeg",
        "imwrite",
        partial(peers.record, suffix="jpg"),
    ),
    "predict": Feature(FILMED, library.predict, None, "DIS warp", peers.predict),
    "predict from a .mkv": Feature(MKV, library.predict, None),
    "upsample": Feature(FILMED, library.upsample, _UPSAMPLE, "DIS warp", peers.upsample),
    "upsample with a video": Feature(FILMED, None, _UPSAMPLE + " --video {out}/take.mp4"),
    "evaluate": Feature(PAIRS, library.evaluate, "evaluate {input}"),
    "superres": Feature(
        MAPS, library.superres, f"superres {{input}} --out {{out}} --scale {SUPERRES_SCALE}", "bicubic", peers.superres
    ),
    "track to files": Feature(
        FILMED,
        library.track,
        "track {input} --out {out}/joints.jsonl --bvh {out}/take.bvh",
        "MediaPipe",
        peers.track,
        "cv2, mediapipe",
    ),
    "track to VMC and VRChat": Feature(FILMED, None, "track {input} --vmc {receiver} --vrchat {receiver}"),
    "kinect export": Feature(MKV, library.export_kinect, "kinect export {input} {out}/export.mkv"),
    "vos propagate": Feature(FILMED, library.propagate, _PROPAGATE + " --no-video", "DIS warp", peers.propagate),
    "vos propagate with a video": Feature(FILMED, None, _PROPAGATE),
    "calibrate": Feature(
        BOARDS, library.calibrate, "calibrate {input} --square-mm 40 --out {out}/rig.json", "OpenCV", peers.calibrate
    ),
}
