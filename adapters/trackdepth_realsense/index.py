"""Checking a playback against the recording's own index, since at damage the SDK simply stops."""

import sqlite3
import warnings
from contextlib import closing
from pathlib import Path

from trackdepth import TrackdepthWarning
from trackdepth_realsense.streams import Stream

_COUNT_BY_TOPIC = "SELECT name, count(*) FROM messages JOIN topics ON topics.id = topic_id GROUP BY name"


def warn_of_missing_frames(path: Path, stream: Stream, played: int) -> None:
    kind = stream.profile.stream_type().name
    topic = f"/{kind.title()}_{stream.profile.stream_index()}/image/data"
    try:
        listed = max((count for name, count in _frames_by_topic(path).items() if topic in name), default=0)
    except Exception as error:  # Damage raises whatever it trips over.
        message = f"Cannot read the index of {path} ({error}), so {kind} frames may be missing."
    else:
        if played >= listed:
            return
        message = f"{path} gave {played} of its {listed} {kind} frames. The rest are damaged or missing."
    warnings.warn(message, TrackdepthWarning, stacklevel=2)


def _frames_by_topic(path: Path) -> dict[str, int]:
    if path.suffix == ".db3":  # rosbags reads these too, but not with a # or a % in the path.
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
            return dict(database.execute(_COUNT_BY_TOPIC))
    from rosbags.rosbag1 import Reader

    with Reader(path) as bag:
        return {name: topic.msgcount for name, topic in bag.topics.items()}
