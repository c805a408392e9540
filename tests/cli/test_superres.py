import numpy as np
import pytest
from PIL import Image

import trackdepth as td
from tests.superres.scenes import noisy_with_holes
from trackdepth.cli.app import main

METRES = noisy_with_holes()
LEVELS, MILLIMETRES = (METRES * 50).astype(np.uint8), (METRES * 1000).astype(np.uint16)


def superres(source, out, *options):
    return main(["superres", str(source), "--out", str(out), "--scale", "2", *options])


@pytest.mark.parametrize(
    ("name", "depth"), [("a.png", MILLIMETRES), ("a.PNG", LEVELS), ("a.pgm", MILLIMETRES), ("a.tiff", METRES)]
)
def test_an_image_keeps_its_unit(tmp_path, name, depth):
    Image.fromarray(depth).save(tmp_path / name)
    assert superres(tmp_path / name, tmp_path / "new" / name) == 0
    expected = td.super_resolve(depth, 2)
    with Image.open(tmp_path / "new" / name) as image:
        np.testing.assert_array_equal(image, expected if depth is METRES else np.rint(expected))


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P"])
def test_grey_saved_in_another_mode_reads_as_grey(tmp_path, mode):
    Image.fromarray(LEVELS).convert(mode).save(tmp_path / "a.png")
    assert superres(tmp_path / "a.png", tmp_path / "b.npy") == 0
    np.testing.assert_array_equal(np.load(tmp_path / "b.npy"), td.super_resolve(LEVELS, 2))


def test_a_folder_is_enlarged_file_by_file_and_nothing_is_overwritten_unasked(tmp_path, capsys):
    for name in ("a.npy", "b.npy"):
        np.save(tmp_path / name, METRES)
    for name in ("notes.txt", "._a.npy"):
        (tmp_path / name).write_text("not depth")
    assert superres(tmp_path, tmp_path / "out") == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.npy", "b.npy"]
    assert superres(tmp_path, tmp_path) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert np.load(tmp_path / "a.npy").shape == METRES.shape
    assert superres(tmp_path, tmp_path, "--overwrite") == 0
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), td.super_resolve(METRES, 2))


@pytest.mark.parametrize(
    ("source", "out", "options", "message"),
    [
        ("metres.npy", "b.npy", ["--scale", "5"], "scale is 5"),
        ("metres.npy", "b.png", [], "cannot hold float32"),
        ("metres.npy", "b.jpg", [], "Cannot write depth as b.jpg"),
        ("absent.png", "b.png", [], "absent.png"),
        ("red.png", "b.png", [], "colour picture"),
        ("cut.png", "b.png", [], "damaged"),
        ("cut.npy", "b.npy", [], "damaged"),
        ("vast.npy", "b.npy", [], "damaged"),
        ("wide.npy", "b.npy", [], "wide.npy. Got 9000x1 depth"),
        ("vast.pgm", "b.npy", [], "claims"),
        ("pickle.npy", "b.npy", [], "not an array of numbers"),
        ("empty", "b", [], "holds no depth maps"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(tmp_path, capsys, source, out, options, message):
    np.save(tmp_path / "metres.npy", METRES)
    np.save(tmp_path / "pickle.npy", np.array([[{}]]))
    np.save(tmp_path / "wide.npy", np.ones((1, 9000)))
    with (tmp_path / "vast.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (10**9, 10**9)})
    (tmp_path / "vast.pgm").write_bytes(b"P5 100000 100000 65535 ")
    Image.new("RGB", (8, 8), "red").save(tmp_path / "red.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "red.png").read_bytes()[:50])
    (tmp_path / "cut.npy").write_bytes((tmp_path / "metres.npy").read_bytes()[:300])
    (tmp_path / "empty").mkdir()
    assert superres(tmp_path / source, tmp_path / out, *options) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / out).exists()


def test_an_array_file_that_is_too_large_is_not_mapped(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("trackdepth.superres.files.MAX_IMAGE_BYTES", 100)
    np.save(tmp_path / "a.npy", METRES)
    assert superres(tmp_path / "a.npy", tmp_path / "b.npy") == 1
    assert "one depth map in each file" in capsys.readouterr().err
