"""What an avatar app does with VMC, written with python-osc and SciPy and none of our own code."""

import socket

import numpy as np
from pythonosc.osc_packet import OscPacket
from scipy.spatial.transform import Rotation


def _chain(*names):
    return dict(zip(names[1:], names, strict=False))


UNITY_PARENTS = {"Hips": "root"} | _chain("Hips", "Spine", "Chest", "UpperChest", "Neck", "Head", "Jaw")
for side in ("Left", "Right"):
    UNITY_PARENTS |= _chain("Head", f"{side}Eye")
    UNITY_PARENTS |= _chain("UpperChest", *(side + bone for bone in ("Shoulder", "UpperArm", "LowerArm", "Hand")))
    UNITY_PARENTS |= _chain("Hips", *(side + bone for bone in ("UpperLeg", "LowerLeg", "Foot", "Toes")))
    for finger in ("Thumb", "Index", "Middle", "Ring", "Little"):
        UNITY_PARENTS |= _chain(f"{side}Hand", *(side + finger + n for n in ("Proximal", "Intermediate", "Distal")))


class Receiver:
    """A UDP socket of its own on the loopback interface."""

    def __init__(self):
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self.port = self.socket.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self.sizes = []

    def messages(self, quiet_s=0.02):
        """All that arrives before a silence, as (address, arguments)."""
        self.socket.settimeout(quiet_s)
        received = []
        try:
            while datagram := self.socket.recv(65536):
                self.sizes.append(len(datagram))
                received += [(timed.message.address, timed.message.params) for timed in OscPacket(datagram).messages]
        except TimeoutError:
            return received


def vmc_transforms(messages):
    """The newest position and quaternion of the root and each bone."""
    return {arguments[0]: arguments[1:] for address, arguments in messages if address.endswith("/Pos")}


def unity_positions(messages):
    transforms = vmc_transforms(messages)
    positions, rotations = (
        {"root": np.array(transforms["root"][:3])},
        {"root": Rotation.from_quat(transforms["root"][3:])},
    )
    for bone, parent in UNITY_PARENTS.items():
        positions[bone] = positions[parent] + rotations[parent].apply(transforms[bone][:3])
        rotations[bone] = rotations[parent] * Rotation.from_quat(transforms[bone][3:])
    return positions
