"""A tracked body in games and VR: the VMC protocol, VRChat's trackers and BVH files."""

from trackdepth_games.bvh import BvhWriter
from trackdepth_games.vmc import VmcSender
from trackdepth_games.vrchat import VrchatSender

__all__ = ["BvhWriter", "VmcSender", "VrchatSender"]
