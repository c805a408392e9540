"""trackdepth demo kinect: the IR and depth that Microsoft's tracker would be given."""

from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer

from trackdepth import Camera, DepthEngine, DepthFrame, Rig, Source, TrackdepthError, open_source
from trackdepth.cli.output import JsonOption, OverwriteOption, free_name, print_json, progress, refuse_to_overwrite
from trackdepth.cli.panels import ShowOption, Window, captioned
from trackdepth.engine.warm_up import live_size
from trackdepth.motion.view import shrink_image
from trackdepth_kinect.calibration import checked_rig
from trackdepth_kinect.synthesis import synthesize_capture

_VIDEO_FPS = 60  # a quarter of the synthetic scene's true speed
_PANEL_WIDTH = 480
_WHITE_IR, _FAR_MM = 1000, 5000
_IR_GREYS = np.rint(255 * np.sqrt(np.minimum(np.arange(2**16) / _WHITE_IR, 1))).astype(np.uint8)


def pinhole_kinect() -> Rig:
    """An NFOV depth camera, 32 mm from a colour camera, with no distortion: the synthetic scene draws none."""
    depth_to_color = np.eye(4)
    depth_to_color[0, 3] = -0.032
    return Rig(Camera(640, 360, 306, 306, 319.5, 179.5), Camera(640, 576, 504, 504, 319.5, 287.5), depth_to_color)


def demo(
    source: Annotated[
        str | None, typer.Argument(help="A Kinect's .mkv, or kinect:0. [default: the synthetic person]")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The video. [default: a new trackdepth-kinect*.mp4 here]")
    ] = None,
    show: ShowOption = False,
    seconds: Annotated[float, typer.Option(min=0.2, max=600, help="How much of the source to show.")] = 1.0,
    seed: Annotated[int, typer.Option(min=0, help="Which synthetic person, room and moves.")] = 0,
    overwrite: OverwriteOption = False,
    json: JsonOption = False,
) -> None:
    """Make a video of synthesized depth and IR.

    It shows the three kinds of IR that the Kinect's body tracker can be given.
    """
    from trackdepth.sources.video_writer import VideoWriter

    out = out or free_name("trackdepth-kinect")
    refuse_to_overwrite(out, overwrite)
    window, start = Window("trackdepth") if show else None, None
    with open_source(source) if source else _synthetic(seed, seconds) as opened:
        rig = checked_rig(opened.rig)
        frames = DepthEngine(size=live_size(rig.color.size)).run(opened)
        with VideoWriter(out, _VIDEO_FPS, overwrite=overwrite) as video:
            for frame in progress(frames, "Synthesizing", opened.color_count):
                start = frame.timestamp if start is None else start
                video.write(picture := draw(frame, rig))
                if frame.timestamp - start >= seconds or (window and not window.show(picture)):
                    break
    if start is None:
        raise TrackdepthError(f"{source} has no colour frame after its first depth frame.")
    if json:
        print_json({"video": out})
    else:
        print(f"Wrote {out}.")


def draw(frame: DepthFrame, rig: Rig) -> np.ndarray:
    """Above: the colour, the real IR and the synthesized depth. Below: each kind of synthesized IR."""
    size = _PANEL_WIDTH, _PANEL_WIDTH * rig.depth.height // rig.depth.width
    physical, real = synthesize_capture(frame, rig, "physical"), frame.measurement.ir
    blank = np.zeros_like(physical.ir)
    if real is None:
        real_caption, real, carried = "the source has no IR", blank, blank
    else:
        real_caption = f"the camera's IR, {max(frame.depth_age, 0) * 1000:.0f} ms old"
        carried = synthesize_capture(frame, rig, "carried").ir
    pictures = {
        "colour": _middle(frame.color, size),
        real_caption: _greys(real),
        "synthesized depth": _colors(physical.depth_mm),
        "luminance IR (the paper's)": _greys(synthesize_capture(frame, rig, "luminance").ir),
        "physical IR": _greys(physical.ir),
        "carried IR": _greys(carried),
    }
    drawn = [captioned(shrink_image(picture, size), caption) for caption, picture in pictures.items()]
    return np.vstack([np.hstack(drawn[:3]), np.hstack(drawn[3:])])


def _synthetic(seed: int, seconds: float) -> Source:
    from trackdepth.synthetic import SyntheticSource

    return SyntheticSource(seed, duration=seconds, rig=pinhole_kinect(), ir=True)


def _greys(ir: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(_IR_GREYS[ir], cv2.COLOR_GRAY2RGB)


def _colors(depth_mm: np.ndarray) -> np.ndarray:
    # The colour map runs from blue to red in BGR, and so from red to blue in RGB.
    return (
        cv2.applyColorMap(cv2.convertScaleAbs(depth_mm, alpha=255 / _FAR_MM), cv2.COLORMAP_JET)
        * (depth_mm > 0)[..., None]
    )


def _middle(rgb: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The largest part of the picture that has the shape of `size`."""
    height, width = rgb.shape[:2]
    scale = min(width / size[0], height / size[1])
    return cv2.getRectSubPix(rgb, (round(scale * size[0]), round(scale * size[1])), ((width - 1) / 2, (height - 1) / 2))
