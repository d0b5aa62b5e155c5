"""Commands that check a desk and hold it back."""

import typer

from ui.cli.printing import plain
from ui.cli.shared import Json, Reviewer, open_desk

app = typer.Typer()


@app.command()
def doctor(json: Json = False) -> None:
    """Test the database, mailbox, model, index and Langfuse, and say how to fix each."""
    from rich.console import Console

    from deskhand.health.doctor import examine

    healthy = True
    for check in examine():
        healthy &= check.ok
        if json:
            print(check.model_dump_json(ensure_ascii=True), flush=True)
        else:
            verdict = plain("ok  ", "green") if check.ok else plain("FAIL", "bold red")
            Console().print(verdict, plain(f"{check.name:<12} {check.detail}"), soft_wrap=True)
    if not healthy:
        raise typer.Exit(2)


@app.command()
def pause(reviewer: Reviewer) -> None:
    """Stop all workers from planning and acting. Mail is still taken in."""
    with open_desk() as desk:
        desk.switches.pause(reviewer)
    print("Paused. `deskhand resume` carries on.")


@app.command()
def resume() -> None:
    """Carry on after a pause."""
    with open_desk() as desk:
        desk.switches.resume()
        print(desk.switches.held() or "Resumed. A worker takes up what is due.")
