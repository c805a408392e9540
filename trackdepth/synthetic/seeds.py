"""Which seeds may be trained on."""

from trackdepth.errors import TrackdepthError

EVALUATION_SEEDS = range(1000)


def training_seeds(count: int, start: int = 0) -> range:
    """`count` seeds outside EVALUATION_SEEDS. Workers get different ones by giving different values of `start`."""
    if start < 0:
        raise TrackdepthError(f"start is {start}, which would reach into the evaluation seeds; give 0 or more.")
    first = EVALUATION_SEEDS.stop + start
    return range(first, first + count)
