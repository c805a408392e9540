from itertools import count, islice

from hypothesis import given
from hypothesis import strategies as st

import trackdepth as td
from trackdepth.sources.timing import interleave, paired_frames

# Sixty-fourths, so that sums and midpoints are exact.
TIMES = st.lists(st.integers(0, 100).map(lambda step: step / 64), unique=True, max_size=12).map(sorted)
DELAYS = st.integers(0, 20).map(lambda step: step / 64)


def streams(color_times, depth_times):
    return [td.ColorFrame(None, time) for time in color_times], [td.DepthMeasurement(None, t) for t in depth_times]


def nearest(colors, time):
    return min(colors, key=lambda color: abs(color.timestamp - time))


@given(TIMES, TIMES, DELAYS)
def test_depth_comes_just_before_the_nearest_colour_and_nothing_is_lost(color_times, depth_times, delay):
    colors, depths = streams(color_times, depth_times)
    merged = list(interleave(colors, depths, delay))
    assert [frame for frame in merged if frame in colors] == colors
    assert [frame for frame in merged if frame not in colors] == depths
    for depth in depths:
        following = next((frame for frame in merged[merged.index(depth) :] if frame in colors), None)
        if following is not None:
            assert following is nearest(colors, depth.timestamp + delay)
        elif colors:
            assert delay > 0 and depth.timestamp + delay > color_times[-1]


@given(TIMES.filter(len), TIMES, DELAYS)
def test_pairing_follows_timestamps_however_late_depth_is(color_times, depth_times, delay):
    colors, depths = streams(color_times, depth_times)
    expected = [(nearest(colors, depth.timestamp), depth) for depth in depths]
    assert list(paired_frames(interleave(colors, depths, delay))) == expected


def test_pairing_is_lazy():
    colors = (td.ColorFrame(None, index / 240) for index in count())
    depths = (td.DepthMeasurement(None, index / 30) for index in count())
    pairs = islice(paired_frames(interleave(colors, depths, 0.09)), 3)
    assert [color.timestamp for color, _ in pairs] == [0, 8 / 240, 16 / 240]
