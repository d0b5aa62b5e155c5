"""The `deskhand` command. Commands import what they need when they run, so that `--help` is quick."""

import atexit
import gc
import os
import sys

import typer

from core import logs
from core.errors import DeskError, SetupError
from ui.cli import bench, calibrate, data, doctor, evals, memory, probe, serve, tickets, workspace

app = typer.Typer(
    help="An email-triage and support agent. The model proposes, code decides.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (serve, tickets, workspace, doctor, memory, data, probe, calibrate, evals, bench):
    app.add_typer(group.app)


def main() -> None:
    # Imports make millions of lasting objects. By default the collector walks them again and again, and at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # The matrices are small. BLAS's threads would gain nothing, and spin on the cores that tickets need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.umask(0o077)  # all that the desk writes may hold customers' mail
    logs.configure(structured=False)
    try:
        app()
    except DeskError as error:
        print(f"deskhand: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, SetupError) else 1)
    except Exception as error:
        from deskhand.health.faults import outage

        if not (cause := outage(error)):
            raise
        print(f"deskhand: {cause}", file=sys.stderr)
        sys.exit(1)
