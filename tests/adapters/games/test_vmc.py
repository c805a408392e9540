import errno
import socket
from dataclasses import replace

import numpy as np
import pytest
from trackdepth_games import VmcSender

import trackdepth as td
from tests.mannequins import FLOOR, JOINT_OF_BONE, exercising, filmed, in_play_space, pose_of, posed, t_pose, turned
from tests.receivers import UNITY_PARENTS, unity_positions, vmc_transforms

ETHERNET_PAYLOAD_BYTES = 1472


@pytest.fixture
def sender(receiver):
    with VmcSender(receiver.address) as sender:
        yield sender


def test_a_t_pose_sends_every_bone_with_no_rotation(sender, receiver):
    sender.send(pose_of(t_pose()))
    messages = receiver.messages()
    transforms = vmc_transforms(messages)
    assert len(UNITY_PARENTS) == 55 and set(transforms) == {"root", *UNITY_PARENTS}
    assert all(type(number) is float for numbers in transforms.values() for number in numbers)
    np.testing.assert_allclose([numbers[3:] for numbers in transforms.values()], [[0, 0, 0, 1]] * 56, atol=1e-6)
    assert messages[-2:] == [("/VMC/Ext/OK", [1, 3, 0, 1]), ("/VMC/Ext/T", [0.0])]
    assert max(receiver.sizes) <= ETHERNET_PAYLOAD_BYTES


@pytest.mark.parametrize(("mirror", "raised", "level"), [(False, "Left", "Right"), (True, "Right", "Left")])
def test_raising_the_left_arm_raises_one_hand_in_unity(sender, receiver, mirror, raised, level):
    sender.send(pose_of(turned(t_pose(), "left_shoulder", "z", 60), mirror=mirror))
    positions = unity_positions(receiver.messages())
    assert positions[f"{raised}Hand"][1] == pytest.approx(1.42 + 0.54 * np.sin(np.radians(60)))
    assert positions[f"{level}Hand"][1] == pytest.approx(1.42)
    assert positions["LeftHand"][0] < 0 < positions["RightHand"][0]
    assert positions["LeftToes"][2] > positions["LeftFoot"][2]


def test_forward_kinematics_in_unity_gives_back_the_true_joints(sender, receiver):
    for body, pose in list(zip(exercising(), posed(exercising()), strict=True))[::40]:
        sender.send(pose)
        positions = unity_positions(receiver.messages())
        for bone, joint in JOINT_OF_BONE.items():
            if joint in body.names and (name := bone.title().replace("_", "")) in positions:
                assert np.linalg.norm(positions[name] - in_play_space(body, joint) * (-1, 1, 1)) < 0.02, name


def test_a_missing_wrist_sends_no_nan(sender, receiver):
    sender.send(pose_of(t_pose() | {"left_wrist": np.full(3, np.nan)}))
    assert np.isfinite(list(vmc_transforms(receiver.messages()).values())).all()


def test_a_lost_player_is_sent_held_and_flagged(sender, receiver):
    avatar = td.Avatar(floor=FLOOR)
    sender.send(avatar.update([]))
    assert receiver.messages() == []
    sender.send(avatar.update(filmed(turned(t_pose(), "left_elbow", "y", -40))))
    seen = receiver.messages()
    sender.send(avatar.update([]))
    held = receiver.messages()
    assert vmc_transforms(held) == vmc_transforms(seen) and dict(held)["/VMC/Ext/OK"] == [1, 3, 0, 0]


@pytest.mark.parametrize(("max_rate", "expected"), [(None, range(12)), (60, [0, 4, 8]), (90, [0, 3, 6, 8, 11])])
def test_the_rate_is_limited_and_time_counts_from_the_first_pose(receiver, max_rate, expected):
    with VmcSender(receiver.address, max_rate=max_rate) as sender:
        for index in range(12):
            sender.send(replace(pose_of(t_pose()), timestamp=86_400 + index / 240))
    times = [arguments[0] for address, arguments in receiver.messages() if address == "/VMC/Ext/T"]
    assert times == pytest.approx(np.array(expected) / 240)


def test_a_receiver_that_never_reads_or_has_gone_stops_nothing(sender, receiver):
    pose = pose_of(t_pose())
    for _ in range(1000):
        sender.send(pose)
    assert 0 < len(receiver.messages()) < 1000 * 58
    receiver.socket.close()
    sender.send(pose)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver.socket:
        receiver.socket.bind(("127.0.0.1", receiver.port))
        sender.send(pose)
        assert len(receiver.messages()) == 58


@pytest.mark.parametrize(("code", "warnings"), [(errno.EAGAIN, 0), (errno.ENETUNREACH, 1)])
def test_what_the_system_will_not_take_is_counted_and_dropped(sender, monkeypatch, recwarn, code, warnings):
    def refuse(self, *arguments):
        assert not self.getblocking()
        raise OSError(code, "no")

    monkeypatch.setattr(socket.socket, "sendto", refuse)
    sender.send(pose_of(t_pose()))
    assert sender.dropped == 4 and len(recwarn) == warnings


def test_misuse_is_explained(sender, receiver):
    with pytest.raises(td.TrackdepthError, match=r"Got a Body.*Avatar"):
        sender.send(filmed(t_pose()))
    for rate in (0, -1, float("nan"), "fast"):
        with pytest.raises(td.TrackdepthError, match="above 0"):
            VmcSender(receiver.address, max_rate=rate)
    sender.close()
    with pytest.raises(td.TrackdepthError, match="closed"):
        sender.send(pose_of(t_pose()))
