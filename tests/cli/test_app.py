import json
import warnings
from importlib.metadata import EntryPoint
from pathlib import Path

import numpy as np
import pytest
import typer

import trackdepth as td
from trackdepth.cli import app, output

TROUBLE = {
    "ours": td.TrackdepthError("Got [red]this[/red].\nDo that."),
    "system": PermissionError(13, "Permission denied", "out.mp4"),
    "interrupt": KeyboardInterrupt(),
}
group = typer.Typer()


@group.command()
def fail(how: str):
    raise TROUBLE[how]


@group.command()
def report():
    warnings.warn("It was cut.", td.TrackdepthWarning, stacklevel=1)
    for _ in output.progress(range(3), "[/working]", 3):
        output.note("a note")
    output.print_json({"out": Path("a"), "scores": (np.float32(0.5), np.nan), "size": np.array([2, 1])})


@pytest.fixture(autouse=True)
def adapter(monkeypatch):
    point = EntryPoint("extra", f"{__name__}:group", app.COMMANDS_GROUP)
    monkeypatch.setattr(app, "entry_points", lambda group: [point])


@pytest.mark.parametrize(
    ("how", "status", "said"),
    [
        ("ours", 1, "error: Got [red]this[/red]. Do that."),
        ("system", 1, "error: out.mp4: Permission denied"),
        ("interrupt", 130, ""),
    ],
)
def test_trouble_is_one_line_and_a_status(capsys, how, status, said):
    assert app.main(["extra", "fail", how]) == status
    out, err = capsys.readouterr()
    assert (out, err.strip()) == ("", said)


def test_stdout_holds_only_strict_json_even_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert app.main(["extra", "report"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out) == {"out": "a", "scores": [0.5, None], "size": [2, 1]}
    assert "warning: It was cut.\n" in err


def test_help_lists_every_command_and_each_has_its_own(capsys):
    assert app.main(["--help"]) == 0
    listing = capsys.readouterr().out
    for name in (*app.COMMANDS, "extra"):
        assert f"\n  {name} " in listing or f"\n  {name}\n" in listing
        assert app.main([name, "-h"]) == 0


def test_a_command_loads_no_other(capsys, monkeypatch):
    monkeypatch.setitem(app.COMMANDS, "broken", "no_such_module:main")
    assert app.main(["record", "--help"]) == app.main(["--version"]) == 0
    assert capsys.readouterr().out.splitlines()[-1].startswith("trackdepth 0.")


def test_a_table_shows_text_as_it_is(capsys):
    output.print_table(["[b]name"], [["[/x] :smile:"]], title="[i]title")
    out = capsys.readouterr().out
    assert all(text in out for text in ("[b]name", "[/x] :smile:", "[i]title"))


def test_only_what_holds_something_is_protected(tmp_path):
    output.refuse_to_overwrite(tmp_path)
    (tmp_path / "a").touch()
    output.refuse_to_overwrite(tmp_path / "a", overwrite=True)
    with pytest.raises(td.TrackdepthError, match="--overwrite"):
        output.refuse_to_overwrite(tmp_path / "a", overwrite=False)
    with pytest.raises(td.TrackdepthError, match="move it away"):
        output.refuse_to_overwrite(tmp_path)
