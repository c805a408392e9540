"""Where `trackdepth track` sends bodies. Adapters add outputs through the "trackdepth.outputs" entry points."""

from collections.abc import Sequence
from typing import Protocol

from trackdepth.body.body import Body
from trackdepth.frames import DepthFrame


class BodyOutput(Protocol):
    is_real_time: bool  # if any output is, a file is played at the pace of a camera

    def write(self, frame: DepthFrame, bodies: Sequence[Body]) -> None:
        """Called for every tracked frame, also when nobody is in it."""

    def close(self) -> None:
        """Called once, also after an error or Ctrl-C."""
