"""The full-size DFN: for depth whose pixels are averages, as those of a shrunken map are."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from trackdepth.models import ModelFile, load_runner
from trackdepth.superres.holes import fill_from_nearest, trim_stairs

TILE_SIDES_PX = {2: 180, 4: 168, 8: 136, 16: 96}  # of the input, without the margin
VIEWS = {2: 1, 4: 3, 8: 8, 16: 8}  # a larger scale has a smaller input, and so time for more
_UNFOLDED_TILE_OUTPUT_PX = 512  # the paper's layout holds all its features at the output's size
_REACH_PX_PER_STAGE = 6  # exact when folded; the paper's layout sees a little further, too faintly to show
_TRAINED_SPAN = 200.0  # any span gives the same answer, but this one also suits a GPU's float16


class Restorer:
    """Enlarges depth tile by tile. Tiles overlap by as far as the network can see, so they leave no seams."""

    def __init__(self, model: ModelFile, *, device: str = "auto", threads: int | None = None) -> None:
        options = model.header.options
        self._run = load_runner(model, device=device, threads=threads)
        self._scale = options["scale"]
        self._margin = _REACH_PX_PER_STAGE * options["stages"]
        self._tile_side = TILE_SIDES_PX[self._scale] if options["folded"] else _UNFOLDED_TILE_OUTPUT_PX // self._scale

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
        trim_stairs(out, depth)
        return out

    def _spans(self, length: int) -> Iterator[tuple[slice, slice]]:
        """Equal parts of one axis, each with what the network must see to get it right."""
        count = -(-length // self._tile_side)
        for start, stop in pairwise(length * index // count for index in range(count + 1)):
            yield slice(start, stop), slice(max(start - self._margin, 0), stop + self._margin)

    def _median_of_views(self, tile: np.ndarray) -> np.ndarray:
        """The network errs differently on a turned or mirrored tile. Unlike a mean, a median keeps edges sharp."""
        answers = []
        for view in range(VIEWS[self._scale]):
            mirror = slice(None, None, -1 if view >= 4 else 1)
            (answer,) = self._run(np.ascontiguousarray(np.rot90(tile[mirror], view))[None, None])
            answers.append(np.rot90(answer[0, 0], -view)[mirror])
        return np.median(answers, axis=0) if len(answers) > 1 else answers[0]


def _within(span: slice, seen: slice, scale: int) -> slice:
    return slice((span.start - seen.start) * scale, (span.stop - seen.start) * scale)
