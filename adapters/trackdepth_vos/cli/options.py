"""The options that the mask commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

ModelOption = Annotated[str, Option(help="refiner, autodepthnet (the paper's) or a model file.")]
DetailOption = Annotated[int, Option(help="The side of the window in which the refiner sees an object, in pixels.")]
TwoSidedOption = Annotated[bool, Option("--two-sided", help="Use the next keyframe as well as the last.")]
MasksOption = Annotated[
    Path | None, Option(metavar="PATH", help="Masks named after their frames. [default: SOURCE's Annotations]")
]
