"""Commands about stored data: a customer's export and erasure, retention, and replaying a turn."""

from typing import Annotated

import typer

from ui.cli.printing import plain, print_record
from ui.cli.shared import Json, open_desk

app = typer.Typer()
Address = Annotated[str, typer.Argument(help="The customer's email address.")]


@app.command()
def export(address: Address) -> None:
    """Print all that the desk holds about a customer, as JSON."""
    with open_desk() as desk:
        print(desk.privacy.export(address))


@app.command()
def erase(address: Address, json: Json = False) -> None:
    """Delete all that the desk holds about a customer, for good, and say what it could not reach."""
    from rich.console import Console

    with open_desk() as desk:
        done = desk.privacy.erase(address)
    if json:
        print(done.model_dump_json())
        return
    counts = ", ".join(f"{what} {count}" for what, count in done.erased.items())
    lines = [f"Erased: {counts}." if counts else f"The desk holds nothing about {address}.", "Not reached:"]
    Console().print(plain("\n".join([*lines, *(f"- {each}" for each in done.not_reached)])))


@app.command()
def purge() -> None:
    """Delete the finished and abandoned tickets that are past retention. A worker does this daily."""
    with open_desk() as desk:
        print(f"Tickets past retention, now deleted: {desk.privacy.purge()}.")


@app.command()
def replay(
    turn: Annotated[str, typer.Argument(help="Such as TN-9, or T-7 for that ticket's last turn.")],
    json: Json = False,
) -> None:
    """Run a turn's messages again through today's desk. Nothing is stored, sent or done."""
    with open_desk() as desk:
        print_record(desk.replay(turn), json)
