"""The check that every output makes on what it is given."""

from trackdepth import AvatarPose, TrackdepthError


def check_pose(pose: object) -> None:
    if not isinstance(pose, AvatarPose | None):
        raise TrackdepthError(
            f"Got a {type(pose).__name__} as a pose; give what trackdepth.Avatar().update(bodies, frame) returns."
        )
