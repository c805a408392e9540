"""What the docs name must exist: pages, headings, commands, options, imports and the API's signatures."""

import ast
import importlib
import inspect
import re
from functools import cache
from pathlib import Path

import pytest
from typer.main import get_command

from trackdepth.cli.app import _build_app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("trackdepth/**/*.md")]
CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
API_SECTION = re.compile(r"^## `([\w.]+)`\n(.*?)(?=^## |\Z)", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(page):
    return page.read_text(encoding="utf-8")


def code_spans(text):
    return re.findall(r"`([^`]+)`", CODE_BLOCK.sub("", text))


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", CODE_BLOCK.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@cache
def root_command():
    return get_command(_build_app(""))


def options_of(command):
    return {"--help"} | {name for option in command.params for name in (*option.opts, *option.secondary_opts)}


def every_option(command):
    return options_of(command).union(*map(every_option, getattr(command, "commands", {}).values()))


@cache
def known_options():
    scripts = (text_of(path) for folder in ("benchmarks", "demos") for path in (ROOT / folder).rglob("*.py"))
    return every_option(root_command()) | set(re.findall(r"--[\w-]+", " ".join(scripts)))


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", CODE_BLOCK.sub("", text_of(page))):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_readme_lists_every_page():
    assert all(f"(docs/{page.name})" in text_of(ROOT / "README.md") for page in ROOT.glob("docs/*.md"))


@each_page
def test_commands_and_their_options_exist(page):
    spans = code_spans(text_of(page))
    scripts = [code for language, code in CODE_BLOCK.findall(text_of(page)) if language in ("", "sh")]
    for line in re.findall(r"(?:^|&& |-m )trackdepth ([^#&\n]*)", "\n".join(spans + scripts), re.MULTILINE):
        command, words = root_command(), line.split()
        while words and words[0].isalpha() and words[0].islower() and hasattr(command, "commands"):
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        assert {word for word in words if word.startswith("--")} <= options_of(command), line
    assert {span.split()[0] for span in spans if span.startswith("--")} <= known_options()


@each_page
def test_scripts_that_are_run_exist(page):
    for script in re.findall(r"python (?:-m )?((?:benchmarks|demos|scripts)[./][\w./]*\w)", text_of(page)):
        path = ROOT / script.removesuffix(".py").replace(".", "/")
        assert path.is_dir() or path.with_suffix(".py").exists(), script


@each_page
def test_python_examples_parse_and_use_names_that_exist(page):
    for code in (code for language, code in CODE_BLOCK.findall(text_of(page)) if language == "python"):
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.ImportFrom):
                assert all(hasattr(importlib.import_module(node.module), alias.name) for alias in node.names), code
    assert set(re.findall(r"\btd\.(\w+)", text_of(page))) <= set(importlib.import_module("trackdepth").__all__)


@pytest.mark.parametrize(("package", "section"), API_SECTION.findall(text_of(ROOT / "docs/api.md")), ids=lambda _: "")
def test_api_page_has_every_public_name_with_its_true_parameters(package, section):
    module, listed, owner = importlib.import_module(package), set(), None
    for span in code_spans(" ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))):
        name, _, arguments = span.partition("(")
        if name.startswith("."):
            thing = getattr(owner, name[1:])
        else:
            thing = owner = getattr(module, name)
            listed.add(name)
        if arguments and "**" not in (signature := str(inspect.signature(thing))):
            assert all(re.search(rf"\b{name}\b", signature) for name in re.findall(r"(?:^|, )(\w+)", arguments)), span
    assert listed == set(module.__all__)
