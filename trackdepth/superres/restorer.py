"""The full-size DFN: for depth whose pixels are averages, as those of a shrunken map are."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from trackdepth.models import ModelFile, load_runner
from trackdepth.superres.holes import fill_from_nearest, outline_holes

TILE_SIDES_PX = {2: 180, 4: 168, 8: 136, 16: 96}  # of the input, without the margin
VIEWS = {2: 1, 4: 3, 8: 8, 16: 8}  # a larger scale has a smaller input, and so time for more
_UNFOLDED_TILE_OUTPUT_PX = 512  # the paper's layout holds all its features at the output's size
_MARGIN_PX_PER_STAGE = 4  # a stage can see 6, but what lies further off changes under a thousandth of a step
_UNFOLDED_MARGIN_PX_PER_STAGE = 6
_TRAINED_SPAN = 200.0  # any span gives the same answer, but this one also suits a GPU's float16


class Restorer:
    """Enlarges depth tile by tile. Tiles overlap by as far as the network looks, so they leave no seams."""

    def __init__(self, model: ModelFile, *, device: str = "auto", threads: int | None = None) -> None:
        options = model.header.options
        self._run = load_runner(model, device=device, threads=threads)
        self._scale = options["scale"]
        self._tile_side, margin_per_stage = TILE_SIDES_PX[self._scale], _MARGIN_PX_PER_STAGE
        if not options["folded"]:
            self._tile_side, margin_per_stage = _UNFOLDED_TILE_OUTPUT_PX // self._scale, _UNFOLDED_MARGIN_PX_PER_STAGE
        self._margin = margin_per_stage * options["stages"]

    def __call__(self, depth: np.ndarray) -> np.ndarray:
        """HxW float32, finite, with 0 for holes -> a new array, in which holes stay holes."""
        scale, filled = self._scale, fill_from_nearest(depth)
        lowest, unit = filled.min(), np.ptp(filled) / np.float32(_TRAINED_SPAN)
        out = np.empty((depth.shape[0] * scale, depth.shape[1] * scale), np.float32)
        for (rows, rows_seen), (columns, columns_seen) in product(*map(self._spans, depth.shape)):
            seen = self._median_of_views((filled[rows_seen, columns_seen] - lowest) / (unit or 1))
            tile = seen[_within(rows, rows_seen, scale), _within(columns, columns_seen, scale)] * unit + lowest
            nearest = depth[rows, columns].repeat(scale, axis=0).repeat(scale, axis=1)
            # Beside a tall step an answer can overshoot to below 0, which would read as a hole.
            place = tuple(slice(span.start * scale, span.stop * scale) for span in (rows, columns))
            out[place] = np.where((nearest > 0) & (tile > 0), tile, nearest)
        outline_holes(out, depth)
        return out

    def _spans(self, length: int) -> Iterator[tuple[slice, slice]]:
        """Equal parts of one axis, each with what the network must see to get it right."""
        count = -(-length // self._tile_side)
        for start, stop in pairwise(length * index // count for index in range(count + 1)):
            yield slice(start, stop), slice(max(start - self._margin, 0), stop + self._margin)

    def _median_of_views(self, tile: np.ndarray) -> np.ndarray:
        """The network errs differently on a turned or mirrored tile. Unlike a mean, a median keeps edges sharp."""
        views = VIEWS[self._scale]
        ranked: list[np.ndarray] = []  # each pixel's answers so far, least first; quicker than np.median
        for view in range(views):
            mirror = slice(None, None, -1 if view >= 4 else 1)
            (answers,) = self._run(np.ascontiguousarray(np.rot90(tile[mirror], view))[None, None])
            greatest = np.ascontiguousarray(np.rot90(answers[0, 0], -view)[mirror])
            for rank, answer in enumerate(ranked):
                ranked[rank], greatest = np.minimum(answer, greatest), np.maximum(answer, greatest, out=greatest)
            ranked = [*ranked, greatest][: views // 2 + 1]
        return (ranked[-1] + ranked[(views - 1) // 2]) / 2


def _within(span: slice, seen: slice, scale: int) -> slice:
    return slice((span.start - seen.start) * scale, (span.stop - seen.start) * scale)
