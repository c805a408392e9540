"""rgb.txt, depth.txt and ir.txt: one `timestamp filename` a line."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from trackdepth.errors import TrackdepthError
from trackdepth.sources.images import IMAGE_SUFFIXES

MAX_LIST_BYTES = 256 * 2**20  # Some six hours at 240 fps.
MAX_LIST_LINES = 10_000_000
_MAX_ROW_CHARACTERS = 1000
_MAX_TITLE_LINES = 1000
_SEPARATORS = " \t\u00a0,;|\"'"
_ROW = re.compile(rf"([-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?)[{_SEPARATORS}]+([^#]+)(?:#.*)?")
_SECOND_COLUMN = re.compile(rf"(?:{'|'.join(map(re.escape, IMAGE_SUFFIXES))})[{_SEPARATORS}]")


class Row(NamedTuple):
    timestamp: float
    filename: str


def read_lines(path: Path) -> Iterator[str]:
    """Each with its line break, if it has one."""
    if path.stat().st_size > MAX_LIST_BYTES:
        raise TrackdepthError(f"{path} is over {MAX_LIST_BYTES // 2**20} MB, the limit. Split the recording.")
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, start=1):
                if number > MAX_LIST_LINES:
                    raise TrackdepthError(f"{path} has over {MAX_LIST_LINES:,} lines, the limit. Split the recording.")
                yield line
    except UnicodeDecodeError:
        raise TrackdepthError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_frame_list(path: Path, *, may_be_cut: bool = False) -> list[Row]:
    """The rows in the file's order, each once. Comments, blank rows and titles above the first row are skipped.

    `may_be_cut` forgives an unfinished last line, which a recorder leaves when the disk fills.
    """
    rows: dict[Row, None] = {}
    title = None
    for number, line in enumerate(read_lines(path), start=1):
        text = line.strip().strip(_SEPARATORS)
        if not text or text.startswith("#"):
            continue
        if row := _parse_row(text):
            rows[row] = None
        elif may_be_cut and not line.endswith("\n"):
            break
        elif (
            rows
            or number > _MAX_TITLE_LINES
            or any(suffix in text[:_MAX_ROW_CHARACTERS].lower() for suffix in IMAGE_SUFFIXES)
        ):
            raise _bad_line(path, number, text)
        else:
            title = number, text
    if title and not rows:
        raise _bad_line(path, *title)
    return list(rows)


def _parse_row(text: str) -> Row | None:
    match = _ROW.fullmatch(text) if len(text) <= _MAX_ROW_CHARACTERS else None
    if match is None:
        return None
    row = Row(float(match[1].replace(",", ".")), match[2].strip(_SEPARATORS).replace("\\", "/"))
    name = row.filename.lower()
    is_one_image = name.endswith(IMAGE_SUFFIXES) and name.isprintable() and not _SECOND_COLUMN.search(name)
    return row if is_one_image and math.isfinite(row.timestamp) else None


def _bad_line(path: Path, number: int, text: str) -> TrackdepthError:
    return TrackdepthError(
        f"{path}, line {number}, reads {text[:80]!r}. "
        "Each line needs a time in seconds and then an image, as in '0.033 rgb/000001.png'."
    )
