"""One line of `trackdepth doctor`. Adapters add theirs through the "trackdepth.checks" entry points."""

from typing import NamedTuple


class Check(NamedTuple):
    """`detail` says what was found if it is usable, and otherwise how to get it."""

    group: str
    name: str
    usable: bool
    detail: str
