import math

import numpy as np
import pytest

import trackdepth as td
from trackdepth.synthetic import DepthSensor, LoopedClip, SyntheticSource


def test_the_clip_plays_to_and_fro_while_time_rises():
    source = SyntheticSource(size=(96, 54), duration=0.1, color_fps=30, depth_fps=10, sensor=DepthSensor())
    clip = LoopedClip(source, duration=0.45)
    colors = [frame for frame in clip if isinstance(frame, td.ColorFrame)]
    depths = [frame for frame in clip if isinstance(frame, td.DepthMeasurement)]
    assert (len(colors), len(depths)) == (clip.color_count, clip.depth_count) == (14, 4)
    assert [frame.timestamp for frame in colors] == pytest.approx(np.arange(14) / 30)
    for frame, index in zip(colors, [0, 1, 2, 3, 2, 1, 0, 1, 2, 3, 2, 1, 0, 1], strict=True):
        np.testing.assert_array_equal(frame.rgb, source.color_at(index / 30).rgb)
    for frame in depths:
        np.testing.assert_allclose(frame.depth, clip.truth_at(frame.timestamp).depth, atol=0.001)
    assert not colors[0].rgb.flags.writeable


@pytest.mark.parametrize(("duration", "message"), [(0.11, "whole number"), (600, "GB"), (math.inf, "GB")])
def test_a_clip_that_cannot_be_looped_is_refused(duration, message):
    with pytest.raises(td.TrackdepthError, match=message):
        LoopedClip(SyntheticSource(scene="varied", duration=duration))
