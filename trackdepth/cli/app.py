"""The entry point: finds the command, runs it, and turns what goes wrong into one line."""

import atexit
import gc
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import EntryPoint, entry_points, version
from typing import Annotated, Any

import cv2
import typer
from numba.core import event
from typer.core import TyperGroup

from trackdepth.errors import TrackdepthError

# Each is a function or a typer.Typer, imported only when it is run or listed. Adapters add theirs as entry points.
COMMANDS: dict[str, str] = {
    "demo": "trackdepth.cli.demo:app",
    "upsample": "trackdepth.cli.upsample:upsample",
    "evaluate": "trackdepth.cli.evaluate:evaluate",
    "bench": "trackdepth.cli.bench:bench",
    "track": "trackdepth.cli.track:track",
    "superres": "trackdepth.cli.superres:superres",
    "calibrate": "trackdepth.cli.calibrate:calibrate",
    "train": "trackdepth.cli.train:train",
    "record": "trackdepth.cli.record:record",
    "doctor": "trackdepth.cli.doctor:doctor",
}
COMMANDS_GROUP = "trackdepth.commands"
_EXIT_FAILED = 1
_EXIT_INTERRUPTED = 130


class _CompilingNotice(event.Listener):
    """Tells someone at a terminal, once, why nothing moves."""

    def __init__(self) -> None:
        self._is_due = sys.stderr.isatty()

    def on_start(self, event: event.Event) -> None:
        if self._is_due:
            self._is_due = False
            _say("note", "Compiling kernels. Only the first run does this.")

    def on_end(self, event: event.Event) -> None:
        pass


def main(arguments: Sequence[str] | None = None) -> int:
    """Run `trackdepth ARGUMENTS` and return its exit status."""
    if arguments is None:  # The process is the command's own.
        arguments = sys.argv[1:]
        # Searching numba's many objects for garbage, now and on the way out, would be a quarter of a short run.
        gc.freeze()
        atexit.register(gc.freeze)
    # OpenCV's drivers each complain of a missing camera, which gets one line of ours instead.
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    with warnings.catch_warnings(), event.install_listener("numba:compile", _CompilingNotice()):
        warnings.showwarning = lambda message, *origin, **more: _say("warning", message)
        try:
            _build_app(arguments[0] if arguments else "")(list(arguments), prog_name="trackdepth")
        except SystemExit as stop:
            return int(stop.code or 0)
        except KeyboardInterrupt:
            return _EXIT_INTERRUPTED
        except TrackdepthError as error:
            _say("error", error)
        except OSError as error:
            _say("error", f"{error.filename}: {error.strerror}" if error.filename else error)
        except MemoryError:
            _say("error", "Out of memory. Try a smaller size.")
    return _EXIT_FAILED


def _build_app(wanted: str) -> typer.Typer:
    commands = {name: EntryPoint(name, value, COMMANDS_GROUP) for name, value in COMMANDS.items()}
    commands |= {point.name: point for point in entry_points(group=COMMANDS_GROUP) if point.name not in commands}
    if wanted in commands:
        commands = {wanted: commands[wanted]}
    elif wanted == "--version":
        commands = {}

    class InOrder(TyperGroup):
        def list_commands(self, ctx: Any) -> list[str]:
            return list(commands)  # Typer would list `demo` last, with the other groups.

    app = typer.Typer(
        cls=InOrder,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name, point in commands.items():
        command = point.load()
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"trackdepth {version('trackdepth')}")
        raise typer.Exit


def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """A depth frame for every colour frame."""


def _say(kind: str, message: object) -> None:
    print(f"{kind}: {' '.join(str(message).splitlines())}", file=sys.stderr)
