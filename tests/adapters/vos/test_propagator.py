import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from trackdepth_vos import MaskPropagator, history
from trackdepth_vos.datasets import find_clips
from trackdepth_vos.evaluation import score_propagation
from trackdepth_vos.mask_files import MaskFiles
from trackdepth_vos.propagator import MAX_EARLY_MASKS

import trackdepth as td
from tests.adapters.vos.clips import SIZE, frame, ids_in, j, moving
from tests.memory import traced_bytes


def follow(propagator, frames):
    return [propagator.step(rgb, None if index else mask) for index, (rgb, mask) in enumerate(frames)]


@pytest.mark.parametrize("size", [SIZE, (481, 271), (270, 480)])
def test_a_disc_is_followed_at_any_size(propagator, size):
    frames = moving(20, size=size)
    masks = follow(propagator, frames)
    assert np.array_equal(masks[0], frames[0][1])
    assert min(j(mask, truth) for mask, (_, truth) in zip(masks, frames, strict=True)) > 0.85
    assert 0.7 < propagator.confidence[1] < 1


def test_a_small_fast_ball_is_followed(propagator):
    frames = [frame({1: (20 + 22 * index, 100 + 5 * index)}, size=(480, 270), radius=7) for index in range(10)]
    assert j(follow(propagator, frames)[-1], frames[-1][1]) > 0.7


def test_the_papers_model_does_better_than_holding():
    frames = moving(9)
    masks = follow(MaskPropagator("autodepthnet", device="cpu", threads=1), frames)
    for index in (2, 8):
        assert j(masks[index], frames[index][1]) > j(masks[0], frames[index][1]) + 0.1


@pytest.mark.parametrize(("dtype", "object_id"), [(np.uint8, 200), (np.uint16, 60000), (np.int64, 2**40), (bool, 1)])
def test_ids_and_their_type_are_kept(propagator, dtype, object_id):
    frames = [(rgb, (mask.astype(np.int64) * object_id).astype(dtype)) for rgb, mask in moving(2)]
    mask = follow(propagator, frames)[1]
    assert ids_in(mask) == {object_id}
    assert mask.dtype == (np.uint8 if dtype is bool else dtype)


def test_reused_sliced_and_read_only_arrays_give_the_result_of_copies(propagator):
    frames = moving(4)
    expected, buffer = follow(propagator.sibling(), frames), np.empty((*SIZE[::-1], 3), np.uint8)
    for index, (rgb, truth) in enumerate(frames):
        buffer[:] = rgb[..., ::-1]
        view = buffer[..., ::-1]
        view.flags.writeable = False
        mask = propagator.step(view, None if index else np.asfortranarray(truth))
        assert np.array_equal(mask, expected[index])
        mask[:] = 9


def test_a_still_scene_keeps_its_mask_through_noise_and_flicker(propagator):
    random, (rgb, truth) = np.random.default_rng(0), frame({1: (90, 60)})
    noisy = [np.clip(rgb * (1 + 0.03 * np.sin(i * 2.6)) + random.normal(0, 3, rgb.shape), 0, 255) for i in range(60)]
    assert j(follow(propagator, [(image.astype(np.uint8), truth) for image in noisy])[-1], truth) > 0.93


@pytest.mark.parametrize("with_the_old_one", [False, True])
def test_an_object_added_between_keyframes_goes_on_with_the_older_one(propagator, with_the_old_one):
    frames = [frame({3: (30 + 4 * index, 35), 200: (160 - 4 * index, 90)}) for index in range(6)]
    propagator.step(frames[0][0], frames[0][1] * (frames[0][1] == 3))
    propagator.step(frames[1][0])
    rgb, truth = frames[2]
    assert ids_in(propagator.step(rgb, truth if with_the_old_one else truth * (truth == 200))) == {3, 200}
    for rgb, truth in frames[3:]:
        mask = propagator.step(rgb)
        assert min(j(mask, truth, 3), j(mask, truth, 200)) > 0.85


def test_partial_says_whether_the_others_go_on(propagator):
    rgb, truth = frame({1: (40, 40), 2: (140, 80)})
    propagator.step(rgb, truth)
    assert ids_in(propagator.step(rgb, truth * (truth == 1), partial=True)) == {1, 2}
    assert ids_in(propagator.step(rgb, truth * (truth == 1))) == {1}
    assert ids_in(propagator.step(rgb, truth * (truth == 2), partial=False)) == {2}
    propagator.remove(2)
    assert not propagator.step(rgb).any()
    assert propagator.confidence == {}


