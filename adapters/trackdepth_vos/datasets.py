"""Finding frames and masks on disk: a video file, a folder of pictures, or a DAVIS or YouTube-VOS tree."""

from __future__ import annotations

import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from trackdepth.errors import TrackdepthError
from trackdepth.frames import ColorFrame
from trackdepth.sources.images import IMAGE_SUFFIXES, decode_color, read_image_file
from trackdepth.sources.read_ahead import read_ahead
from trackdepth_vos.mask_files import MaskFiles

FOLDER_FPS = 24.0  # DAVIS's; a folder does not state its own
_FRAMES_FOLDER, _MASKS_FOLDER = "JPEGImages", "Annotations"


@dataclass(frozen=True)
class Clip:
    name: str
    frames: Path  # a video, or a folder of pictures
    masks: Path | None  # a folder, or one file

    def read(self) -> Generator[tuple[str, ColorFrame]]:
        """Each frame with its name: that of its file, or its number from 0."""
        if self.frames.is_dir():
            shape = None
            for path, frame in read_ahead(_decoded, enumerate(images_in(self.frames))):
                if frame.rgb.shape != (shape := shape or frame.rgb.shape):
                    raise TrackdepthError(f"{path} is not {shape[1]}x{shape[0]} like the frames before it. Resize it.")
                yield path.stem, frame
            return
        from trackdepth.sources.video import VideoSource

        with VideoSource(self.frames) as source:
            yield from ((f"{index:05d}", frame) for index, frame in enumerate(source))

    def labelled(self, files: MaskFiles, every: int = 1) -> Iterator[tuple[str, ColorFrame, np.ndarray | None]]:
        """As `read`, and with every `every`-th of the masks."""
        paths = self.mask_paths(every)
        for index, (name, frame) in enumerate(self.read()):
            path, size = paths.pop(index, None), (frame.rgb.shape[1], frame.rgb.shape[0])
            yield name, frame, files.read(path, size) if path else None
        if paths:
            raise TrackdepthError(f"{paths[min(paths)]} is for a frame past the end of {self.frames}; count from 0.")

    def mask_paths(self, every: int = 1) -> dict[int, Path]:
        """Every `every`-th mask by the index of its frame, which has the same name or ends in the same number.

        A lone mask with no number belongs to the first frame.
        """
        if self.masks is None:
            raise TrackdepthError(f"There are no masks for {self.frames}. Give a folder of them with --masks.")
        paths = images_in(self.masks) if self.masks.is_dir() else [self.masks]
        names = [path.stem for path in images_in(self.frames)] if self.frames.is_dir() else None
        by_name = {name.casefold(): index for index, name in enumerate(names or [])}
        by_number = {_number(name): index for index, name in enumerate(names or [])}
        found: dict[int, Path] = {}
        for path in paths:
            number = _number(path.stem)
            index = by_name.get(path.stem.casefold(), by_number.get(number) if names and number is not None else number)
            index = 0 if index is None and number is None and len(paths) == 1 else index
            if index is None:
                raise TrackdepthError(f"{path} matches no frame of {self.frames}. Name it after its frame: 00005.png.")
            if found.setdefault(index, path) != path:
                raise TrackdepthError(f"{found[index]} and {path} are both masks of one frame. Keep one of them.")
        if not found:
            raise TrackdepthError(f"{self.masks} holds no mask. Give PNG files named after their frames: 00005.png.")
        return dict(sorted(found.items())[::every])


def find_clips(source: Path, masks: Path | None = None) -> list[Clip]:
    """The clips at a path. Masks are found under Annotations, unless `masks` says where they are."""
    for path in filter(None, (source, masks)):
        if not path.exists():
            raise TrackdepthError(f"There is no {path}. Check the path.")
    if source.is_file():
        return [Clip(source.stem, source, masks)]
    root = _child(source, _FRAMES_FOLDER) or source
    folders = image_folders(root)
    if not folders:
        raise TrackdepthError(f"{source} holds no frames. Give a video, a folder of pictures or a DAVIS folder.")
    if masks is None:
        clips = [Clip(name or folder.resolve().name, folder, _annotations(folder)) for name, folder in folders.items()]
    else:
        annotated = image_folders(masks_root(masks)) if masks.is_dir() else {}
        by_name = {folder.name: folder for folder in annotated.values()}
        clips = [
            Clip(name, folder, annotated.get(name) or by_name.get(folder.name))
            if name and (len(folders) > 1 or folder.name in by_name)
            else Clip(folder.resolve().name, folder, by_name.get(folder.resolve().name, masks))
            for name, folder in folders.items()
        ]
    return [clip for clip in clips if clip.masks] or clips[:1]


def masks_root(folder: Path) -> Path:
    return _child(folder, _MASKS_FOLDER) or folder


def image_folders(root: Path) -> dict[str, Path]:
    """The folders of pictures by their paths from `root`: itself, or those one or two levels down (480p/bear)."""
    for pattern in ("", "*", "*/*"):
        folders = sorted(
            path for path in (root.glob(pattern) if pattern else [root]) if path.is_dir() and images_in(path)
        )
        if folders:
            has_one_parent = len({folder.parent for folder in folders}) == 1
            return {
                "" if not pattern else folder.name if has_one_parent else folder.relative_to(root).as_posix(): folder
                for folder in folders
            }
    return {}


def images_in(folder: Path) -> list[Path]:
    """In the order of their numbers, so that 2 comes before 10."""
    paths = (path for path in folder.iterdir() if path.suffix.lower() in IMAGE_SUFFIXES and path.name[0] != ".")
    return sorted(paths, key=lambda path: re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path.name.casefold()))


def _decoded(numbered: tuple[int, Path]) -> tuple[Path, ColorFrame]:
    index, path = numbered
    return path, decode_color(read_image_file(path), index / FOLDER_FPS, str(path))


def _annotations(frames: Path) -> Path | None:
    frames = frames.resolve()
    for parent in frames.parents[:2]:
        root = _child(parent.parent, _MASKS_FOLDER) if parent.name.casefold() == _FRAMES_FOLDER.casefold() else None
        if root and (root / frames.relative_to(parent)).is_dir():
            return root / frames.relative_to(parent)
    return None


def _child(folder: Path, name: str) -> Path | None:
    return next((path for path in folder.iterdir() if path.name.casefold() == name.casefold() and path.is_dir()), None)


def _number(name: str) -> int | None:
    numbers = re.findall(r"[0-9]+", name)
    return int(numbers[-1]) if numbers else None
