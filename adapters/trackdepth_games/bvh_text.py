"""The text of a BVH file, in metres, with y up."""

from collections.abc import Iterator

import numpy as np

from trackdepth.body.humanoid import NAMES, PARENTS, TIPS
from trackdepth_games.axes import quaternions_to_euler_degrees, unity_name, wrapped_degrees

_LEAF_M = (0, 0, 0.03)  # how far the toes, the eyes and the jaw reach


def _children(bone: int) -> list[int]:
    return [child for child, parent in enumerate(PARENTS) if parent == bone and NAMES[child] not in TIPS]


def _depth_first(bone: int) -> list[int]:
    return [bone, *(below for child in _children(bone) for below in _depth_first(child))]


BONES_IN_FILE_ORDER = _depth_first(0)


def header(offsets: np.ndarray, frames: int, fps: float) -> bytes:
    """Always of one length, so that it can be rewritten in place."""
    lines = ["HIERARCHY", *_joint(0, offsets), "MOTION", f"Frames: {frames:<10}", f"Frame Time: {1 / fps:.10f}", ""]
    return "\n".join(lines).encode()


def _joint(bone: int, offsets: np.ndarray) -> Iterator[str]:
    is_root = PARENTS[bone] < 0
    channels = "6 Xposition Yposition Zposition" if is_root else "3"
    lines = [_offset(offsets[bone]), f"CHANNELS {channels} Zrotation Xrotation Yrotation"]
    if children := _children(bone):
        lines += (line for child in children for line in _joint(child, offsets))
    else:
        tip = next(iter(offsets[bone == PARENTS]), np.array(_LEAF_M))
        lines += _block("End Site", [_offset(tip)])
    return _block(f"{'ROOT' if is_root else 'JOINT'} {unity_name(NAMES[bone])}", lines)


def _block(title: str, lines: list[str]) -> Iterator[str]:
    yield from (title, "{", *(f"\t{line}" for line in lines), "}")


def _offset(xyz: np.ndarray) -> str:
    return "OFFSET " + " ".join(f"{value:.{4 if np.signbit(value) else 5}f}" for value in xyz)


def continuous_degrees(xyzw: np.ndarray, last_degrees: np.ndarray) -> np.ndarray:
    """T x B x 4 to T x B x 3 angles that run on from the B x 3 before, so that curves drawn through them never jump."""
    degrees = np.concatenate([last_degrees[None], quaternions_to_euler_degrees(xyzw, "ZXY")])
    alternative = degrees * (1, -1, 1) + 180  # the same rotations
    steps = [abs(wrapped_degrees(choice[1:] - degrees[:-1])).sum(axis=-1) for choice in (degrees, alternative)]
    is_alternative = np.logical_xor.accumulate(steps[1] < steps[0])
    degrees[1:][is_alternative] = alternative[1:][is_alternative]
    return np.unwrap(degrees, period=360, axis=0)[1:]


def motion_lines(hips: np.ndarray, degrees: np.ndarray) -> bytes:
    line = " ".join(["%.5f"] * 3 + ["%.3f"] * degrees[0].size) + "\n"
    return "".join(line % tuple(row) for row in np.hstack([hips, degrees.reshape(len(hips), -1)]).tolist()).encode()
