"""Masks as users give them: HxW integer ids, with 0 for the background."""

import numpy as np
from numpy.typing import ArrayLike

from trackdepth.errors import TrackdepthError

MAX_OBJECTS = 1024


def checked_mask(mask: ArrayLike, size: tuple[int, int] | None, what: str = "a mask") -> np.ndarray:
    """A clean copy of a mask for frames of `size` (width, height). True counts as the id 1."""
    ids = np.asarray(mask)
    if ids.ndim == 3 and ids.shape[2] == 1:
        ids = ids[..., 0]
    if ids.ndim != 2 or not ids.size or ids.dtype.kind not in "biu":
        raise TrackdepthError(
            f"Got {what} of shape {ids.shape} and type {ids.dtype}; give HxW integer ids with 0 for the background"
            " (threshold a soft mask first)."
        )
    check_mask_size((ids.shape[1], ids.shape[0]), size, what)
    if ids.dtype.kind == "i" and ids.min() < 0:
        raise TrackdepthError(f"Got {what} with the id {ids.min()}; ids are positive, and 0 is the background.")
    return ids.astype(np.uint8 if ids.dtype == bool else ids.dtype, order="C")


def check_mask_size(size: tuple[int, int], frame_size: tuple[int, int] | None, what: str) -> None:
    if frame_size is not None and size != frame_size:
        raise TrackdepthError(
            f"Got {what} of size {size[0]}x{size[1]} for frames of {frame_size[0]}x{frame_size[1]};"
            " give it at the frames' size (resize it with nearest-neighbour sampling)."
        )


def object_ids(mask: np.ndarray) -> list[int]:
    """The ids in a mask, in rising order."""
    flat = mask.ravel()
    run_starts = np.append(flat[1:][flat[1:] != flat[:-1]], flat[:1])  # far fewer to sort than the pixels
    ids = [value for value in np.unique(run_starts).tolist() if value]
    if len(ids) > MAX_OBJECTS:
        raise TrackdepthError(f"Got a mask with {len(ids)} ids; give at most {MAX_OBJECTS} objects, one id for each.")
    return ids


def id_type_for(given: np.dtype, highest_id: int) -> np.dtype:
    """The type in which the user gave a mask, widened only if it cannot hold every id."""
    return given if highest_id <= np.iinfo(given).max else np.min_scalar_type(highest_id)


def overlaid(found: np.ndarray, given: np.ndarray) -> np.ndarray:
    """The objects of `given` as they are, over the others that were `found`."""
    ids = found.astype(id_type_for(given.dtype, int(found.max())))
    np.copyto(ids, given, casting="unsafe", where=(given > 0) | np.isin(found, object_ids(given)))
    return ids


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    """The Jaccard index J of two boolean masks; 1 if both are empty."""
    union = np.count_nonzero(first | second)
    return np.count_nonzero(first & second) / union if union else 1.0
