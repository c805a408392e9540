import json

import numpy as np
import pytest

import trackdepth as td
from trackdepth.body.joints import BODY_JOINTS, HAND_JOINTS, Skeleton
from trackdepth.body.json_lines import to_json_line
from trackdepth.synthetic.template import load_template

FIELDS = {
    "id": 3,
    "timestamp": 1.0,
    "names": ("elbow", "wrist"),
    "positions": [(0, 0, 2), (0.3, 0, 2)],
    "velocities": [(0, 0, 0), (1, 0, -2)],
    "confidences": [1, 0.25],
    "states": ["measured", td.JointState.INFERRED],
}


def test_joints_are_read_by_name():
    body = td.Body(**FIELDS)
    body.position("wrist")[:] = 0
    assert body.position("wrist").tolist() == [0.3, 0, 2]
    assert (body.state("wrist"), body.confidence("wrist"), body.is_lost) == (td.JointState.INFERRED, 0.25, False)
    with pytest.raises(td.TrackdepthError, match=r"no joint 'Wrist'.*elbow, wrist"):
        body.position("Wrist")


@pytest.mark.parametrize(("time", "wrist"), [(1.0, (0.3, 0, 2)), (1.01, (0.31, 0, 1.98)), (60.0, (0.4, 0, 1.8))])
def test_prediction_follows_the_velocity_only_so_far(time, wrist):
    ahead = td.Body(**FIELDS).at(time)
    assert (ahead.timestamp, ahead.position("wrist")) == (time, pytest.approx(wrist))


def test_a_misshapen_body_or_skeleton_is_refused():
    with pytest.raises(td.TrackdepthError, match=r"positions of shape \(2, 2\)"):
        td.Body(**FIELDS | {"positions": np.eye(2)})
    with pytest.raises(td.TrackdepthError, match="parent of 'wrist'"):
        Skeleton({"shoulder": None, "wrist": "elbow", "elbow": "shoulder"})


def test_the_synthetic_person_has_the_same_names():
    assert {*BODY_JOINTS, *(f"left_{name}" for name in HAND_JOINTS)} <= set(load_template().names)


def test_a_json_line_holds_every_field():
    line = to_json_line(1.0, [td.Body(**FIELDS, orientations_xyzw=[(0, 0, 0, 1)] * 2)])
    (body,) = json.loads(line)["bodies"]
    assert (line.count("\n"), json.loads(line)["version"], body["id"]) == (1, 1, 3)
    assert body["joints"]["wrist"] == {
        "position": [0.3, 0, 2],
        "velocity": [1, 0, -2],
        "confidence": 0.25,
        "state": "inferred",
        "orientation_xyzw": [0, 0, 0, 1],
    }
