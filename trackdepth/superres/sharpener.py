"""The real-time DFN: for depth whose pixels are point samples, as a sensor's are."""

from os import PathLike

import cv2
import numpy as np

from trackdepth.models import Device, load_runner, read_model
from trackdepth.superres import cells
from trackdepth.superres.holes import outline_holes
from trackdepth.superres.layout import check_model_scale, checked_scale

MIN_STEP_SHARE = 0.03  # of the depth; across a smaller step, interpolation stays close to both surfaces
_NOISE_STEPS = 3.7  # a cell is noise or slope if it spans fewer median steps; not whole, as depth often is
_MOST_NOISE_SHARE = 0.02  # of a map's span, for maps in which most steps are edges
_MOST_STEPS_READ = 1 << 16
_CELLS_PER_CALL = 2000  # few enough for the processor's cache, in which a power of two would make rows collide


class Sharpener:
    """Enlarges depth by `scale`: DFN places the edges, and the surfaces between them are interpolated."""

    def __init__(
        self,
        scale: int,
        *,
        model: str | PathLike[str] | None = None,
        device: Device = "auto",
        threads: int | None = None,
    ) -> None:
        self._scale = checked_scale(scale)
        file = read_model(f"dfn-realtime-x{self._scale}" if model is None else model)
        file.require_architecture("dfn-realtime")
        check_model_scale(file, self._scale)
        self._run = load_runner(file, device=device, threads=threads)

    def __call__(self, depth: np.ndarray) -> np.ndarray:
        """HxW float32, finite, with 0 for holes -> a new array, `scale` times the size, in which holes stay holes."""
        return self._enlarged(depth, MIN_STEP_SHARE, 0.0)

    def at_any_offset(self, depth: np.ndarray) -> np.ndarray:
        """The same for a map whose 0 is not the camera. Edges are told by the map's own noise, which is slower."""
        return self._enlarged(depth, 0.0, _noise_step(depth))

    def _enlarged(self, depth: np.ndarray, min_step_share: float, min_step: float) -> np.ndarray:
        scale, padded = self._scale, cells.pad(depth)
        out = cv2.resize(depth, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
        edges, rims = cells.find_cells(padded, min_step_share, min_step)
        cells.paint_rims(out, padded, rims, scale)
        for first in range(0, len(edges), _CELLS_PER_CALL):
            some = edges[first : first + _CELLS_PER_CALL]
            (answers,) = self._run(cells.gather_patches(padded, some)[None, :, None])
            cells.paint_edges(out, padded, some, answers.reshape(scale, -1, scale))
        outline_holes(out, depth)
        return out


def _noise_step(depth: np.ndarray) -> float:
    """The largest difference between a cell's readings that is no edge."""
    steps = []
    for lines in (depth, depth.T):
        some = lines[:: -(-lines.size // _MOST_STEPS_READ)]
        steps.append(np.abs(np.diff(some))[(some[:, 1:] > 0) & (some[:, :-1] > 0)])
    if not len(every_step := np.concatenate(steps)):
        return 0.0
    return float(min(_NOISE_STEPS * np.median(every_step), _MOST_NOISE_SHARE * np.ptp(depth[depth > 0])))
