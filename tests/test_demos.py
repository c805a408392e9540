"""Each script in demos/, run with no display."""

import re
import runpy
import sys
from functools import partialmethod
from pathlib import Path

import numpy as np
import pygame
import pytest

import trackdepth as td
from tests.receivers import unity_positions
from trackdepth.synthetic import LoopedClip, SyntheticSource

ROOT = Path(__file__).parent.parent
DEMOS = ROOT / "demos"


@pytest.fixture
def run(monkeypatch):
    """Runs a demo on `seconds` of a 60 fps scene, and gives the pictures that it showed.

    Esc is pressed after `count` pictures, or once `until(picture)`, so that a slow machine sees as much.
    Space is pressed after `space_at`.
    """
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.syspath_prepend(DEMOS)
    make_source = SyntheticSource.__init__

    def run(name, *arguments, count=None, until=lambda picture: False, space_at=None, seconds=30):
        pictures = []

        def flip():
            pictures.append(pygame.surfarray.pixels3d(pygame.display.get_surface())[::2, ::2].swapaxes(0, 1).copy())
            keys = {count: pygame.K_ESCAPE, space_at: pygame.K_SPACE}
            if key := pygame.K_ESCAPE if until(pictures[-1]) else keys.get(len(pictures)):
                pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key))

        monkeypatch.setattr(SyntheticSource, "__init__", partialmethod(make_source, duration=seconds, color_fps=60))
        monkeypatch.setattr(pygame.display, "flip", flip)
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(DEMOS / name), run_name="__main__")
        return pictures

    yield run
    pygame.quit()


def share_of(color, picture):
    return (abs(picture - np.array(pygame.Color(color)[:3])).sum(axis=2) < 60).mean()


def test_the_game_loop_prints_a_wrist_in_metres(run, mediapipe_models, capsys):
    run("game_loop.py", seconds=0.5)
    wrist = np.array(capsys.readouterr().out.splitlines()[-1].strip("[]").split(), float)
    assert np.linalg.norm(wrist - SyntheticSource().people_at(0.5)[0]["pelvis"]) < 1.2


def test_the_readme_shows_the_game_loop():
    snippet, readme = (DEMOS / "game_loop.py").read_text(), (ROOT / "README.md").read_text(encoding="utf-8")
    assert len(snippet.splitlines()) < 12
    assert snippet in readme


def test_depth(run, capsys):
    _, sensor, predicted = np.hsplit(run("depth.py", count=3)[-1], 3)
    assert share_of("black", predicted) < share_of("black", sensor)
    assert re.search(r"Predicted depth for [1-9]\d* of", capsys.readouterr().out)


def test_one_argument_chooses_the_source_and_escape_ends_it(run, tmp_path):
    source = SyntheticSource(size=(128, 96), duration=0.3, color_fps=30)
    with td.Recorder(tmp_path / "take", source.rig) as recorder:
        for item in source:
            recorder.write(item)
    assert [picture.shape for picture in run("depth.py", tmp_path / "take", count=1)] == [(48, 192, 3)]


def test_body_and_hands(run, mediapipe_models):
    from_the_side = run("body_and_hands.py", until=lambda picture: picture[:, 240:].any())[-1][:, 240:]
    assert np.ptp(from_the_side.any(axis=(1, 2)).nonzero()) > 0.5 * len(from_the_side)


def test_kinect_ir(run):
    depth, ir = np.hsplit(run("kinect_ir.py", count=1)[-1][..., 0], 2)
    assert depth.std() > 10 and ir.std() > 10 and not np.array_equal(depth, ir)


def test_masks(run):
    def is_outlined(picture):
        return share_of("red", np.hsplit(picture, 2)[1]) > 0.003

    first, *_, last = run("masks.py", until=is_outlined, seconds=2)
    assert is_outlined(last) and not is_outlined(first)


def test_the_avatar_is_sent_only_to_an_address_that_is_given(run, mediapipe_models, receiver):
    assert run("avatar_over_vmc.py", count=1) and receiver.messages() == []
    run("avatar_over_vmc.py", "--to", receiver.address, count=2)
    positions = unity_positions(receiver.messages())
    assert 1.3 < positions["Head"][1] < 1.8 and abs(min(positions["LeftToes"][1], positions["RightToes"][1])) < 0.15


def test_the_game_is_played_and_space_switches_to_the_sensor(run, mediapipe_models, capsys, monkeypatch):
    score, seen = re.compile(r"sensor, 30 fps: \d+ of [1-9]"), set()

    class Font(pygame.Font):
        def render(self, text, *style):
            seen.update(["a score"] if score.search(text) else [])
            return super().render(text, *style)

    def has_seen_both(picture):
        seen.update(["a ball"] if share_of("tomato", picture[::2, ::2]) > 0.001 else [])
        return len(seen) == 2

    monkeypatch.setattr(pygame, "Font", Font)
    pictures = run("game.py", until=has_seen_both, space_at=5, seconds=0.4)
    first, last = (
        [share_of(color, picture) for color in ("springgreen", "orange")] for picture in (pictures[4], pictures[-1])
    )
    assert first[0] > first[1] and last[0] < last[1]
    assert len(seen) == 2 and score.search(capsys.readouterr().out)


def test_the_sensor_alone_is_slow_and_late():
    clip = LoopedClip(SyntheticSource(size=(32, 18), duration=0.2), 0.2)
    switch = runpy.run_path(str(DEMOS / "sensor_switch.py"))["SensorSwitch"](clip)
    every = [item for item in switch if isinstance(item, td.ColorFrame)]
    switch.is_sensor_only = True
    switch.colors.clear()
    few = [item for item in switch if isinstance(item, td.ColorFrame) and item.timestamp < 0.19]
    assert len(every) == 48 and np.diff([frame.timestamp for frame in few]) == pytest.approx(1 / 30)
    captured = next(frame for frame in every if frame.rgb is few[1].rgb)
    assert few[1].timestamp - captured.timestamp == pytest.approx(0.09, abs=0.005)
