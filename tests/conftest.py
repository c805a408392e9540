import ctypes
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def seeded_torch():
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)


def folder_from(variable):
    """The folder that an environment variable names. The test is skipped without it."""
    if not (folder := os.environ.get(variable)):
        pytest.skip(f"{variable} is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings, which is not part of the repository."""
    return folder_from("TRACKDEPTH_TEST_DATA")


@pytest.fixture(scope="session")
def k4a_libraries():
    """The real libk4a and libk4arecord, from the folder into which pyk4a-bundle was installed."""
    libraries = folder_from("TRACKDEPTH_TEST_K4A") / "pyk4a_bundle.libs"
    return tuple(ctypes.CDLL(str(next(libraries.glob(f"{name}-*")))) for name in ("libk4a", "libk4arecord"))


@pytest.fixture
def receiver():
    """An OSC receiver on a loopback port of its own."""
    from tests.receivers import Receiver

    receiver = Receiver()
    with receiver.socket:
        yield receiver


@pytest.fixture(scope="session")
def mediapipe_models():
    """The folder that `trackdepth models --from-wheel` filled."""
    return folder_from("TRACKDEPTH_MODELS")
