"""For game.py: a source that can fall back to what the depth sensor gives alone."""

from collections import deque
from collections.abc import Iterator

import trackdepth as td


class SensorSwitch:
    """While `is_sensor_only`, it passes on just the colour frames that have depth, once that depth has arrived."""

    def __init__(self, source: td.Source) -> None:
        self.source, self.rig, self.is_live = source, source.rig, source.is_live
        self.is_sensor_only = False
        self.colors: deque[td.ColorFrame] = deque(maxlen=60)  # the newest last

    def __iter__(self) -> Iterator[td.ColorFrame | td.DepthMeasurement]:
        for item in self.source:
            if isinstance(item, td.ColorFrame):
                self.colors.append(item)
            if not self.is_sensor_only:
                yield item
            elif isinstance(item, td.DepthMeasurement) and self.colors:
                # The pair is stamped with the time of its arrival, as a game with only the sensor would take it.
                partner = min(self.colors, key=lambda color: abs(color.timestamp - item.timestamp))
                yield td.DepthMeasurement(item.depth, self.colors[-1].timestamp)
                yield td.ColorFrame(partner.rgb, self.colors[-1].timestamp)
