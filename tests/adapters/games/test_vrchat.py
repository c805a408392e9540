import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from trackdepth_games import VrchatSender

import trackdepth as td
from tests.mannequins import exercising, in_play_space, pose_of, posed, t_pose, turned

SLOTS = [*"12345678", "head"]


def trackers(receiver, pose, **options):
    with VrchatSender(receiver.address, **options) as sender:
        sender.send(pose)
    return {address.removeprefix("/tracking/trackers/"): numbers for address, numbers in receiver.messages()}


def unity_rotation(x, y, z):
    """Unity turns about the world's z, then x, then y."""
    return Rotation.from_euler("zxy", [z, x, y], degrees=True)


def test_a_t_pose_sends_nine_unrotated_trackers_in_one_datagram(receiver):
    sent = trackers(receiver, pose_of(t_pose(), recenter=True))
    assert list(sent) == [f"{slot}/{part}" for slot in SLOTS for part in ("position", "rotation")]
    assert all([*map(type, numbers)] == [float] * 3 for numbers in sent.values())
    np.testing.assert_allclose([sent[f"{slot}/rotation"] for slot in SLOTS], 0, atol=1e-4)
    np.testing.assert_allclose(sent["7/position"], [-0.48, 1.42, 0], atol=1e-6)
    assert len(receiver.sizes) == 1 and receiver.sizes[0] <= 1472


def test_a_turn_to_the_right_is_a_positive_yaw(receiver):
    assert trackers(receiver, pose_of(turned(t_pose(), "pelvis", "y", -30)))["1/rotation"] == pytest.approx(
        [0, 30, 0], abs=1e-4
    )


def test_trackers_lie_on_the_joints_and_point_along_the_limbs(receiver):
    for body, pose in list(zip(exercising(), posed(exercising()), strict=True))[::60]:
        sent = trackers(receiver, pose)
        for slot, start, end, rest in (
            ("5", "left_hip", "left_knee", (0, -1, 0)),
            ("7", "left_shoulder", "left_elbow", (-1, 0, 0)),
            ("8", "right_shoulder", "right_elbow", (1, 0, 0)),
        ):
            start, end = (in_play_space(body, joint) * (-1, 1, 1) for joint in (start, end))
            assert np.linalg.norm(sent[f"{slot}/position"] - end) < 0.02
            along = unity_rotation(*sent[f"{slot}/rotation"]).apply(rest)
            np.testing.assert_allclose(along, (end - start) / np.linalg.norm(end - start), atol=1e-4)


@pytest.mark.parametrize("chosen", [["feet", "hip"], "hip,feet", " Hip, FEET, hip"])
def test_chosen_trackers_keep_their_slots(receiver, chosen):
    assert {name.split("/")[0] for name in trackers(receiver, pose_of(t_pose()), trackers=chosen)} == {"1", "3", "4"}


@pytest.mark.parametrize("chosen", ["", "hands", ["hip", 3]])
def test_unknown_trackers_are_refused(receiver, chosen):
    with pytest.raises(td.TrackdepthError, match="hip, chest, feet"):
        VrchatSender(receiver.address, trackers=chosen)
