from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trackdepth import TrackdepthError
from trackdepth.sources.frame_list import read_frame_list

ROWS = [(0.5, "rgb/a.png"), (1.25, "rgb/b c.JPG")]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("list") / "rgb.txt"

    def write_and_read(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_frame_list(path, **options)

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        "# timestamp filename\n0.5 rgb/a.png\n1.25 rgb/b c.JPG\n",
        "\ufeff0.5\trgb\\a.png\r\n\r\n  1.25\trgb\\b c.JPG  ",
        "0.5 rgb/a.png\r1.25 rgb/b c.JPG # blurred\r",
        '2024 office walk\n,\ntime,file\n"0.5","rgb/a.png",\n,\n1.25, rgb/b c.JPG\n',
        "Zeit;Datei\n0,5;rgb/a.png\n1,25;rgb/b c.JPG\n",
        "5e-1 rgb/a.png\n5e-1 rgb/a.png\n+1.250 rgb/b c.JPG\n",
    ],
)
def test_a_list_as_people_save_it(read, text):
    assert read(text) == ROWS


def test_a_comma_before_a_numbered_file_is_a_separator(read):
    assert read("1,2.png\n") == [(1.0, "2.png")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("rgb/a.png 0.5\n", "line 1"),
        ("nan rgb/a.png\n0.5 rgb/b.png\n", "line 1"),
        ("0.5 rgb/a.png\n1e999 rgb/b.png\n", "line 2"),
        ("0.5 rgb/a.png\n0.6\n0.7 rgb/b.png\n", "line 2"),
        ("0.5 rgb/a.png 0.5 depth/a.png\n", "line 1"),
        ("0.5 rgb/a.exr\n", "line 1"),
        ("0.5 rgb/é.png".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_line_that_is_not_a_row_is_named(read, content, cause):
    with pytest.raises(TrackdepthError, match=cause):
        read(content)


def test_a_recorders_list_may_be_cut_anywhere(read):
    text = "# timestamp filename\n0.5 rgb/a.png\n1.25 rgb/b c.JPG\n"
    for length in range(len(text)):
        assert read(text[:length], may_be_cut=True) == [row for row in ROWS if row[1] in text[:length]]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), unique=True))
def test_times_are_read_exactly(read, times):
    assert [row.timestamp for row in read("".join(f"{time!r} a.png\n" for time in times))] == times


@given(st.binary() | st.lists(st.sampled_from([*'01.,;e-+# "\n\0²٣', ".png"])).map("".join))
def test_any_content_gives_rows_or_our_error(read, content):
    with suppress(TrackdepthError):
        assert all(row.filename.endswith(".png") for row in read(content))
