import shutil
from dataclasses import replace

import bvhio
import numpy as np
import pytest
from trackdepth_games import BvhWriter, bvh

import trackdepth as td
from tests.mannequins import JOINT_OF_BONE, exercising, filmed, in_play_space, pose_of, posed, t_pose, turned
from tests.receivers import UNITY_PARENTS


@pytest.fixture
def path(tmp_path):
    return tmp_path / "take é.bvh"


def written(path, poses, **options):
    with BvhWriter(path, **options) as writer:
        for pose in poses:
            writer.write(pose)
    return bvhio.readAsBvh(str(path))


def channels(path):
    return np.loadtxt(path.read_text().partition("Frame Time:")[2].splitlines()[1:], ndmin=2)


def walking(times):
    """At 1 m/s along x."""
    return posed(filmed({name: at + np.array([time, 0, 0]) for name, at in t_pose().items()}, time) for time in times)


def test_bvhio_gives_back_the_true_joints(path):
    bodies = exercising()[::2]
    file = written(path, posed(bodies))
    assert (file.FrameCount, file.FrameTime) == (len(bodies), pytest.approx(1 / 60))
    root = bvhio.convertBvhToHierarchy(file.Root).loadRestPose(recursive=True)
    joints = {joint.Name: joint for joint, _, _ in root.layout()}
    assert {name: joint.Parent.Name if joint.Parent else "root" for name, joint in joints.items()} == UNITY_PARENTS
    for index in range(0, len(bodies), 17):
        root.loadPose(index)
        for bone, joint in JOINT_OF_BONE.items():
            if joint in bodies[0].names and (name := bone.title().replace("_", "")) in joints:
                assert np.linalg.norm(list(joints[name].PositionWorld) - in_play_space(bodies[index], joint)) < 0.02


def test_dropped_frames_and_uneven_times_are_resampled(path):
    times = np.delete(np.arange(121) / 120, [*range(1, 40), 60, 90]) + 1000
    assert written(path, [None, *walking(times), *walking(times[-2:])]).FrameTime == pytest.approx(1 / 120)
    np.testing.assert_allclose(channels(path)[:, 0] - 1000, np.arange(121) / 120, atol=1e-4)


@pytest.mark.parametrize("fps", [2, 24, 29.97, 500])
def test_a_chosen_rate_keeps_the_speed(path, fps):
    assert written(path, walking(np.arange(61) / 60), fps=fps).FrameCount == int(fps) + 1
    np.testing.assert_allclose(channels(path)[:, 0], np.arange(int(fps) + 1) / fps, atol=1e-4)


def test_a_jump_in_the_clock_does_not_fill_the_disk(path):
    assert written(path, walking([0, 0.1, 0.2, 1e9]), fps=10).FrameCount == 3 + 10 * bvh.LONGEST_GAP_S


@pytest.mark.parametrize("axis", "xyz")
def test_angles_run_on_through_a_full_turn(path, axis):
    written(path, posed(filmed(turned(t_pose(), "pelvis", axis, 4 * i + 1), i / 30) for i in range(100)))
    hips_degrees = channels(path)[:, 3:6]
    assert abs(np.diff(hips_degrees, axis=0)).max() < 8 and hips_degrees[-1].max() == pytest.approx(397, abs=4)


def test_the_file_opens_at_every_moment_of_the_recording(path, tmp_path):
    with BvhWriter(path, fps=20) as writer:
        for index, pose in enumerate(walking(np.arange(24) / 20)):
            if index % 3 == 0:
                frames = bvhio.readAsBvh(str(shutil.copy(path, tmp_path / "killed.bvh"))).FrameCount
                assert index - 1 - 20 * bvh.SAVE_EVERY_S <= frames == len(channels(path))
            writer.write(pose)


def test_ctrl_c_in_the_middle_of_saving_loses_nothing(path, monkeypatch):
    store = BvhWriter._store

    def interrupted(*arguments):
        store(*arguments)
        monkeypatch.undo()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), BvhWriter(path) as writer:
        monkeypatch.setattr(BvhWriter, "_store", interrupted)
        for pose in walking(np.arange(20) / 20):
            writer.write(pose)
    assert bvhio.readAsBvh(str(path)).FrameCount == len(channels(path)) == 12


def test_an_old_file_is_replaced_only_when_asked_and_only_by_a_recording(path):
    path.write_text("old " * 100_000)
    with pytest.raises(td.TrackdepthError, match="already exists"):
        BvhWriter(path)
    with pytest.warns(td.TrackdepthWarning, match="Nobody"):
        BvhWriter(path, overwrite=True).close()
    assert path.read_text().startswith("old")
    assert written(path, [pose_of(t_pose())], overwrite=True).FrameCount == len(channels(path)) == 1


def test_nobody_in_view_leaves_no_file(path):
    with pytest.warns(td.TrackdepthWarning, match="Nobody"), BvhWriter(path) as writer:
        writer.write(None)
    assert not path.exists()


def test_misuse_is_explained_and_the_recording_goes_on(path):
    for fps in (0, 1e6, float("nan"), "60"):
        with pytest.raises(td.TrackdepthError, match="BVH rate"):
            BvhWriter(path, fps=fps)
    pose = pose_of(t_pose())
    with BvhWriter(path) as writer:
        with pytest.raises(td.TrackdepthError, match="Cannot write"):
            BvhWriter(path / "take.bvh")
        writer.write(pose)
        for wrong, message in ((replace(pose, timestamp=-5), "in order"), (filmed(t_pose()), "Got a Body")):
            with pytest.raises(td.TrackdepthError, match=message):
                writer.write(wrong)
        writer.write(replace(pose, timestamp=0.1))
    assert writer.frames == 2
    with pytest.raises(td.TrackdepthError, match="closed"):
        writer.write(pose)
