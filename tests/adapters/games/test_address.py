import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st
from trackdepth_games.address import resolve_address

import trackdepth as td


@pytest.fixture(autouse=True, scope="module")
def names_known_here_alone():
    """No test asks a name server."""
    look_up = socket.getaddrinfo

    def stand_in(host, port, **options):
        hosts = ["::1", "127.0.0.1"] if host == "localhost" else [host]
        return [entry for host in hosts for entry in look_up(host, port, flags=socket.AI_NUMERICHOST, **options)]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", stand_in)
        yield


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("127.0.0.1:39539", ("127.0.0.1", 39539)),
        (" 127.0.0.1:65535\r\n", ("127.0.0.1", 65535)),
        ("localhost:9000", ("127.0.0.1", 9000)),
        ("[::1]:9000", ("::1", 9000)),
    ],
)
def test_addresses(text, expected):
    assert resolve_address(text, 9000).address[:2] == expected


@pytest.mark.parametrize(
    "text",
    [
        *("", "9000", ":9000", "localhost", "localhost:", "localhost:osc", "localhost:-1", "localhost:0"),
        *("localhost:65536", "127.0.0.1:9000:1", "127.0.1:9000", "127.0.0.256:9000", "127,0,0,1:9000", "::1:9000"),
        *("udp://127.0.0.1:9000", "0.0.0.0:9000", "[localhost]:9000", "nowhere.invalid:9000", "a..b:9000"),
        *(None, 9000, ("127.0.0.1", 9000)),
    ],
)
def test_a_bad_address_is_refused_with_an_example(text):
    with pytest.raises(td.TrackdepthError, match=r"such as 127\.0\.0\.1:9000"):
        resolve_address(text, 9000)


@given(st.text("a.:[]%é 0127", max_size=12))
def test_a_garbled_host_is_refused_whatever_it_holds(text):
    with pytest.raises(td.TrackdepthError, match="Give HOST:PORT"):
        resolve_address(f"{text}a..:9000", 9000)
