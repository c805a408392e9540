"""What commands print and write. Results go to stdout; progress and notes go to stderr."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Annotated, TypeVar

import numpy as np
import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from trackdepth.errors import TrackdepthError

Item = TypeVar("Item")

JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else, on stdout.")]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace the output file if it exists.")]


@contextmanager
def progress_bar(description: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Yields `advance(steps=1)`. The bar is drawn only on a terminal, and is gone afterwards."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda steps=1: bar.advance(task, steps)


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """`items`, with a progress bar."""
    with progress_bar(description, total) as advance:
        for item in items:
            yield item
            advance()


def note(message: str) -> None:
    print(message, file=sys.stderr)


def print_json(result: object) -> None:
    """Strict JSON: NumPy values and paths become plain ones, and NaN and infinity become null."""
    print(json.dumps(_plain(result), indent=2))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """Cells are shown as `str` gives them, never read as markup."""
    table = Table(title=Text(title) if title else None, title_justify="left", box=box.SIMPLE_HEAD)
    for column in columns:
        table.add_column(Text(column), overflow="fold")
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    Console().print(table)


def refuse_to_overwrite(path: Path, overwrite: bool | None = None) -> None:
    """Call before slow work. An empty folder counts as free. Pass `overwrite` if the command has that option."""
    is_taken = any(path.iterdir()) if path.is_dir() else path.exists()
    if is_taken and not overwrite:
        other_way = "move it away" if overwrite is None else "pass --overwrite"
        raise TrackdepthError(f"{path} already exists. Choose another name, or {other_way}.")


def free_name(stem: str, suffix: str = ".mp4") -> Path:
    """A name in the current folder that nothing has yet, for an output that the user did not name."""
    names = (Path(f"{stem}{f'-{number}' if number > 1 else ''}{suffix}") for number in count(1))
    return next(name for name in names if not name.exists())


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value
