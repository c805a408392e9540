"""Files that claim absurd sizes, given to the commands in a process whose memory is capped."""

import io
import json
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image
from trackdepth_kinect import ebml

from tests.sources.recordings import CAMERA, CAMERA_FIELDS, RED, flat, write_tum_folder
from trackdepth import Rig

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on memory")

ABSURD_PX = 60_000
CAPPED_COMMANDS = """
import contextlib, io, json, resource, sys
import psutil
from trackdepth.cli.app import main

cap = psutil.Process().memory_info().data + 2**30
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
results = {}
for name, arguments in json.load(sys.stdin).items():
    with contextlib.redirect_stderr(io.StringIO()) as said:
        results[name] = main(arguments), said.getvalue()
print(json.dumps(results))
"""


def picture(image_format):
    file = io.BytesIO()
    Image.fromarray(flat(RED)).save(file, image_format)
    return file.getvalue()


def png():
    real = picture("PNG")
    header = b"IHDR" + struct.pack(">II", ABSURD_PX, ABSURD_PX) + real[24:29]
    return real[:12] + header + struct.pack(">I", zlib.crc32(header)) + real[33:]


def jpeg():
    return picture("JPEG").replace(struct.pack(">HH", 24, 32), struct.pack(">HH", ABSURD_PX, ABSURD_PX), 1)


def npy():
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (ABSURD_PX,) * 2})
    return file.getvalue()


def matroska(side, *more):
    bitmap = struct.pack("<IIIHH4s20x", 40, side, side, 1, 16, b"b16g")
    video = ebml.element("Video", PixelWidth=side, PixelHeight=side)
    track = ebml.element(
        "TrackEntry", video, TrackNumber=1, TrackType=1, Name="DEPTH", CodecID="V_MS/VFW/FOURCC", CodecPrivate=bitmap
    )
    block = ebml.element("Cluster", Timestamp=0, SimpleBlock=b"\x81\0\0\x80" + bytes(64))
    segment = ebml.element("Segment", ebml.element("Tracks", track), *more, block)
    return ebml.element("EBML", DocType="matroska") + segment


def rig():
    fields = Rig.aligned(CAMERA).to_dict()
    return json.dumps(fields | {"color": fields["color"] | {"width": ABSURD_PX}}).encode()


HUGE = None  # stands for 20 GB of zeros, which take no room on the disk
UPSAMPLE, RECORD = "upsample {take} --out {out}", "record {file} --out {out}"
PROPAGATE = "vos propagate {take}/rgb --masks {file} --out {out}"
CASES = {
    "png": ("rgb/0.png", png, UPSAMPLE, "8192"),
    "jpeg": ("rgb/0.png", jpeg, UPSAMPLE, "8192"),
    "huge image": ("depth/0.png", HUGE, UPSAMPLE, "is over"),
    "huge list": ("rgb.txt", HUGE, UPSAMPLE, "is over"),
    "endless line": ("rgb.txt", lambda: bytes(10**6), UPSAMPLE, "line 1"),
    "huge camera file": ("camera.json", HUGE, UPSAMPLE, "is over"),
    "camera file": ("camera.json", lambda: json.dumps(CAMERA_FIELDS | {"width": 1e9}).encode(), UPSAMPLE, "8192"),
    "rig": ("rig.json", rig, UPSAMPLE + " --rig {file}", "8192"),
    "huge rig": ("rig.json", HUGE, UPSAMPLE + " --rig {file}", "rig.json"),
    "huge model": ("a.onnx", HUGE, UPSAMPLE + " --model {file}", "a.onnx"),
    "model": ("a.onnx", lambda: b"\x3a" + b"\xff" * 6 + b"\x7f", UPSAMPLE + " --model {file}", "a.onnx"),
    "video": ("a.webm", lambda: matroska(ABSURD_PX), RECORD, "8192"),
    "huge video": ("a.mp4", HUGE, RECORD, "not a video"),
    "kinect track": ("a.mkv", lambda: matroska(ABSURD_PX), RECORD, "8192"),
    "kinect element": ("a.mkv", lambda: matroska(512, ebml.head("Attachments", 2**50)), RECORD, "a.mkv"),
    "mask": ("0.png", png, PROPAGATE, "8192"),
    "huge mask": ("0.png", HUGE, PROPAGATE, "is over"),
    "depth map": ("a.png", png, "superres {file} --out {out}.png", "8192"),
    "huge depth map": ("a.png", HUGE, "superres {file} --out {out}.png", "is over"),
    "array": ("a.npy", npy, "superres {file} --out {out}.npy", "a.npy"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    commands = {}
    for name, (filename, content, command, _) in CASES.items():
        folder = tmp_path_factory.mktemp("absurd")
        path = write_tum_folder(folder / "take") / filename
        with path.open("wb") as file:
            file.truncate(20 * 10**9) if content is HUGE else file.write(content())
        commands[name] = [word.format(take=folder / "take", file=path, out=folder / "out") for word in command.split()]
    run = [sys.executable, "-c", CAPPED_COMMANDS]
    return json.loads(subprocess.check_output(run, input=json.dumps(commands), text=True, timeout=120))


@pytest.mark.parametrize("name", CASES)
def test_it_is_refused_in_one_line_that_names_the_cause(results, name):
    status, said = results[name]
    assert (status, said.count("\n")) == (1, 1)
    assert CASES[name][-1] in said
