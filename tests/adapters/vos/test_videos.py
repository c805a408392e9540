import numpy as np
import pytest
from trackdepth_vos import overlay, propagate, videos

from tests.adapters.vos.clips import frame, ids_in, j, moving


def masks_of(frames, keyframes, propagator, **options):
    keyed = ((rgb, mask if index in keyframes else None) for index, (rgb, mask) in enumerate(frames))
    results = list(propagate(keyed, propagator, **options))
    assert np.array_equal([rgb for rgb, _ in results], [rgb for rgb, _ in frames])
    return [mask for _, mask in results]


def test_frames_before_the_first_keyframe_are_filled_only_from_two_sides(propagator):
    frames = moving(8)
    assert not np.any(masks_of(frames, {3, 6}, propagator)[:3])
    masks = masks_of(frames, {3, 6}, propagator, two_sided=True)
    assert min(j(mask, truth) for mask, (_, truth) in zip(masks, frames, strict=True)) > 0.85


def test_each_side_of_a_cut_gets_its_own_keyframes_objects(propagator):
    masks = masks_of(moving(3) + moving(3, object_id=2, wall=1), {0, 5}, propagator, two_sided=True)
    assert [ids_in(mask) for mask in masks] == [{1}] * 3 + [{2}] * 3


def test_the_nearer_keyframe_wins_where_they_disagree(propagator):
    rgb = frame({1: (90, 60)}, radius=30)[0]
    rgb[:] = 90
    small, large = (frame({1: (90, 60)}, radius=radius)[1] for radius in (15, 30))
    masks = masks_of([(rgb, small)] * 3 + [(rgb, large)] * 3, {0, 5}, propagator, two_sided=True)
    assert min(j(masks[1], small), j(masks[4], large)) > 0.8


def test_only_so_many_frames_wait_for_a_keyframe(propagator, monkeypatch):
    monkeypatch.setattr(videos, "MAX_LOOK_AHEAD_FRAMES", 2)
    assert [mask.any() for mask in masks_of(moving(6), {5}, propagator, two_sided=True)] == [False] * 3 + [True] * 3


@pytest.mark.parametrize("two_sided", [False, True])
def test_the_frames_that_come_back_may_be_drawn_on(propagator, two_sided):
    frames = [(rgb, None if index % 4 else mask) for index, (rgb, mask) in enumerate(moving(7))]
    expected = [ids for _, ids in propagate(frames, propagator, two_sided=two_sided)]
    for (rgb, ids), wanted in zip(propagate(frames, propagator, two_sided=two_sided), expected, strict=True):
        assert np.array_equal(ids, wanted)
        rgb[:] = 0


def test_an_overlay_tints_each_object_and_nothing_else():
    rgb, mask = frame({1: (8, 8), 2: (140, 80)})
    drawn = overlay(rgb, mask)
    assert np.array_equal(drawn[mask == 0], rgb[mask == 0])
    assert drawn[80, 140] == pytest.approx((rgb[80, 140] + np.array([0, 255, 0])) / 2, abs=1)
    assert drawn[8, 24].tolist() == [255, 0, 0]
