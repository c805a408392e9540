import contextlib
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import trackdepth as td
from tests.geometry.rigs import WIDE_LENS, camera, pose
from trackdepth.geometry.rig import MAX_RIG_FILE_BYTES

RIG = td.Rig(camera(1280, 720, 600), camera(640, 576, 500, WIDE_LENS), pose((6, 1, -2), (-0.03, 0, 0.004)), "{é}")
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=8,
)


def test_a_saved_rig_loads_exactly_and_is_not_overwritten_unasked(tmp_path):
    path, other = tmp_path / "rig.json", td.Rig.aligned(RIG.color)
    RIG.save(path)
    with pytest.raises(td.TrackdepthError, match="exists"):
        other.save(path)
    assert td.Rig.load(path) == RIG != other
    other.save(path, overwrite=True)
    assert td.Rig.load(path).is_aligned


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_a_windows_editor_loads(tmp_path, encoding):
    text = json.dumps(RIG.to_dict(), indent="\t").replace("\n", "\r\n").replace('"fx"', '"FX"')
    (tmp_path / "rig.json").write_bytes(text.encode(encoding))
    assert td.Rig.load(tmp_path / "rig.json") == RIG


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param(None, "Cannot read", id="missing"),
        pytest.param("", "not JSON", id="empty"),
        pytest.param("[" * 100_000, "not JSON", id="nested"),
        pytest.param(" " * (MAX_RIG_FILE_BYTES + 1), "at most", id="huge"),
        pytest.param('{"width": 640}', "lacks version", id="camera.json"),
        pytest.param('{"version": 2}', "version 2", id="newer"),
        pytest.param(json.dumps(RIG.to_dict()).replace("distortion", "distorsion"), "distorsion", id="misspelt"),
        pytest.param(json.dumps(RIG.to_dict()).replace("576", "-576"), "depth camera", id="size"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, text, message):
    if text is not None:
        (tmp_path / "rig.json").write_text(text)
    with pytest.raises(td.TrackdepthError, match=rf"(?=.*rig\.json).*{message}"):
        td.Rig.load(tmp_path / "rig.json")


@pytest.mark.parametrize(
    ("transform", "message"),
    [
        (np.eye(3), "four rows"),
        (pose(metres=(np.nan, 0, 0)), "four rows"),
        (pose(metres=(32, 2, 4)), "millimetres"),
        (pose(metres=(0.03, 0, 0)).T, "transposed"),
        (np.diag([1, 1, -1, 1]), "mirrors"),
        (np.diag([2, 2, 2, 1]), "scales"),
    ],
)
def test_a_transform_that_is_not_rigid_or_not_in_metres_is_refused(transform, message):
    with pytest.raises(td.TrackdepthError, match=message):
        td.Rig(RIG.color, RIG.depth, transform)


def test_a_rig_keeps_its_own_copy_of_a_rounded_transform():
    transform = RIG.depth_to_color.round(3)
    rig = td.Rig(RIG.color, RIG.depth, transform)
    transform[0, 3] = 1
    assert rig.depth_to_color[0, 3] == -0.03


@settings(max_examples=200)
@given(st.data())
def test_any_value_anywhere_gives_a_sound_rig_or_a_trackdepth_error(data):
    content = json.loads(json.dumps(RIG.to_dict()))
    parent = data.draw(st.sampled_from([content, content["color"], content["depth"], content["depth_to_color"][0]]))
    key = data.draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(4)))
    parent[key] = data.draw(JSON_VALUES)
    rig = RIG
    with contextlib.suppress(td.TrackdepthError):
        rig = td.Rig.from_dict(content)
    assert td.Rig.from_dict(json.loads(json.dumps(rig.to_dict(), allow_nan=False))) == rig
