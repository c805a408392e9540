import threading

import numpy as np
import pytest
import torch
from trackdepth_vos import Accelerated

import trackdepth as td
from tests.adapters.vos.clips import frame, ids_in, j, moving


class Oracle:
    """Knows the true mask of each frame, and notes what it was asked."""

    def __init__(self, frames):
        self.frames, self.asked, self.masks = frames, [], []

    def __call__(self, rgb, mask=None):
        self.asked.append(next(i for i, (known, _) in enumerate(self.frames) if np.array_equal(known, rgb)))
        self.masks.append(mask)
        rgb[:] = 0  # a segmenter may work in place
        return self.frames[self.asked[-1]][1]


def test_the_segmenter_runs_on_every_nth_frame(propagator):
    frames = moving(9)
    oracle = Oracle(frames)
    fast = Accelerated(lambda rgb, threshold=0.5: oracle(rgb), every=4, propagator=propagator)
    assert min(j(fast.step(rgb), truth) for rgb, truth in frames) > 0.85
    assert oracle.asked == [0, 4, 8]
    assert (fast.frames, fast.segmented_frames) == (9, 3)
    fast.reset()
    fast.step(frames[2][0])
    assert oracle.asked[-1] == 2


def test_a_prompt_reaches_the_segmenter_and_restarts_the_count(propagator):
    frames = moving(7)
    oracle = Oracle(frames)
    fast = Accelerated(oracle, every=3, propagator=propagator)
    for index, (rgb, truth) in enumerate(frames):
        fast.step(rgb, truth if index in (0, 2) else None)
    assert oracle.asked == [0, 2, 5]
    assert [mask is not None for mask in oracle.masks] == [True, True, False]


def test_the_segmenters_masks_replace_all_objects(propagator):
    frames = [frame({1: (40, 40)}), frame({1: (42, 40)}), frame({2: (140, 80)}), frame({2: (142, 80)})]
    fast = Accelerated(Oracle(frames), every=2, propagator=propagator)
    assert [ids_in(fast.step(rgb)) for rgb, _ in frames] == [{1}, {1}, {2}, {2}]


def test_a_cut_calls_the_segmenter_at_once(propagator):
    frames = moving(3) + moving(3, object_id=2, wall=1)
    oracle = Oracle(frames)
    fast = Accelerated(oracle, every=50, propagator=propagator)
    assert [ids_in(fast.step(rgb)) for rgb, _ in frames] == [{1}] * 3 + [{2}] * 3
    assert oracle.asked == [0, 3]


def test_low_confidence_calls_the_segmenter(propagator):
    frames = [frame({1: (30 + 2 * index + 110 * (index > 3), 50)}) for index in range(7)]
    oracle = Oracle(frames)
    fast = Accelerated(oracle, every=None, min_confidence=0.7, propagator=propagator)
    assert min(j(fast.step(rgb), truth) for rgb, truth in frames) > 0.85
    assert oracle.asked == [0, 4]


def test_a_function_is_handed_the_mask_carried_to_its_frame(propagator):
    frames = moving(4)
    oracle = Oracle(frames)
    fast = Accelerated(oracle, every=3, hand_back=True, propagator=propagator)
    for rgb, _ in frames:
        fast.step(rgb)
    assert oracle.masks[0] is None
    assert j(oracle.masks[1], frames[3][1]) > 0.85


def test_in_the_background_step_never_waits_and_the_late_mask_catches_up(propagator):
    frames, release = moving(12), threading.Event()
    oracle = Oracle(frames)
    with Accelerated(lambda rgb: release.wait(30) and oracle(rgb), background=True, propagator=propagator) as fast:
        assert not any(fast.step(rgb).any() for rgb, _ in frames)
        release.set()
    assert oracle.asked == [0]
    assert j(propagator.current(), frames[-1][1]) > 0.85


def test_an_error_in_the_background_reaches_the_caller(propagator):
    fast = Accelerated(lambda rgb: 1 / 0, background=True, propagator=propagator)
    fast.step(*moving(1)[0][:1])
    with pytest.raises(ZeroDivisionError):
        fast.close()


class Cutie:
    """Cutie's `InferenceCore.step`, whose channels are not ids."""

    def __init__(self, frames):
        self.oracle, self.objects = Oracle(frames), []

    def step(self, image, mask=None, objects=None):
        assert image.dtype == torch.float32
        if mask is not None:
            assert all(type(object_id) is int for object_id in objects)
            assert set(mask.unique().tolist()) == {0, *objects}
            self.objects += [object_id for object_id in objects if object_id not in self.objects]
        return self.chances(image, mask, self.objects)

    def chances(self, image, mask, ids):
        truth = self.oracle((image * 255).round().byte().permute(1, 2, 0).numpy(), mask)
        return torch.tensor(np.array([~np.isin(truth, ids), *(truth == object_id for object_id in ids)])).float()


class XMem(Cutie):
    def set_all_labels(self, labels):
        self.labels = labels

    def step(self, image, mask=None, valid_labels=None):
        assert self.labels == list(range(1, len(self.labels) + 1))
        assert mask is None or (len(mask) == len(self.labels) and set(valid_labels) <= set(self.labels))
        mean, deviation = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
        return self.chances(image * deviation + mean, mask, [200, 3][: len(self.labels)])


@pytest.mark.parametrize("kind", [Cutie, XMem])
@pytest.mark.parametrize("hand_back", [False, True])
def test_an_inference_core_keeps_the_users_ids(propagator, kind, hand_back):
    frames = [frame({3: (30 + 4 * index, 35), 200: (160 - 4 * index, 90)}) for index in range(6)]
    core = kind(frames)
    fast = Accelerated(core, every=3, hand_back=hand_back, propagator=propagator)
    for index, (rgb, truth) in enumerate(frames):
        mask = fast.step(rgb, truth * (truth == (200, 3)[index]) if index < 2 else None)
    assert min(j(mask, truth, 3), j(mask, truth, 200)) > 0.85
    assert core.oracle.asked == ([0, 1, 3, 4] if hand_back else [0, 1, 4])


@pytest.mark.parametrize(
    ("segmenter", "options", "message"),
    [
        (3, {}, "Got 3 as a segmenter"),
        (lambda rgb: rgb[..., 0], {"every": 0}, "every is 0"),
        (lambda rgb: rgb[..., 0], {"every": None}, "every is None"),
        (lambda rgb: rgb[..., 0], {"min_confidence": 80}, "from 0 to 1"),
        (lambda rgb: rgb[..., 0], {"hand_back": True}, "takes a mask"),
        (lambda rgb: rgb[::2, ::2, 0], {}, "from the segmenter a mask of size 96x64"),
        (lambda rgb: None, {}, "from the segmenter a mask of shape"),
        (Cutie([]), {}, "give a mask with the first frame"),
    ],
)
def test_bad_segmenters_and_options_are_named(propagator, segmenter, options, message):
    with pytest.raises(td.TrackdepthError, match=message):
        Accelerated(segmenter, propagator=propagator, **options).step(moving(1)[0][0])
