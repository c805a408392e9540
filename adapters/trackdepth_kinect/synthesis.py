"""From a predicted frame to the pair of images that the Kinect's depth camera would have taken at that instant."""

from dataclasses import dataclass
from functools import lru_cache
from reprlib import repr as brief
from typing import Literal, get_args

import numpy as np

from trackdepth import Camera, DepthFrame, Rig, TrackdepthError
from trackdepth.geometry.camera import check_image_fits
from trackdepth.kernels import float32, kernel
from trackdepth.motion.view import has_shape_of
from trackdepth.sources.images import NO_READING
from trackdepth_kinect.calibration import checked_rig
from trackdepth_kinect.carrying import carry_ir
from trackdepth_kinect.shading import shade
from trackdepth_kinect.viewpoints import Viewpoints

IrKind = Literal["auto", "carried", "physical", "luminance"]

_IR_PER_GREY_LEVEL = 4  # White becomes 1020, about what real IR reads at 1 m.


@dataclass(frozen=True, eq=False)
class KinectCapture:
    """Two HxW uint16 images in the depth camera's geometry, and their time in seconds. Depth is 0 for no reading."""

    depth_mm: np.ndarray
    ir: np.ndarray
    timestamp: float


def synthesize_capture(frame: DepthFrame, rig: Rig, ir: IrKind = "auto") -> KinectCapture:
    """Redraw `frame` as the depth camera of `rig`, a Kinect's, would see it. Any thread may call this.

    `ir` is "carried" (the camera's last real IR, moved along the motion), "physical" (shaded from depth and colour),
    "luminance" (the colour's brightness), or "auto": carried if the frame has real IR, and otherwise physical.
    Where the colour camera does not see, the last real depth and IR are kept.
    """
    check_ir_kind(ir)
    camera = _frame_camera(frame, checked_rig(rig))
    viewpoints = _viewpoints(camera, rig.depth, tuple(rig.depth_to_color.flat), frame.color.shape[1::-1])
    predicted = viewpoints.warp_depth(frame.depth)
    # A frame from `from_rgbd`, or from another depth mode, has no measurement in this camera.
    is_measured = frame.measurement.depth.shape == predicted.shape
    measured, real_ir = (frame.measurement.depth, _real_ir(frame, rig)) if is_measured else (predicted, None)
    depth_mm = _merged_millimeters(predicted, measured)
    if ir in ("auto", "carried") and real_ir is not None:
        return KinectCapture(depth_mm, carry_ir(viewpoints, frame, real_ir, predicted, depth_mm), frame.timestamp)
    if ir == "carried":
        raise TrackdepthError(
            "The frame has no real IR of this depth mode to carry. Push it with the depth, as push_depth(depth, "
            'timestamp, ir), or choose "physical" or "luminance" IR.'
        )
    if ir == "luminance":
        image = _luminance(viewpoints, frame.color, predicted)
    else:
        image = shade(viewpoints, frame.color, predicted, depth_mm)
    if real_ir is not None:
        np.copyto(image, real_ir, where=predicted == 0)
    return KinectCapture(depth_mm, image, frame.timestamp)


def check_ir_kind(ir: str) -> None:
    if not isinstance(ir, str) or ir not in get_args(IrKind):
        raise TrackdepthError(f"Got {brief(ir)} as the kind of IR. Choose from {', '.join(get_args(IrKind))}.")


def _frame_camera(frame: DepthFrame, rig: Rig) -> Camera:
    if not isinstance(frame, DepthFrame):
        raise TrackdepthError(
            f"Got {brief(frame)} as a frame. Give a DepthFrame; the engine has none until depth has come."
        )
    width, height = size = frame.depth.shape[1], frame.depth.shape[0]
    if frame.camera is None and not has_shape_of(size, rig.color.size):
        raise TrackdepthError(
            f"The frame is {width}x{height} with no intrinsics, and the rig's colour camera is "
            f"{rig.color.width}x{rig.color.height}. Give the engine this rig."
        )
    return frame.camera or rig.color.resized(*size)


@lru_cache(maxsize=4)
def _viewpoints(color: Camera, depth: Camera, transform: tuple[float, ...], color_size: tuple[int, int]) -> Viewpoints:
    """Keyed by the rig's parts, since comparing two whole rigs takes a tenth as long as a capture."""
    return Viewpoints(Rig(color, depth, np.reshape(transform, (4, 4))), color_size)


def _real_ir(frame: DepthFrame, rig: Rig) -> np.ndarray | None:
    if (ir := frame.measurement.ir) is None:
        return None
    check_image_fits(ir, rig.depth, "IR")
    if ir.dtype != np.uint16:
        raise TrackdepthError(f"Got {ir.dtype} IR. Push the Kinect's own uint16 image, or none.")
    return ir


def _luminance(viewpoints: Viewpoints, rgb: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    grey = viewpoints.warp_grey(viewpoints.grey(rgb), predicted)
    return np.multiply(grey, _IR_PER_GREY_LEVEL, out=grey).astype(np.uint16)


@kernel
def _merged_millimeters(predicted: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """`predicted`, or `measured` where that is 0. What 16 bits cannot hold becomes no reading."""
    depth_mm = np.empty(predicted.shape, np.uint16)
    for y in range(predicted.shape[0]):
        for x in range(predicted.shape[1]):
            new, old = predicted[y, x], measured[y, x]
            rounded = (new if new > 0 else old) * float32(1000) + float32(0.5)
            depth_mm[y, x] = np.int32(rounded if rounded < float32(NO_READING) else float32(0))
    return depth_mm
