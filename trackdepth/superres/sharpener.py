"""The real-time DFN: for depth whose pixels are point samples, as a sensor's are."""

from os import PathLike

import cv2
import numpy as np

from trackdepth.models import Device
from trackdepth.superres import cells
from trackdepth.superres.loading import load_dfn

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
        _, self._run = load_dfn("dfn-realtime", scale, model, device, threads)
        self._scale, self._min_step_share = int(scale), float(min_step_share)

    def __call__(self, depth: np.ndarray) -> np.ndarray:
        """HxW float32, finite, with 0 for holes -> a new array, `scale` times the size, with the same holes."""
        scale, padded = self._scale, cells.pad(depth)
        out = cv2.resize(depth, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
        edges, rims = cells.find_cells(padded, self._min_step_share)
        cells.paint_rims(out, padded, rims, scale)
        for first in range(0, len(edges), _CELLS_PER_CALL):
            some = edges[first : first + _CELLS_PER_CALL]
            (answers,) = self._run(cells.gather_patches(padded, some)[None, :, None])
            cells.paint_edges(out, padded, some, answers.reshape(scale, -1, scale))
        return out
