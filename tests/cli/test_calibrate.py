import json

import cv2
import numpy as np
import pytest

import trackdepth as td
from tests.geometry.boards import RIG, rendered_shots, rig_errors
from trackdepth.cli.app import main


@pytest.fixture(scope="module")
def views(tmp_path_factory):
    folder = tmp_path_factory.mktemp("views")
    (folder / "IR").mkdir()
    (folder / "color").mkdir()
    for number, (ir, _, rgb) in enumerate(rendered_shots()):
        cv2.imwrite(str(folder / "IR" / f"ir_{number:03}.png"), ir)
        cv2.imwrite(str(folder / "color" / f"IMG_{number}.JPG"), rgb)
    return folder


def calibrate(source, out, *more):
    return main(["calibrate", str(source), "--square-mm", "40", "--out", str(out), *map(str, more)])


def test_folders_of_rendered_boards_recover_the_rig(views, tmp_path, capsys):
    assert calibrate(views, tmp_path / "rig.json") == 0
    assert "Reprojection error" in capsys.readouterr().out
    np.testing.assert_array_less(rig_errors(td.Rig.load(tmp_path / "rig.json")), (0.5, 3, 0.3))


def test_a_recording_made_before_any_rig_exists_calibrates_with_a_known_depth_lens(tmp_path, capsys):
    with td.Recorder(tmp_path / "take", None, color_format="jpg") as recorder:
        for number, (ir, depth, rgb) in enumerate(rendered_shots()[:6]):
            recorder.write(td.DepthMeasurement(depth, number / 30, ir))
            recorder.write(td.ColorFrame(rgb, number / 30))
    td.Rig.aligned(RIG.depth).save(tmp_path / "lens.json")
    assert calibrate(tmp_path / "take", tmp_path / "rig.json", "--depth-lens", tmp_path / "lens.json", "--json") == 0
    printed = capsys.readouterr()
    report = json.loads(printed.out)
    assert td.Rig.from_dict(report["rig"]) == td.Rig.load(tmp_path / "rig.json")
    assert td.Rig.load(tmp_path / "rig.json").depth == RIG.depth
    assert report["reprojection_error_px"] < 0.2
    assert "warning: Only 6 views" in printed.err
    assert "printed squares" not in printed.err


def test_each_mistake_gets_one_line_and_writes_nothing(views, tmp_path, capsys):
    (tmp_path / "taken.json").write_text("mine")
    (tmp_path / "one").mkdir()
    cv2.imwrite(str(tmp_path / "one" / "0.png"), rendered_shots()[0][0])
    for source, out, more, message in [
        (views, "taken.json", (), "--overwrite"),
        (views, "one", ("--overwrite",), "name a file"),
        (views, "absent/rig.json", (), "does not exist"),
        (views, "rig.json", ("--board", "nine"), "as in 9x6"),
        (views / "IR", "rig.json", (), "lacks ir/ or color/"),
        (views / "IR", "rig.json", ("--color", tmp_path), "same number"),
        (tmp_path / "one", "rig.json", ("--color", views / "color", "--board", "10x7"), "Count inner corners"),
    ]:
        assert calibrate(source, tmp_path / out, *more) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert message in line
    assert (tmp_path / "taken.json").read_text() == "mine"
    assert not (tmp_path / "rig.json").exists()
