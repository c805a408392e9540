"""`trackdepth vos`."""

import typer

from trackdepth_vos.cli.evaluate import evaluate
from trackdepth_vos.cli.propagate import propagate

app = typer.Typer(no_args_is_help=True, help="Carry object masks through videos, and score them.")
app.command()(propagate)
app.command()(evaluate)
