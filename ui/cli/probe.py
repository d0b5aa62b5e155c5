"""Looking at one stage of the floor by itself."""

import sys
from typing import Literal

import typer

from ui.cli.shared import open_desk

app = typer.Typer()


@app.command()
def probe(stage: Literal["triage", "search", "ground"]) -> None:
    """Show what one stage makes of each JSON line on standard input."""
    from deskhand.health.probes import probe_lines

    with open_desk() as desk:
        for line in probe_lines(desk.parts, stage, sys.stdin.buffer):
            print(line, flush=True)
