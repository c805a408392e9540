"""The real SAM 2, which is downloaded and takes seconds a frame: set TRACKDEPTH_TEST_SAM2=1 to run these."""

import os

import pytest
from trackdepth_vos import Accelerated, sam2_segmenter

from tests.adapters.vos.clips import frame, ids_in, j

pytestmark = pytest.mark.skipif(not os.environ.get("TRACKDEPTH_TEST_SAM2"), reason="TRACKDEPTH_TEST_SAM2 is not set")


def test_sam2_follows_added_objects_and_takes_masks_back(propagator):
    frames = [frame({3: (30 + 4 * index, 35), 200: (160 - 4 * index, 90)}) for index in range(5)]
    sam2 = sam2_segmenter(device="cpu")
    fast = Accelerated(sam2, every=3, hand_back=True, propagator=propagator)
    for index, (rgb, truth) in enumerate(frames):
        mask = fast.step(rgb, truth * (truth == (200, 3)[index]) if index < 2 else None)
        assert ids_in(mask) == ({3, 200} if index else {200})
    assert fast.segmented_frames == 3
    assert min(j(mask, truth, 3), j(mask, truth, 200)) > 0.8
    assert not sam2._session.processed_frames
