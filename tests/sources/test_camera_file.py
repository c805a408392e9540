import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import trackdepth as td
from tests.sources.recordings import CAMERA, CAMERA_FIELDS
from trackdepth.sources.camera_file import CameraFile, read_camera_file

JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda values: st.lists(values, max_size=9) | st.dictionaries(st.text(max_size=3), values, max_size=2),
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("camera") / "camera.json"

    def write_and_read(content):
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return read_camera_file(path)

    return write_and_read


@pytest.mark.parametrize(
    "content",
    [
        CAMERA_FIELDS | {"note": "desk", "distortion": None},
        {key.upper(): str(value) for key, value in CAMERA_FIELDS.items()},
        {key.title().replace("_", ""): float(value) for key, value in CAMERA_FIELDS.items()},
        json.dumps(CAMERA_FIELDS).encode("utf-8-sig"),
        json.dumps(CAMERA_FIELDS).encode("utf-16"),
    ],
    ids=range(5),
)
def test_a_camera_file_as_people_save_it(read, content):
    assert read(content) == CameraFile(td.Rig.aligned(CAMERA), 1000)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"width": 32,}', "not valid JSON.*line 1"),
        (b"[" * 100_000, "not valid JSON"),
        ([CAMERA_FIELDS], "one JSON object"),
        (CAMERA_FIELDS | {"fy": None}, 'no "fy"'),
        (CAMERA_FIELDS | {"fx": "525,5"}, "plain number"),
        (CAMERA_FIELDS | {"fx": 0}, "focal"),
        (CAMERA_FIELDS | {"width": 10**9}, "8192"),
        (CAMERA_FIELDS | {"depth_units_per_meter": 0.001}, "1000 for millimetres"),
        (CAMERA_FIELDS | {"format_version": 2}, "Upgrade"),
        ({"width": 32, "height": 24, "intrinsic_matrix": [30, 0, 15, 0, 30, 11, 0, 0, 1]}, "column by column"),
    ],
    ids=range(10),
)
def test_a_bad_camera_file_says_why(read, content, cause):
    with pytest.raises(td.TrackdepthError, match=rf"camera\.json.*{cause}"):
        read(content)


@given(st.sampled_from([*CAMERA_FIELDS, "distortion", "rig", "intrinsic_matrix", "format_version"]), JSON_VALUES)
def test_any_value_gives_a_camera_or_our_error(read, key, value):
    with suppress(td.TrackdepthError):
        assert read(CAMERA_FIELDS | {key: value}).rig.color.fx > 0
