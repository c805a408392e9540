import sys

import moderngl
import pytest

import trackdepth as td
from trackdepth.synthetic.graphics import create_context


@pytest.mark.parametrize(
    ("platform", "backend", "advice"),
    [("linux", "egl", "apt install libegl1"), ("win32", None, "driver"), ("darwin", None, "driver")],
)
def test_without_opengl_the_error_says_what_to_install(monkeypatch, platform, backend, advice):
    def fail(**options):
        raise Exception(f"no {options.get('backend')} library")

    monkeypatch.setattr(moderngl, "create_context", fail)
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(td.TrackdepthError, match=f"no {backend} library.*{advice}"):
        create_context()