def test_an_object_that_gets_another_id_leaves_no_twin(propagator):
    rgb, truth = frame({1: (40, 40), 2: (140, 80)})
    propagator.step(rgb, truth)
    propagator.step(rgb, (truth == 1) * 8)
    assert ids_in(propagator.step(rgb)) == set(propagator.confidence) == {2, 8}


def test_objects_leave_enter_and_return_with_no_ghost_and_no_renumbering(propagator):
    masks = follow(propagator, [frame({5: (150 + 6 * index, 60)}) for index in range(13)])
    assert not masks[-1].any()
    assert propagator.confidence == {5: 0}
    for discs in ({}, {9: (40, 40)}, {9: (40, 40), 5: (150, 90)}):
        rgb, truth = frame(discs)
        propagator.step(rgb, truth)
        assert ids_in(propagator.step(rgb)) == set(propagator.confidence) == set(discs)


def test_many_objects_keep_apart(propagator):
    centres = [(20 + 36 * column, 22 + 40 * row) for row in range(3) for column in range(4)]
    frames = [frame({id_: (x + 3 * i, y) for id_, (x, y) in enumerate(centres, 1)}) for i in range(4)]
    mask = follow(propagator, frames)[-1]
    assert min(j(mask, frames[-1][1], id_) for id_ in range(1, 13)) > 0.8


def test_a_cut_ends_every_object_until_the_next_keyframe(propagator):
    follow(propagator, moving(3))
    rgb, truth = frame({2: (100, 70)}, wall=1)
    assert not propagator.step(rgb).any()
    assert propagator.follows_cut
    assert propagator.confidence == {1: 0}
    propagator.step(rgb, truth)
    assert j(propagator.step(rgb), truth, 2) > 0.9


@pytest.mark.parametrize("late_frames", [0, 3, 75])
def test_a_late_mask_is_brought_up_to_date(propagator, late_frames):
    frames = [frame({1: (30 + index, 50)}) for index in range(late_frames + 3)]
    for index, (rgb, _) in enumerate(frames[:-1]):
        assert not propagator.watch(rgb, timestamp=index / 30).any()
    propagator.push_mask(frames[1][1], 1 / 30 + 0.002 * (late_frames > 0))
    assert j(propagator.step(frames[-1][0], timestamp=len(frames) / 30), frames[-1][1]) > 0.85


def test_a_mask_for_a_dropped_frame_goes_to_the_nearest_one(propagator):
    frames = moving(9)
    for index in (0, 8):
        propagator.watch(frames[index][0], timestamp=index)
    propagator.push_mask(frames[7][1], 7)
    assert j(propagator.current(), frames[7][1]) > 0.9


def test_masks_on_another_clock_do_not_pile_up(propagator):
    mask = np.ones((16, 16), np.uint8)
    for index in range(MAX_EARLY_MASKS):
        propagator.push_mask(mask, 1e9 + index)
    with pytest.raises(td.TrackdepthError, match="on the frames' clock"):
        propagator.push_mask(mask, 2e9)


def test_a_mask_may_come_before_its_frame(propagator):
    frames = moving(3)
    propagator.push_mask(frames[0][1], 0)
    propagator.push_mask(frames[2][1] * 7, 2, partial=False)
    assert j(propagator.step(frames[0][0]), frames[0][1]) > 0.95
    assert ids_in(propagator.step(frames[1][0])) == {1}
    assert ids_in(propagator.step(frames[2][0])) == {7}


def test_a_late_mask_undoes_nothing_newer(propagator):
    rgb, truth = frame({1: (40, 40), 2: (140, 80), 3: (90, 90)})
    propagator.step(rgb, truth * (truth != 3))
    propagator.step(rgb, truth * (truth != 3))
    propagator.step(rgb, truth * (truth == 3))
    propagator.remove(2)
    propagator.push_mask(truth * 0, 0)
    propagator.push_mask(truth * (truth != 3), 1)
    assert ids_in(propagator.step(rgb)) == {1, 3}


def test_a_mask_older_than_the_history_is_refused(propagator, monkeypatch):
    monkeypatch.setattr(history, "MAX_FRAMES", 4)
    frames = moving(9)
    follow(propagator, frames)
    with pytest.raises(td.TrackdepthError, match="frames kept begin at 5"):
        propagator.push_mask(frames[1][1], 1)


