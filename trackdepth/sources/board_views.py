"""Views of a checkerboard for calibration, from folders of images or from any source that has IR."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from trackdepth.errors import TrackdepthError
from trackdepth.geometry.calibration import MIN_VIEWS
from trackdepth.geometry.checkerboard import BoardView, Checkerboard
from trackdepth.sources.images import decode_color, decode_ir, numbered_images, read_image_file
from trackdepth.sources.read_ahead import read_ahead
from trackdepth.sources.source import Frame
from trackdepth.sources.timing import paired_frames

_LOOK_EVERY_S = 0.25
_FEW_FRAMES = 100  # a recording this short may be a series of snapshots, so every frame is searched
_STILL_WIDTHS_PER_S = 0.02
_NEW_POSE_WIDTHS = 0.03


class _Search(NamedTuple):
    shows_in_ir: bool
    view: BoardView | None


class BoardFinder:
    """Searches pairs of images for one board, and keeps count of what it found."""

    def __init__(self, board: Checkerboard) -> None:
        self._board = board
        self._counts: Counter[str] = Counter()

    def in_folders(self, ir_folder: Path, color_folder: Path) -> Iterator[BoardView]:
        """Images pair by the numbers in their names, as ir_07.png and IMG_7.jpg do, or else by the whole name."""
        ir_paths, color_paths = numbered_images(ir_folder), numbered_images(color_folder)
        if not ir_paths.keys() & color_paths.keys():
            raise TrackdepthError(
                f"None of the {len(ir_paths)} images in {ir_folder} pairs with one of the {len(color_paths)} in"
                f" {color_folder}. Give the two images of each view the same number."
            )
        pairs = [(path, color_paths[key]) for key, path in ir_paths.items() if key in color_paths]
        yield from filter(None, map(self._counted, read_ahead(self._search_files, pairs)))
        self._explain_absence()

    def in_source(self, source: Iterable[Frame]) -> Iterator[BoardView]:
        """A view of each new pose in which the board is held still; if it never is, views of it moving."""
        still: list[BoardView] = []
        moving: list[BoardView] = []
        for view, is_still in self._look_through(source):
            alike = still if is_still else moving
            if all(self._widths_between(view, earlier) > _NEW_POSE_WIDTHS for earlier in alike):
                alike.append(view)
                if is_still:
                    yield view
        self._explain_absence()
        if len(still) < MIN_VIEWS:
            yield from moving

    def _look_through(self, source: Iterable[Frame]) -> Iterator[tuple[BoardView, bool]]:
        interval_s = 0 if (getattr(source, "depth_count", None) or math.inf) <= _FEW_FRAMES else _LOOK_EVERY_S
        previous, previous_s = None, -math.inf
        for color, measurement in paired_frames(source):
            if measurement.ir is None:
                self._counts["without IR"] += 1
                if self._counts["without IR"] > _FEW_FRAMES and not self._counts["searched"]:
                    return
            elif (elapsed_s := measurement.timestamp - previous_s) > interval_s:
                name = f"{measurement.timestamp:.3f} s"
                view = self._counted(self._search(name, measurement.ir, color.rgb, measurement.depth))
                if view:
                    moved = self._widths_between(view, previous) if previous else math.inf
                    yield view, moved < _STILL_WIDTHS_PER_S * elapsed_s
                previous, previous_s = view, measurement.timestamp

    def _search_files(self, paths: tuple[Path, Path]) -> _Search:
        ir_path, color_path = paths
        rgb = decode_color(read_image_file(color_path), 0.0, str(color_path)).rgb
        return self._search(ir_path.stem, decode_ir(read_image_file(ir_path), str(ir_path)), rgb)

    def _search(self, name: str, ir: np.ndarray, rgb: np.ndarray, depth: np.ndarray | None = None) -> _Search:
        if (ir_corners := self._board.find(ir)) is None or (color_corners := self._board.find(rgb)) is None:
            return _Search(ir_corners is not None, None)
        x, y = ir_corners.astype(int).T
        measured = depth[y, x] if depth is not None and depth.shape == ir.shape else None
        sizes = (ir.shape[1], ir.shape[0]), (rgb.shape[1], rgb.shape[0])
        return _Search(True, BoardView(name, ir_corners, color_corners, *sizes, measured))

    def _counted(self, search: _Search) -> BoardView | None:
        self._counts["searched"] += 1
        self._counts["in IR"] += search.shows_in_ir
        self._counts["in both"] += search.view is not None
        return search.view

    def _widths_between(self, first: BoardView, second: BoardView) -> float:
        """How far the corners moved on average, in image widths."""
        moves = (np.linalg.norm(first.ir_corners[turn] - second.ir_corners, axis=1) for turn in self._board.turns)
        return float(min(move.mean() for move in moves) / first.ir_size[0])

    def _explain_absence(self) -> None:
        searched, board = self._counts["searched"], f"{self._board.columns}x{self._board.rows} board"
        if not searched:
            raise TrackdepthError("This source has no IR images with colour beside them. Record IR and colour too.")
        if not self._counts["in IR"]:
            raise TrackdepthError(
                f"No {board} shows in any of {searched} IR images. Count inner corners (10x7 squares have 9x6), keep"
                " the whole board in view, and print it with a laser printer: some inks are clear in IR."
            )
        if not self._counts["in both"]:
            raise TrackdepthError(
                f"The {board} shows in {self._counts['in IR']} IR images, but never in the colour beside them."
                " Keep the whole board in both cameras' view, in focus and well lit."
            )
