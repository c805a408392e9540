"""The trackers that `trackdepth track --tracker` finds here, with their options."""

from pathlib import Path
from typing import Annotated

import typer

from trackdepth.body.tracker import DETECTION_RATE_HZ
from trackdepth.geometry.rig import Rig
from trackdepth_mediapipe.trackers import BodyTracker, HandTracker

ModelsOption = Annotated[Path | None, typer.Option(metavar="DIR", help="The folder that `trackdepth models` filled.")]
_MaxPeopleOption = Annotated[int, typer.Option(min=1, help="The most people for MediaPipe to look for.")]
_RateOption = Annotated[float, typer.Option(metavar="HZ", help="How often MediaPipe runs on a recording.")]


def body_tracker(
    rig: Rig,
    max_people: _MaxPeopleOption = 1,
    hands: Annotated[bool, typer.Option(help="Have MediaPipe find the fingers too.")] = True,
    models: ModelsOption = None,
    detection_rate: _RateOption = DETECTION_RATE_HZ,
) -> BodyTracker:
    return BodyTracker(max_people, hands, models=models, detection_rate=detection_rate)


def hand_tracker(
    rig: Rig,
    max_people: _MaxPeopleOption = 1,
    models: ModelsOption = None,
    detection_rate: _RateOption = DETECTION_RATE_HZ,
) -> HandTracker:
    return HandTracker(2 * max_people, models=models, detection_rate=detection_rate)
