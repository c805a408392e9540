import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.networks.tiny_autodepthnet import saved, tiny_network
from trackdepth import TrackdepthError
from trackdepth.models import file, read_model, shipped_models


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return saved(tiny_network(), tmp_path_factory.mktemp("modèle"))


def test_header_describes_the_network(sound):
    header = read_model(str(sound)).header
    assert (header.architecture, header.task, header.options["cascades"]) == ("autodepthnet", "autodepthnet", 2)
    assert header.parameters == sum(parameter.numel() for parameter in tiny_network().parameters())


@pytest.mark.parametrize("name", shipped_models())
def test_shipped_model_is_trained_and_has_a_card(name):
    model = read_model(name)
    assert model.header.training["steps"] > 0
    assert "trackdepth train" in model.path.with_suffix(".md").read_text(encoding="utf-8")


@given(position=st.floats(0, 1, exclude_max=True), bit=st.integers(0, 7), cut=st.booleans())
def test_any_flipped_bit_or_lost_tail_is_noticed(sound, position, bit, cut):
    content = bytearray(sound.read_bytes())
    index = int(position * len(content))
    content[index] ^= 1 << bit
    damaged = sound.with_name("damaged.onnx")
    damaged.write_bytes(content[:index] if cut else content)
    with pytest.raises(TrackdepthError, match=r"is damaged|cut short"):
        read_model(damaged)


def test_pickle_is_refused(tmp_path):
    (tmp_path / "model.pt").write_bytes(pickle.dumps({"weights": [1.0]}))
    with pytest.raises(TrackdepthError, match="not a trackdepth model"):
        read_model(tmp_path / "model.pt")


@pytest.mark.parametrize("name", ["absent.onnx", "."])
def test_absent_file_or_folder_is_refused(tmp_path, name):
    with pytest.raises(TrackdepthError, match="There is no model"):
        read_model(tmp_path / name)


def test_newer_format_asks_for_an_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(file, "FORMAT_VERSION", 2)
        path = saved(tiny_network(), tmp_path)
    with pytest.raises(TrackdepthError, match=r"format 2.*Upgrade"):
        read_model(path)


def test_wrong_architecture_is_named(sound):
    with pytest.raises(TrackdepthError, match=r"'autodepthnet'.*'dfn'"):
        read_model(sound).require_architecture("dfn")
