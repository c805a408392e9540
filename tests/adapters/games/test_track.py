import bvhio
import numpy as np
import pytest
from trackdepth_games.track_output import avatar_outputs

import trackdepth as td
from tests.mannequins import filmed, t_pose, turned
from tests.receivers import unity_positions
from trackdepth.cli import source_options
from trackdepth.cli.app import main
from trackdepth.synthetic import SyntheticSource


@pytest.fixture
def no_camera(monkeypatch):
    monkeypatch.setattr(source_options, "open_source", lambda *_, **__: pytest.fail("the camera was started"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--vmc", "39539"], "HOST:PORT"),
        (["--vmc", ""], "HOST:PORT"),
        (["--vrchat", "127.0.0.1:99999", "--bvh", "new.bvh"], "65535"),
        (["--bvh", "old.bvh"], "--overwrite"),
        (["--bvh", "new.bvh", "--bvh-fps", "0"], "BVH rate"),
        (["--mirror"], "does nothing without"),
        (["--bvh", "new.bvh", "--send-rate", "60"], "does nothing without"),
    ],
)
def test_a_bad_option_is_refused_before_the_camera_starts(no_camera, tmp_path, monkeypatch, capsys, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.bvh").write_text("kept")
    assert main(["track", "synthetic", *options]) != 0
    assert message in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.bvh", "kept")]


def test_nothing_is_sent_or_written_unless_asked():
    assert avatar_outputs() == []


def test_one_avatar_feeds_every_output_and_its_loss_is_reported(receiver, tmp_path, capsys):
    source = SyntheticSource()
    rgb, depth = np.zeros((270, 480, 3), np.uint8), source.measure_at(0).depth
    path = tmp_path / "takes" / "one.bvh"
    (output,) = avatar_outputs(receiver.address, receiver.address, path, mirror=True, recenter=True)
    for time, is_seen in ((0.0, True), (0.1, False), (0.2, False), (0.3, True)):
        bodies = [filmed(turned(t_pose(), "left_shoulder", "z", 60), time)] if is_seen else []
        output.write(td.DepthFrame.from_rgbd(rgb, depth, time, source.rig.color), bodies)
    output.close()
    messages = receiver.messages()
    positions = unity_positions(messages)
    assert positions["RightHand"][1] > positions["Head"][1] > positions["LeftHand"][1]
    np.testing.assert_allclose(dict(messages)["/tracking/trackers/1/position"], [0, 0.95, 0], atol=0.02)
    assert [arguments[3] for address, arguments in messages if address == "/VMC/Ext/OK"] == [1, 0, 0, 1]
    assert bvhio.readAsBvh(str(path)).FrameCount == 4
    notes = capsys.readouterr().err
    assert [notes.count(word) for word in ("1.02 m below", "lost", "back")] == [1, 1, 1]


def test_the_command_records_the_synthetic_person_standing_on_the_floor(mediapipe_models, tmp_path):
    assert main(["track", "synthetic", "--seconds", "0.05", "--bvh", str(tmp_path / "take.bvh")]) == 0
    file = bvhio.readAsBvh(str(tmp_path / "take.bvh"))
    assert file.FrameTime == pytest.approx(1 / 240) and file.FrameCount >= 12
    x, y, z = SyntheticSource().people_at(0.14)[0]["pelvis"]
    np.testing.assert_allclose(list(file.Root.Keyframes[-1].Position), [x, 1.02 - y, -z], atol=0.1)
