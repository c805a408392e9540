"""`trackdepth doctor`: what is usable on this computer, and how to get the rest."""

import os
import platform
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import EntryPoint, distributions, entry_points, version

from trackdepth.checks import Check
from trackdepth.cli.output import JsonOption, print_json, print_table, progress
from trackdepth.errors import TrackdepthError

CHECKS_GROUP = "trackdepth.checks"
_GROUPS = ("install", "extra", "camera", "model", "device")


def doctor(as_json: JsonOption = False) -> None:
    """Say what is usable here, and how to get the rest."""
    probes: dict[str, Callable[[], Iterator[Check]]] = {
        "packages": _packages,
        "torch": _torch,
        "webcam": _webcams,
        "models": _models,
        "opengl": _opengl,
    }
    probes |= {point.name: partial(_adapter, point) for point in entry_points(group=CHECKS_GROUP)}
    checks = [check for name in progress(probes, "Looking", len(probes)) for check in _run(name, probes[name])]
    checks.sort(key=lambda check: _GROUPS.index(check.group) if check.group in _GROUPS else len(_GROUPS))
    if as_json:
        print_json({"checks": [check._asdict() for check in checks]})
    else:
        rows = [(check.group, check.name, "yes" if check.usable else "no", check.detail) for check in checks]
        print_table(("", "Name", "Usable", "Detail"), rows)


def _run(name: str, probe: Callable[[], Iterator[Check]]) -> Iterator[Check]:
    try:
        yield from probe()
    except Exception as error:  # A broken install is what the doctor is for.
        yield Check("install", name, False, f"{type(error).__name__}: {error}")


def _adapter(point: EntryPoint) -> Iterator[Check]:
    yield from point.load()()


def _packages() -> Iterator[Check]:
    system = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    yield Check("install", "trackdepth", True, f"{version('trackdepth')}, {system}")
    builds = sorted({found.name for found in distributions() if (found.name or "").startswith("opencv")})
    clash = "These overwrite each other. Uninstall them all, then: pip install opencv-contrib-python"
    yield Check("install", "opencv", len(builds) < 2, ", ".join(builds) + (f". {clash}" if len(builds) > 1 else ""))
    import av

    yield Check("install", "video", True, f"PyAV {av.__version__}")


def _torch() -> Iterator[Check]:
    from trackdepth.models import choose_device, require_torch

    def torch_version() -> str:
        require_torch("Training, or running on a GPU,")
        return version("torch")

    yield Check("device", "cpu", True, f"{os.cpu_count()} logical cores")
    yield _attempt("extra", "torch", torch_version)
    yield _attempt("device", "cuda", lambda: choose_device("cuda", gpu_is_faster=True))


def _webcams() -> Iterator[Check]:
    from trackdepth.sources.webcam import find_webcams

    found = find_webcams()
    yield from (Check("camera", name, True, f"colour only, {mode}") for name, mode in found.items())
    if not found:
        yield Check("camera", "webcam", False, "None opens. Plug one in, and allow camera access.")


def _models() -> Iterator[Check]:
    from trackdepth.engine.baselines import BASELINES
    from trackdepth.models import load_runner, read_model, shipped_models

    def describe(name: str) -> str:
        model = read_model(name)
        load_runner(model, device="cpu", threads=1)
        return f"{model.header.parameters:,} parameters"

    yield from (_attempt("model", name, partial(describe, name)) for name in shipped_models())
    yield from (Check("model", name, True, "a baseline, with no weights") for name in BASELINES)


def _opengl() -> Iterator[Check]:
    from trackdepth.synthetic import start_renderer

    yield _attempt("camera", "synthetic", lambda: f"OpenGL on {start_renderer()}")


def _attempt(group: str, name: str, describe: Callable[[], str]) -> Check:
    try:
        return Check(group, name, True, describe())
    except TrackdepthError as error:
        return Check(group, name, False, str(error))
