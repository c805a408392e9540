"""The SOURCE argument and its options, declared once for every command that reads frames."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from trackdepth.errors import TrackdepthError
from trackdepth.sources.opening import open_source
from trackdepth.sources.source import Source


@dataclass(frozen=True)
class SourceArguments:
    path_or_name: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE",
            help="A folder, .mkv, .bag, .db3 or video; or synthetic[:SEED], kinect:0, realsense:0 or webcam:0.",
        ),
    ]
    color: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="Take colour from this second camera or video instead.")
    ] = None
    rig: Annotated[Path | None, typer.Option(metavar="FILE", help="A rig file from `trackdepth calibrate`.")] = None
    align_clocks: Annotated[bool, typer.Option(help="With --color: find the offset between the two clocks.")] = True
    clock_offset: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="With --color: how far the depth clock is ahead; roughly, or exactly with --no-align-clocks.",
        ),
    ] = None
    depth_delay: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Make a recording's depth arrive this late.")
    ] = None
    depth_units_per_meter: Annotated[
        float | None,
        typer.Option("--depth-units", metavar="PER_METER", help="A folder's depth value for 1 m: 1000 for mm."),
    ] = None
    fps: Annotated[
        float | None,
        typer.Option("--capture-fps", metavar="FPS", help="The true rate of slow motion, or of an untimed folder."),
    ] = None

    def open(self) -> Source:
        return open_source(**asdict(self))

    def refuse_to_replace(self, out: Path) -> None:
        """Not even --overwrite may destroy a file that is being read."""
        for name in filter(None, (self.path_or_name, self.color)):
            read = Path(name.removeprefix("video:")).expanduser()
            if out.exists() and read.exists() and out.samefile(read):
                raise TrackdepthError(f"{out} is the recording that is being read. Choose another name.")


def takes_source(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command SOURCE and its options. They reach its first parameter as one `SourceArguments`."""
    shared = inspect.signature(SourceArguments).parameters
    own = list(inspect.signature(command, eval_str=True).parameters.values())[1:]

    @functools.wraps(command)
    def with_source(**arguments: Any) -> None:
        command(SourceArguments(**{name: arguments.pop(name) for name in shared}), **arguments)

    first, *options = shared.values()
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (first, *own, *options)]
    with_source.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_source.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_source
