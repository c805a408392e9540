"""BVH files, for Blender and other animation tools. The file is a whole one at every moment of the recording."""

import math
import os
import warnings
from numbers import Real
from pathlib import Path
from typing import Self

import numpy as np

from trackdepth import AvatarPose, TrackdepthError, TrackdepthWarning
from trackdepth.body.avatar import t_pose
from trackdepth_games.bvh_text import BONES_IN_FILE_ORDER, continuous_degrees, header, motion_lines
from trackdepth_games.checks import check_pose

FPS_LIMITS = (1, 2000)
SAVE_EVERY_S = 0.1  # of the poses' time
LONGEST_GAP_S = 2.0  # a longer time with no pose at all is cut down to this
LONGEST_STEP_BACK_S = 0.1  # display times may waver; more than this is a mistake
_POSES_TO_TELL_RATE = 12  # so that a stall at the start does not set it
_FPS_OF_A_STILL = 30
_ROUNDING = 1e-3  # of a frame


class BvhWriter:
    """Resamples poses to an even `fps`, by default the rate at which the first of them come.

    Killed at any moment, it leaves a file that opens and lacks only the last SAVE_EVERY_S, once the rate is known.
    """

    def __init__(self, path: str | os.PathLike[str], *, fps: float | None = None, overwrite: bool = False) -> None:
        if fps is not None and not (isinstance(fps, Real) and FPS_LIMITS[0] <= fps <= FPS_LIMITS[1]):
            raise TrackdepthError(f"Got a BVH rate of {fps!r} fps; give {FPS_LIMITS[0]} to {FPS_LIMITS[1]}, or none.")
        self.path, self.frames = Path(path), 0
        self.fps: float | None = fps
        try:
            if not self.path.parent.exists():
                self.path.parent.mkdir(parents=True)
            # An old recording lasts until there is a new one, in case the camera then fails to start.
            self._is_replacing = overwrite and self.path.exists()
            self._file = self.path.open("r+b" if self._is_replacing else "xb")
        except FileExistsError as error:
            raise TrackdepthError(f"{path} already exists. Choose another name, or ask to overwrite it.") from error
        except OSError as error:
            raise TrackdepthError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
        self._poses: list[AvatarPose] = []  # the last that was saved, and those since
        self._times_s: list[float] = []  # theirs, from the file's start
        self._degrees = np.zeros((len(BONES_IN_FILE_ORDER), 3))
        self._end = 0
        if not self._is_replacing:
            still = t_pose()
            self._store(still.offsets, 1, _FPS_OF_A_STILL, motion_lines(still.positions[:1], self._degrees[None]))

    def write(self, pose: AvatarPose | None) -> None:
        """None, which an Avatar gives until it has seen somebody, is skipped. So is a pose no later than the last."""
        check_pose(pose)
        if self._file.closed:
            raise TrackdepthError(f"{self.path} is closed; make a new writer.")
        if pose is None:
            return
        step_s = pose.timestamp - self._poses[-1].timestamp if self._poses else math.inf
        if step_s < -LONGEST_STEP_BACK_S:
            raise TrackdepthError(f"Got a pose {-step_s:g} s before the last; write poses to {self.path} in order.")
        if step_s > 0:
            self._times_s.append(self._times_s[-1] + min(step_s, LONGEST_GAP_S) if self._poses else 0.0)
            self._poses.append(pose)
            knows_rate = self.fps or len(self._poses) >= _POSES_TO_TELL_RATE
            if knows_rate and self._times_s[-1] - self._times_s[0] >= SAVE_EVERY_S:
                self._save()

    def close(self) -> None:
        """With no pose ever written, it leaves no new file, and says so."""
        if self._file.closed:
            return
        with self._file:
            if self._poses:
                self._save()
        if not self._poses:
            if not self._is_replacing:
                self.path.unlink(missing_ok=True)
            warnings.warn(f"Nobody was tracked, so {self.path} was not written.", TrackdepthWarning, stacklevel=2)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def _save(self) -> None:
        poses, times_s = self._poses, np.array(self._times_s[: len(self._poses)])
        self.fps = fps = self.fps or _usual_rate(times_s)
        frames = math.floor(times_s[-1] * fps + _ROUNDING) + 1
        if frames == self.frames:
            return
        places = np.interp(np.arange(self.frames, frames) / fps, times_s, np.arange(len(poses)))
        hips = _blended(np.array([pose.positions[:1] for pose in poses]), places)[:, 0]
        xyzw = _blended(np.array([pose.rotations_xyzw[BONES_IN_FILE_ORDER] for pose in poses]), places)
        degrees = continuous_degrees(xyzw, self._degrees)
        end = self._store(poses[-1].offsets, frames, fps, motion_lines(hips, degrees))
        self._end, self.frames, self._degrees = end, frames, degrees[-1]
        self._poses, self._times_s = poses[-1:], [float(times_s[-1])]

    def _store(self, offsets: np.ndarray, frames: int, fps: float, lines: bytes) -> int:
        """The lines go in before the header counts them. Cut short by Ctrl-C, it can simply be done again."""
        head = header(offsets, frames, fps)
        try:
            self._file.seek(self._end or len(head))
            self._file.write(lines)
            end = self._file.truncate()
            self._file.seek(0)
            self._file.write(head)
            self._file.flush()
        except OSError as error:
            raise TrackdepthError(f"Cannot write {self.path}: {error.strerror}. Check the disk.") from error
        return end


def _usual_rate(times_s: np.ndarray) -> int:
    if len(times_s) < 2:
        return _FPS_OF_A_STILL
    return int(np.clip(round(1 / np.median(np.diff(times_s))), *FPS_LIMITS))


def _blended(rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    """N x B x C at fractional `places` along N. An Avatar keeps its quaternions' signs steady, so they blend too."""
    before = places.astype(int)
    after = np.minimum(before + 1, len(rows) - 1)
    return rows[before] + (places - before)[:, None, None] * (rows[after] - rows[before])
