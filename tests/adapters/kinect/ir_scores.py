"""How like real IR a synthesized image is. The benchmark reports these, and the tests hold them to their floors."""

import cv2
import numpy as np
from trackdepth_kinect import synthesize_capture

import trackdepth as td
from trackdepth.geometry.camera import pixel_rays
from trackdepth.sources.timing import paired_frames

DETAIL_PX = 4


def real_capture(path):
    with td.open_source(path) as source:
        return source.rig, *next(paired_frames(source))


def frame_without_ir(rig, color, real, size):
    engine = td.DepthEngine(rig, size=size, threads=1)
    engine.push_depth(real.depth, color.timestamp)
    return engine.push(color)


def score_on_real_capture(frame, rig, real, kind):
    """On the pixels that both cameras see, and where the real image is neither dark nor saturated."""
    capture = synthesize_capture(frame, rig, kind)
    # With no measurement to fall back on, only what made the round trip has depth.
    predicted = synthesize_capture(td.DepthFrame.from_rgbd(frame.color, frame.depth, 0.0, frame.camera), rig).depth_mm
    both = (predicted > 0) & (real.depth > 0) & (real.ir > 0) & (real.ir < 65535)
    ours, theirs = np.log1p(capture.ir, dtype=np.float32), np.log1p(real.ir, dtype=np.float32)
    distance = np.log((real.depth * np.linalg.norm(pixel_rays(rig.depth), axis=2))[both])
    # Away from steps in depth, any fine detail is the surface's own.
    is_smooth = cv2.morphologyEx(real.depth, cv2.MORPH_GRADIENT, np.ones((3, 3))) < 0.03 * real.depth
    inside = cv2.erode((both & is_smooth).view(np.uint8), np.ones((4 * DETAIL_PX - 1,) * 2)).view(bool)
    luminance = np.log1p(synthesize_capture(frame, rig, "luminance").ir, dtype=np.float32)
    return {
        "correlation": _correlation(ours[both], theirs[both]),
        "without distance": _correlation(_residual(ours[both], distance), _residual(theirs[both], distance)),
        "texture": _correlation(_detail(ours)[inside], _detail(luminance)[inside]),
        "median ratio": np.median(capture.ir[both]) / np.median(real.ir[both]),
        "depth within 1 cm": np.mean(np.abs(capture.depth_mm - np.rint(1000 * real.depth))[both] <= 10),
    }


def log_error(ir, truth):
    return np.abs(np.log1p(ir, dtype=np.float32) - np.log1p(truth, dtype=np.float32))


def _correlation(one, other):
    return np.corrcoef(one, other)[0, 1]


def _residual(values, cause):
    return values - np.polyval(np.polyfit(cause, values, 1), cause)


def _detail(image):
    return image - cv2.GaussianBlur(image, (0, 0), DETAIL_PX)
