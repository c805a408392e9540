import pytest

ENTRY_POINTS = """
[trackdepth.architectures]
toy = tests.training.toy_task:Toy
[trackdepth.tasks]
toy = tests.training.toy_task:ToyTask
toy-muon = tests.training.toy_task:ToyTask
"""


@pytest.fixture
def toy_package(tmp_path_factory, monkeypatch):
    """Installs the toy task as an adapter would, through entry points, and gives the folder that holds them."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "toy-1.dist-info").mkdir()
    (folder / "toy-1.dist-info" / "METADATA").write_text("Name: toy\nVersion: 1\n")
    (folder / "toy-1.dist-info" / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(folder)
    return folder
