"""The options of every command that runs the engine."""

import re
from typing import Annotated

import typer

from trackdepth.engine.catalog import MODELS
from trackdepth.errors import TrackdepthError
from trackdepth.geometry.camera import checked_size
from trackdepth.models import Device

ModelOption = Annotated[str, typer.Option("--model", metavar="MODEL", help=f"{', '.join(MODELS)}, or a model file.")]
DeviceOption = Annotated[Device, typer.Option("--device", help="Where the network runs.")]
ThreadsOption = Annotated[int | None, typer.Option("--threads", min=1, help="The most CPU threads for the engine.")]


def parse_size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[x\N{MULTIPLICATION SIGN},*]\s*(\d{1,9})\s*", text, re.IGNORECASE)):
        raise TrackdepthError(f"Got the size {text!r}; give WIDTHxHEIGHT, such as 480x270.")
    return checked_size((int(match[1]), int(match[2])))
