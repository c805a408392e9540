"""What a source of frames is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Protocol, Self, runtime_checkable

from trackdepth.errors import TrackdepthError
from trackdepth.frames import ColorFrame, DepthMeasurement
from trackdepth.geometry.rig import Rig

Frame = ColorFrame | DepthMeasurement

MILLIMETERS_PER_METER = 1000.0
STALL_TIMEOUT_S = 5.0  # A camera that is silent for this long is reported as stalled or unplugged.


@runtime_checkable
class FrameSource(Protocol):
    """Anything that has a `rig` and yields colour frames and depth measurements in order of arrival.

    `rig` is None where the lenses are unknown; any depth is then registered to the colour already.
    """

    @property
    def rig(self) -> Rig | None: ...

    def __iter__(self) -> Iterator[Frame]: ...


class Source(ABC):
    """The FrameSource that `open_source` returns: a context manager that says what it knows about itself."""

    rig: Rig | None = None
    is_live: bool = False  # A camera, which sets its own pace and cannot be replayed.
    has_depth: bool = True
    color_count: int | None = None  # For progress bars; None where it is unknown or endless.
    depth_count: int | None = None
    depth_units_per_meter: float = MILLIMETERS_PER_METER  # The sensor's own step, which a recording keeps.

    @abstractmethod
    def __iter__(self) -> Iterator[Frame]: ...

    def close(self) -> None:  # noqa: B027 (most files hold nothing open between passes)
        """Release the device or file. Closing twice is harmless."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def check_has_color_and_depth(source: FrameSource) -> None:
    """Refuse, before any work, a source that is known to lack one of the two."""
    if not getattr(source, "has_depth", True):
        raise TrackdepthError(
            "The source has colour but no depth. Open a depth camera or recording, and give this one as its "
            "--color (color= in Python), with a rig file."
        )
    if getattr(source, "color_count", None) == 0:
        raise TrackdepthError(
            "The source has depth but no colour. Give it a colour camera or video with --color (color= in Python), "
            "and a rig file."
        )
