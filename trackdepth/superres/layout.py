"""The sizes on which the networks, their training and the code that runs them agree."""

from trackdepth.errors import TrackdepthError

SCALES = (2, 4, 8, 16)
PATCH_SIDE = 6  # of the samples that the real-time network sees round each cell


def checked_scale(scale: int) -> int:
    if scale not in SCALES:
        raise TrackdepthError(f"scale is {scale!r}; depth can be enlarged by 2, 4, 8 or 16.")
    return int(scale)
