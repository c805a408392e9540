"""Registration of a real Azure Kinect capture, 640x576 into 960x540, beside libk4a, OpenCV and Farneback's flow.

python benchmarks/registration.py AZURE_KINECT.mkv [--libk4a PATH/libk4a.so]
"""

import argparse
import ctypes
import statistics
import struct
import subprocess
import time
from collections.abc import Callable

import cv2
import numpy as np

import trackdepth as td
from trackdepth.engine.baselines import farneback_flow

SIZE = (960, 540)
FARNEBACK_SIZE = (480, 270)
ROUNDS = 40
# From k4atypes.h.
NFOV_UNBINNED, COLOR_720P, DEPTH16 = 2, 1, 4
CALIBRATION_BYTES, COLOR_CX_OFFSET, COLOR_WIDTH_OFFSET = 1032, 184, 244

Method = Callable[[], np.ndarray]


def with_libk4a(path: str, registration: td.Registration, depth_mm: np.ndarray) -> Method:
    """libk4a's CPU transformation. `k4a_transformation_create` insists on OpenGL, so this calls what it wraps."""
    library = ctypes.CDLL(path)
    raw, camera = f"{registration.rig.raw_calibration}\0".encode(), registration.camera
    calibration = ctypes.create_string_buffer(CALIBRATION_BYTES)
    library.k4a_calibration_get_from_raw(raw, ctypes.c_size_t(len(raw)), NFOV_UNBINNED, COLOR_720P, calibration)
    struct.pack_into("4f", calibration, COLOR_CX_OFFSET, camera.cx, camera.cy, camera.fx, camera.fy)
    struct.pack_into("2i", calibration, COLOR_WIDTH_OFFSET, *camera.size)

    listing = subprocess.run(["nm", "--defined-only", path], capture_output=True, text=True, check=True).stdout
    places = {line.split()[-1]: int(line.split()[0], 16) for line in listing.splitlines()}
    loaded_at = (ctypes.cast(library.k4a_transformation_create, ctypes.c_void_p).value or 0) - places[
        "k4a_transformation_create"
    ]
    signature = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_bool)
    transformation = ctypes.c_void_p(signature(loaded_at + places["transformation_create"])(calibration, False))

    def image_of(array: np.ndarray) -> ctypes.c_void_p:
        handle, buffer = ctypes.c_void_p(), (ctypes.c_void_p(array.ctypes.data), ctypes.c_size_t(array.nbytes))
        layout = DEPTH16, array.shape[1], array.shape[0], array.strides[0]
        library.k4a_image_create_from_buffer(*layout, *buffer, None, None, ctypes.byref(handle))
        return handle

    out = np.zeros(SIZE[::-1], np.uint16)
    images = image_of(depth_mm), image_of(out)

    def transform() -> np.ndarray:
        if library.k4a_transformation_depth_image_to_color_camera(transformation, *images):
            raise RuntimeError("libk4a's transformation failed")
        return out

    return transform


def with_opencv(
    registration: td.Registration, depth: np.ndarray, distortion: np.ndarray | None, dilate: bool
) -> Method:
    """OpenCV 5.1 overruns a buffer when the output is smaller than the input, so it gets 36 more rows."""
    rig, size = registration.rig, (SIZE[0], depth.shape[0])
    arguments = rig.depth.matrix, registration.camera.matrix, distortion, rig.depth_to_color, depth, size
    return lambda: cv2.registerDepth(*arguments, depthDilation=dilate)[: SIZE[1]]


def median_ms(methods: dict[str, Method]) -> dict[str, float]:
    """The methods take turns, so that each starts with a cold cache, as it does between the frames of a stream."""
    times: dict[str, list[float]] = {name: [] for name in methods}
    for _ in range(ROUNDS):
        for name, method in methods.items():
            start = time.thread_time()
            method()
            times[name].append(time.thread_time() - start)
    return {name: 1000 * statistics.median(taken) for name, taken in times.items()}


def in_metres(image: np.ndarray) -> np.ndarray:
    return image / 1000 if image.dtype == np.uint16 else np.nan_to_num(image)


def describe(image: np.ndarray, reference: np.ndarray | None) -> str:
    valid = (image > 0).astype(np.uint8)
    pinholes = (valid == 0) & (cv2.blur(valid.astype(np.float32), (3, 3)) > 0.6)
    text = f"{valid.sum():7d} pixels, {pinholes.sum():6d} pinholes"
    if reference is None:
        return text
    gaps = np.abs(image - reference)[(image > 0) & (reference > 0)]
    return f"{text}; from libk4a: median {1000 * np.median(gaps):.1f} mm, {np.mean(gaps < 0.01):.2%} within 1 cm"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recording")
    parser.add_argument("--libk4a")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    with td.open_source(arguments.recording) as source:
        frames, rig = list(source), source.rig
    depth = next(frame.depth for frame in frames if isinstance(frame, td.DepthMeasurement))
    rgb = next(frame.rgb for frame in frames if isinstance(frame, td.ColorFrame))
    grey = cv2.cvtColor(cv2.resize(rgb, FARNEBACK_SIZE), cv2.COLOR_RGB2GRAY)
    registration, depth_mm = td.Registration(rig, SIZE), np.rint(depth * 1000).astype(np.uint16)
    # registerDepth knows no lens for the depth camera. Undoing that lens first is left out of its time.
    lens = rig.depth.matrix, np.array(rig.depth.distortion), None, rig.depth.matrix, rig.depth.size, cv2.CV_32FC1
    flat = cv2.remap(depth_mm, *cv2.initUndistortRectifyMap(*lens), cv2.INTER_NEAREST)
    methods = {
        "trackdepth": lambda: registration.depth_to_color(depth),
        "OpenCV, bare": with_opencv(registration, flat, None, dilate=False),
        "OpenCV, lens and dilation": with_opencv(registration, flat, np.array(rig.color.distortion), dilate=True),
    }
    if arguments.libk4a:
        methods["libk4a"] = with_libk4a(arguments.libk4a, registration, depth_mm)
    images = {name: in_metres(method()) for name, method in methods.items()}
    methods["trackdepth, the way back"] = lambda: registration.color_to_depth(images["trackdepth"])
    methods["Farneback at 480x270"] = lambda: farneback_flow(grey, np.roll(grey, 2, axis=1))
    for name, ms in median_ms(methods).items():
        print(f"{name:26} {ms:6.2f} ms ", describe(images[name], images.get("libk4a")) if name in images else "")
    back = registration.color_to_depth(images["trackdepth"])
    print(f"Round trip: {np.mean(np.abs(back - depth)[(back > 0) & (depth > 0)] < 0.01):.2%} within 1 cm")


if __name__ == "__main__":
    main()
