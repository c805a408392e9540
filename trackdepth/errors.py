"""The one error that users need to catch."""


class TrackdepthError(Exception):
    """Something that the caller can put right. The message says what arrived and what to do."""


class TrackdepthWarning(UserWarning):
    """Something that was worked round, such as a recording that ends early."""
