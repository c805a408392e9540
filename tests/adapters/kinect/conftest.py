import ctypes
import shutil
import subprocess
from pathlib import Path

import pytest


class StandIn:
    """The counters and switches of k4abt.c, as attributes."""

    def __init__(self, library):
        vars(self)["library"] = library

    def __getattr__(self, name):
        return ctypes.c_int64.in_dll(self.library, name).value

    def __setattr__(self, name, value):
        ctypes.c_int64.in_dll(self.library, name).value = value

    @property
    def model(self):
        return (ctypes.c_char * 1024).in_dll(self.library, "model").value.decode()


@pytest.fixture(scope="session")
def sdk_folder(k4a_libraries, tmp_path_factory):
    """The real libk4a beside a stand-in for libk4abt."""
    if not (compiler := shutil.which("cc")):
        pytest.skip("There is no C compiler")
    folder, k4a = tmp_path_factory.mktemp("sdk"), Path(k4a_libraries[0]._name).absolute()
    (folder / "libk4a.so.1.4").symlink_to(k4a)
    source = Path(__file__).with_name("k4abt.c")
    subprocess.run([compiler, "-shared", "-fPIC", "-O1", source, k4a, "-o", folder / "libk4abt.so.1.1"], check=True)
    return folder


@pytest.fixture
def k4abt(sdk_folder, monkeypatch):
    """Every test that uses it must hand over only sound captures, and release every handle."""
    monkeypatch.setenv("TRACKDEPTH_K4ABT", str(sdk_folder))
    stand_in = StandIn(ctypes.CDLL(str(sdk_folder / "libk4abt.so.1.1")))
    stand_in.people = 1
    stand_in.faults = stand_in.accepted = stand_in.waits = stand_in.stalled = stand_in.full = stand_in.failing = 0
    yield stand_in
    assert (stand_in.faults, stand_in.trackers, stand_in.frames, stand_in.buffers) == (0, 0, 0, 0)
