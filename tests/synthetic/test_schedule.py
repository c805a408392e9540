import pytest
from hypothesis import given
from hypothesis import strategies as st

from trackdepth.synthetic.schedule import Schedule


@given(st.floats(0.01, 1), st.floats(1, 500), st.floats(1, 90), st.floats(0, 0.3))
def test_every_frame_arrives_in_order_within_the_duration(duration, color_fps, depth_fps, delay):
    schedule = Schedule(duration, color_fps, depth_fps, delay)
    frames = list(schedule.arrivals())
    arrivals = [time + (0 if is_color else delay) for is_color, time in frames]
    colors = sum(is_color for is_color, _ in frames)
    assert arrivals == pytest.approx(sorted(arrivals), abs=1e-8)
    assert max(arrivals) < duration <= colors / color_fps + 1e-8
    assert (colors, len(frames) - colors) == schedule.counts()


def test_prompt_depth_comes_just_before_its_colour_frame():
    frames = list(Schedule(1, 240, 30, 0).arrivals())
    assert [index for index, (is_color, _) in enumerate(frames) if not is_color] == list(range(0, 270, 9))
