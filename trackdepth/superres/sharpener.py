"""The real-time DFN: for depth whose pixels are point samples, as a sensor's are."""

from os import PathLike

import cv2
import numpy as np

from trackdepth.models import Device, load_runner, read_model
from trackdepth.superres import cells
from trackdepth.superres.holes import trim_stairs
from trackdepth.superres.layout import check_model_scale, checked_scale

MIN_STEP_SHARE = 0.03  # of the depth; across a smaller step, interpolation stays close to both surfaces
_CELLS_PER_CALL = 2048  # few enough that the network's features stay in the processor's cache


class Sharpener:
    """Enlarges depth by `scale`: DFN places the edges, and the surfaces between them are interpolated.

    Steps of less than `min_step_share` of the depth are not edges. With 0 every uneven cell goes to the network, which
    is slower, and makes the result independent of the depth's offset as well as of its unit.
    """

    def __init__(
        self,
        scale: int,
        *,
        model: str | PathLike[str] | None = None,
        device: Device = "auto",
        threads: int | None = None,
        min_step_share: float = MIN_STEP_SHARE,
    ) -> None:
        self._scale, self._min_step_share = checked_scale(scale), float(min_step_share)
        file = read_model(f"dfn-realtime-x{self._scale}" if model is None else model)
        file.require_architecture("dfn-realtime")
        check_model_scale(file, self._scale)
        self._run = load_runner(file, device=device, threads=threads)

    def __call__(self, depth: np.ndarray) -> np.ndarray:
        """HxW float32, finite, with 0 for holes -> a new array, `scale` times the size, in which holes stay holes."""
        scale, padded = self._scale, cells.pad(depth)
        out = cv2.resize(depth, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
        edges, rims = cells.find_cells(padded, self._min_step_share)
        cells.paint_rims(out, padded, rims, scale)
        for first in range(0, len(edges), _CELLS_PER_CALL):
            some = edges[first : first + _CELLS_PER_CALL]
            (answers,) = self._run(cells.gather_patches(padded, some)[None, :, None])
            cells.paint_edges(out, padded, some, answers.reshape(scale, -1, scale))
        trim_stairs(out, depth)
        return out