@pytest.mark.parametrize("depth_size", [SIZE, (96, 64)])
def test_a_depth_frames_motion_is_reused(propagator, monkeypatch, depth_size):
    engine, frames = td.DepthEngine(model="hold", size=depth_size), moving(5)
    engine.push_depth(np.ones(SIZE[::-1], np.float32), 0.0)
    predicted = [(engine.push_color(rgb, index / 30), truth) for index, (rgb, truth) in enumerate(frames)]
    monkeypatch.setattr("trackdepth.motion.history.estimate_flow", None)
    assert j(follow(propagator, predicted)[-1], frames[-1][1]) > 0.85
    assert propagator.timestamp == 4 / 30


def test_a_depth_frame_with_no_motion_works_too(propagator):
    for index, (rgb, truth) in enumerate(moving(4)):
        depth_frame = td.DepthFrame.from_rgbd(rgb, np.ones(truth.shape), index / 30)
        mask = propagator.step(depth_frame, None if index else truth)
    assert j(mask, truth) > 0.85


def test_memory_stops_growing(propagator, monkeypatch):
    monkeypatch.setattr(history, "MAX_FRAMES", 40)
    rgb, truth = frame({1: (24, 24)}, size=(64, 48), radius=5)
    propagator.step(rgb, truth)
    tracemalloc.start()
    used = []
    for _ in range(3):
        for index in range(100):
            propagator.step(rgb, None if index % 20 else truth * (index + 1), partial=False)
        used.append(traced_bytes())
    tracemalloc.stop()
    assert used[2] - used[0] < 10 * rgb.nbytes  # over 200 frames


def test_a_step_before_any_mask_is_refused(propagator):
    rgb, truth = frame({1: (40, 40)})
    with pytest.raises(td.TrackdepthError, match="no mask to carry"):
        propagator.step(rgb)
    assert np.array_equal(propagator.step(rgb, truth), truth)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p, rgb, mask: p.step(rgb, mask[::2, ::2]), "96x64 for frames of 192x128"),
        (lambda p, rgb, mask: p.push_mask(mask.T, 0), "128x192 for frames of 192x128"),
        (lambda p, rgb, mask: p.step(rgb[:100]), "192x100 frame after frames of 192x128"),
        (lambda p, rgb, mask: p.step(rgb, mask / 2), "threshold a soft mask"),
        (lambda p, rgb, mask: p.step(rgb, rgb), "HxW integer ids"),
        (lambda p, rgb, mask: p.step(rgb, -mask), "id -1"),
        (lambda p, rgb, mask: p.step(rgb, np.arange(mask.size).reshape(mask.shape)), "at most 1024 objects"),
        (lambda p, rgb, mask: p.step(rgb / 255), "uint8 RGB"),
        (lambda p, rgb, mask: p.step(rgb, timestamp=0), "in order"),
        (lambda p, rgb, mask: p.push_mask(mask, float("nan")), "timestamp nan"),
        (lambda p, rgb, mask: p.remove(4), "no object 4"),
        (lambda p, rgb, mask: MaskPropagator("fast"), "holds a 'fast' network"),
        (lambda p, rgb, mask: MaskPropagator(detail=5), "detail is 5"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(propagator, call, message):
    frames = moving(2)
    propagator.step(*frames[0])
    with pytest.raises(td.TrackdepthError, match=message):
        call(propagator, *frames[1])
    assert np.array_equal(propagator.step(frames[1][0]), follow(propagator.sibling(), frames)[1])


@pytest.mark.parametrize("region", [np.s_[:, :], np.s_[:1, :1], np.s_[-1:, :], np.s_[:, 90:91]])
@pytest.mark.parametrize("size", [(16, 16), SIZE, (2000, 16)])
def test_extreme_masks_and_frames_pass(propagator, region, size):
    rgb, mask = frame({}, size=size)
    mask[region] = 1
    assert follow(propagator, [(rgb, mask)] * 3)[-1].shape == mask.shape


def test_it_runs_without_torch():
    code = (
        "import sys, numpy as np, trackdepth_vos as vos; rgb = np.zeros((32, 32, 3), np.uint8);"
        "fast = vos.Accelerated(lambda rgb: rgb[..., 0] + 1); fast.step(rgb); fast.step(rgb);"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_real_clips_reach_the_required_overlap(propagator, real_data):
    overlaps = []
    for clip in find_clips(real_data / "davis"):
        frames = ((color.rgb, mask) for _, color, mask in clip.labelled(MaskFiles()))
        scores = score_propagation(frames, propagator)
        overlaps += [score.j for score in scores.values() if len(scores) == 1]
    assert len(overlaps) == 15
    assert np.mean(overlaps) > 0.86
