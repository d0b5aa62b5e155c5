"""Commands that put messages in, read tickets and decide proposals."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ui.cli.printing import plain, print_record
from ui.cli.shared import Json, Reviewer, open_desk

if TYPE_CHECKING:
    from deskhand.desk import Desk

app = typer.Typer()
ProposalId = Annotated[str, typer.Argument(metavar="PROPOSAL", help="Such as P-12.")]


@app.command()
def run(
    paths: Annotated[list[Path], typer.Argument(help=".eml files, mbox files or folders.")],
    json: Json = False,
) -> None:
    """Work mail from files, and print what became of each."""
    with open_desk() as desk:
        for record in desk.run(paths):
            print_record(record, json)


@app.command()
def chat(
    customer: Annotated[str, typer.Option(help="The customer's email address.")],
    text: Annotated[str | None, typer.Argument(help="Leave out for an interactive chat.")] = None,
    ticket: Annotated[str | None, typer.Option(help="Carry on this conversation.")] = None,
    json: Json = False,
) -> None:
    """Chat with the agent as a customer."""
    with open_desk() as desk:
        if text is None:
            _converse(desk, customer, ticket, json)
        else:
            print_record(desk.chat(text, customer=customer, ticket=ticket), json)


def _converse(desk: "Desk", customer: str, ticket: str | None, json: bool) -> None:
    from rich.console import Console

    screen = Console(stderr=json)
    screen.print(plain(f"Chatting as {customer}. Ctrl-D ends.", "dim"))
    while True:
        try:
            if not (text := screen.input("[bold]you>[/] ").strip()):
                continue
        except EOFError:
            return
        with screen.status("reading") as status:
            record = desk.chat(text, customer=customer, ticket=ticket, on_step=status.update)
        ticket = record.ticket
        if json or record.notice:
            print_record(record, json)
        if not json:
            silent = "(no reply needed)" if record.outcome else f"({record.reason})"
            screen.print(plain(record.notice or record.reply or silent, "green"))
            screen.print(plain(" ".join(f"[{citation.id}]" for citation in record.citations), "dim"))


@app.command()
def pending(json: Json = False) -> None:
    """List the proposals that wait for a decision."""
    with open_desk() as desk:
        waiting = desk.pending()
    for record in waiting:
        print_record(record, json)
    if not (waiting or json):
        print("Nothing waits for a decision.")


@app.command()
def approve(proposal: ProposalId, reviewer: Reviewer, json: Json = False) -> None:
    """Approve a proposal and carry it out."""
    with open_desk() as desk:
        print_record(desk.approve(proposal, reviewer=reviewer), json)


@app.command()
def reject(
    proposal: ProposalId,
    reviewer: Reviewer,
    reason: Annotated[str, typer.Option(help="Why. The desk remembers it.")] = "",
    json: Json = False,
) -> None:
    """Reject a proposal. The ticket goes to a person."""
    with open_desk() as desk:
        print_record(desk.reject(proposal, reviewer=reviewer, reason=reason), json)


@app.command()
def undo(
    action: Annotated[str, typer.Argument(help="Such as A-31.")], reviewer: Reviewer, json: Json = False
) -> None:
    """Run the inverse of a done action."""
    with open_desk() as desk:
        print_record(desk.undo(action, reviewer=reviewer), json)


@app.command()
def show(ticket: Annotated[str, typer.Argument(help="Such as T-7.")], json: Json = False) -> None:
    """Print a ticket's turns, oldest first."""
    with open_desk() as desk:
        for record in desk.show(ticket):
            print_record(record, json)
