"""The options that `trackdepth track` gains, and the output behind them."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from trackdepth import Avatar, AvatarPose, Body, DepthFrame, TrackdepthError
from trackdepth.body.outputs import BodyOutput
from trackdepth.cli.output import OverwriteOption, note, refuse_to_overwrite
from trackdepth_games.bvh import BvhWriter
from trackdepth_games.vmc import VmcSender
from trackdepth_games.vrchat import TRACKERS, VrchatSender


@dataclass
class AvatarOutput:
    """Poses one avatar for all of `consumers`, and says when its player is lost and found."""

    avatar: Avatar
    consumers: list[Callable[[AvatarPose | None], None]]
    resources: ExitStack
    is_real_time: bool
    _is_lost: bool = False
    _has_floor: bool = False

    def write(self, frame: DepthFrame, bodies: Sequence[Body]) -> None:
        pose = self.avatar.update(bodies, frame)
        for consume in self.consumers:
            consume(pose)
        if pose and pose.is_tracked == self._is_lost:
            self._is_lost = not pose.is_tracked
            news = "lost; the avatar holds its last pose" if self._is_lost else "back"
            note(f"At {pose.timestamp:.2f} s the player is {news}.")
        if (floor := self.avatar.floor) and not self._has_floor:
            self._has_floor = True
            note(f"Found the floor: {floor.camera_height_m:.2f} m below, tilted {floor.tilt_degrees:.0f} degrees.")

    def close(self) -> None:
        self.resources.close()


def avatar_outputs(
    vmc: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Send an avatar over VMC, as to 127.0.0.1:39539.")
    ] = None,
    vrchat: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Send VRChat's OSC trackers, as to 127.0.0.1:9000.")
    ] = None,
    bvh: Annotated[Path | None, typer.Option(metavar="FILE", help="Record the avatar as BVH.")] = None,
    mirror: Annotated[bool, typer.Option("--mirror", help="Swap the avatar's left and right.")] = False,
    recenter: Annotated[
        bool, typer.Option("--recenter", "--recentre", help="Put the origin where the player first stands and faces.")
    ] = False,
    vrchat_trackers: Annotated[
        str | None, typer.Option(metavar="NAMES", help=f"Send only some of {', '.join(TRACKERS)}.")
    ] = None,
    send_rate: Annotated[
        float | None, typer.Option(metavar="HZ", help="Send no more poses a second than this, for a slow receiver.")
    ] = None,
    bvh_fps: Annotated[float | None, typer.Option(metavar="FPS", help="The BVH's rate, if not the source's.")] = None,
    overwrite: OverwriteOption = False,
) -> list[BodyOutput]:
    is_sending = vmc is not None or vrchat is not None
    for option, is_given, needed, is_met in (
        ("--mirror", mirror, "--vmc, --vrchat or --bvh", is_sending or bvh),
        ("--recenter", recenter, "--vmc, --vrchat or --bvh", is_sending or bvh),
        ("--vrchat-trackers", vrchat_trackers is not None, "--vrchat", vrchat is not None),
        ("--send-rate", send_rate is not None, "--vmc or --vrchat", is_sending),
        ("--bvh-fps", bvh_fps is not None, "--bvh", bvh),
    ):
        if is_given and not is_met:
            raise TrackdepthError(f"{option} does nothing without {needed}. Add that, or leave it out.")
    if not is_sending and bvh is None:
        return []
    consumers: list[Callable[[AvatarPose | None], None]] = []
    with ExitStack() as resources:
        if vmc is not None:
            consumers.append(resources.enter_context(VmcSender(vmc, max_rate=send_rate)).send)
        if vrchat is not None:
            trackers = TRACKERS if vrchat_trackers is None else vrchat_trackers
            consumers.append(resources.enter_context(VrchatSender(vrchat, trackers=trackers, max_rate=send_rate)).send)
        if bvh is not None:
            refuse_to_overwrite(bvh, overwrite)
            consumers.append(resources.enter_context(BvhWriter(bvh, fps=bvh_fps, overwrite=overwrite)).write)
        avatar = Avatar(mirror=mirror, recenter=recenter)
        return [AvatarOutput(avatar, consumers, resources.pop_all(), is_real_time=is_sending)]
