import json
import shutil

import numpy as np
import pytest
from PIL import Image

from tests.adapters.vos.clips import frame, j, write_davis
from trackdepth.cli.app import main
from trackdepth.sources.video import VideoSource
from trackdepth.sources.video_writer import VideoWriter

FRAMES = [frame({3: (30 + 4 * index, 35), 200: (160 - 4 * index, 90)}) for index in range(7)]


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main([str(argument) for argument in (*arguments, "--json")])
        out, err = capsys.readouterr()
        return err if status else json.loads(out)

    return run


@pytest.mark.parametrize("level", ["", "480p"])
def test_a_davis_folder_is_propagated_and_scored(tmp_path, run, level):
    davis, out = write_davis(tmp_path / "davis", {"a": FRAMES, "b [x]": FRAMES[::-1]}, level), tmp_path / "out"
    written = run("vos", "propagate", davis, "--out", out, "--every", 3, "--two-sided")
    assert [(c["name"], c["frames"], c["keyframes"]) for c in written["clips"]] == [("a", 7, 3), ("b [x]", 7, 3)]
    with Image.open(out / "a" / "00004.png") as image:
        assert image.getpalette() == list(range(256)) * 3
        assert j(np.array(image), FRAMES[4][1], 200) > 0.85
    assert len(list(VideoSource(out / "a.mp4"))) == 7
    scores = run("vos", "evaluate", davis, out)
    assert set(scores["clips"]["b [x]"]) == {"3", "200"}
    assert 0.9 < scores["J"] < 1
    assert run("vos", "evaluate", davis / "Annotations", davis)["J&F"] == 1
    assert 0.85 < run("vos", "evaluate", davis / "JPEGImages" / level / "a", "--every", 3)["J"] < 1
    assert "already exists" in run("vos", "propagate", davis, "--out", out)


def test_a_video_takes_masks_by_frame_number(tmp_path, run):
    with VideoWriter(tmp_path / "film.mp4", 50) as video:
        for rgb, _ in FRAMES:
            video.write(rgb)
    (tmp_path / "masks").mkdir()
    for name, index in (("Frame_0.PNG", 0), ("4.png", 4)):
        Image.fromarray(FRAMES[index][1].astype(np.uint8)).save(tmp_path / "masks" / name, "PNG")
    (tmp_path / "masks" / "._4.png").write_bytes(b"resource fork")
    arguments = "vos", "propagate", tmp_path / "film.mp4", "--masks", tmp_path / "masks", "--overwrite", "--out"
    run(*arguments, tmp_path / "out")
    assert j(np.array(Image.open(tmp_path / "out" / "film" / "00006.png")), FRAMES[6][1], 3) > 0.85
    assert list(VideoSource(tmp_path / "out" / "film.mp4"))[1].timestamp == pytest.approx(0.02)
    assert "would replace the input" in run(*arguments, tmp_path)
    shutil.copy(tmp_path / "masks" / "4.png", tmp_path / "masks" / "7.png")
    assert "past the end" in run(*arguments, tmp_path / "out")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda root: Image.new("L", (9, 9)).save(root / "Annotations/a/00002.png"), "00002.png of size 9x9"),
        (lambda root: Image.new("RGB", (90, 90)).save(root / "JPEGImages/a/00002.jpg"), "not 192x128"),
        (lambda root: Image.new("L", (192, 128)).save(root / "Annotations/a/00099.png"), "matches no frame"),
        (lambda root: Image.new("L", (192, 128)).save(root / "Annotations/a/1.png"), "both masks of one frame"),
        (lambda root: shutil.rmtree(root / "Annotations"), "--masks"),
        (lambda root: shutil.rmtree(root / "JPEGImages/a"), "holds no frames"),
        (shutil.rmtree, "There is no"),
    ],
)
def test_bad_folders_are_named(tmp_path, run, spoil, message):
    spoil(write_davis(tmp_path / "davis", {"a": FRAMES[:3]}))
    assert message in run("vos", "propagate", tmp_path / "davis", "--out", tmp_path / "out")


def test_missing_results_are_named(tmp_path, run):
    truth, results = (write_davis(tmp_path / name, {"a": FRAMES[:n]}) for name, n in (("truth", 5), ("results", 2)))
    assert "has no mask for" in run("vos", "evaluate", truth, results)


def test_clips_with_no_results_are_counted(tmp_path, capsys):
    truth, results = write_davis(tmp_path / "t", {"a": FRAMES, "b": FRAMES}), write_davis(tmp_path / "r", {"a": FRAMES})
    assert main(["vos", "evaluate", str(truth), str(results)]) == 0
    assert "no masks for 1 of the 2 clips" in capsys.readouterr().err


def test_the_demo_beats_holding(tmp_path, run):
    result = run("demo", "vos", "--out", tmp_path / "demo.mp4", "--seconds", 0.3, "--size", "320x180")
    assert result["J"] > result["hold_J"]
    assert len(list(VideoSource(tmp_path / "demo.mp4"))) == 9
