"""How a training job tells of its progress."""

import time
from statistics import fmean

LINE_INTERVAL_S = 10.0


class Progress:
    """Hears of a job's progress, and does nothing."""

    def prepared(self, done: int, total: int) -> None:
        """The examples of another scene or recording are ready."""

    def stepped(self, steps: int, share_spent: float, loss: float) -> None:
        """Another step has been taken."""

    def validated(self, steps: int, figures: dict[str, float]) -> None:
        """The network has been scored on the held-out examples."""


class PrintedProgress(Progress):
    """Prints a line every few seconds, which reads as well in a log as in a terminal."""

    def __init__(self) -> None:
        self._started = self._printed = time.monotonic()
        self._losses: list[float] = []

    def prepared(self, done: int, total: int) -> None:
        if done == total or self._is_due():
            self._print(f"prepared {done} of {total}")

    def stepped(self, steps: int, share_spent: float, loss: float) -> None:
        self._losses.append(loss)
        if share_spent >= 1 or self._is_due():
            self._print(f"{min(share_spent, 1):4.0%}  step {steps}  loss {fmean(self._losses):.5g}")
            self._losses.clear()

    def validated(self, steps: int, figures: dict[str, float]) -> None:
        self._print(f"validation at step {steps}: {describe_figures(figures)}")

    def _is_due(self) -> bool:
        return time.monotonic() - self._printed >= LINE_INTERVAL_S

    def _print(self, line: str) -> None:
        self._printed = time.monotonic()
        minutes, seconds = divmod(round(self._printed - self._started), 60)
        print(f"{minutes:3d}:{seconds:02d}  {line}", flush=True)


def describe_figures(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} = {value:.4g}" for name, value in figures.items())
