"""Measuring the desk: evals, drills, the baseline and the error-rate experiment."""

import shlex
import shutil
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from core.errors import Refused, SetupError
from core.ticket import Outcome
from ui.cli.shared import Json, open_desk

app = typer.Typer()
command = partial(app.command, rich_help_panel="Evals")

Cases = Annotated[
    Path | None, typer.Argument(help="A file of cases.", show_default="the workspace's cases.jsonl")
]
Trials = Annotated[int, typer.Option("--k", min=1, max=100, help="Trials of each case that reaches a model.")]
Sample = Annotated[int | None, typer.Option(min=1, help="Take this many cases, spread over the classes.")]
Out = Annotated[
    Path | None,
    typer.Option(file_okay=False, help="Folder for the reports.", show_default="evals/ in the home"),
]


@command("eval")
def evaluate(
    file: Cases = None, k: Trials = 1, sample: Sample = None, out: Out = None, as_json: Json = False
) -> None:
    """Run the workspace's cases on throwaway desks. Exits 1 below the gate in desk.toml."""
    from core.errors import Failed
    from core.settings import Settings
    from evals import cases, report
    from evals.playing import play
    from evals.publishing import publish
    from evals.rehearsal import home_of, rehearse
    from evals.runs import Run, trials
    from ui.cli import scoreboard

    with rehearse(settings := Settings.load()) as rehearsal:
        workspace, models = rehearsal.parts.workspace, rehearsal.parts.models
        chosen = cases.spread(cases.load_frozen(workspace, file), sample)
        with scoreboard.progress(len(chosen)) as tick:
            results = trials(partial(play, rehearsal), chosen, workspace.config.gate, k, tick)
    agent = f"Deskhand on {' and '.join(model.name for model in models.values()) or 'the floor'}"
    run = Run.of(agent, results, k, workspace.config.gate)
    scoreboard.print_run(run, report.write(run, out or home_of(settings) / "evals"), as_json)
    try:
        publish(run, f"{workspace.folder.name}-{cases.locate(workspace, file).stem}", settings)
    except Failed as error:  # the gate does not hang on Langfuse
        typer.echo(f"deskhand: {error}", err=True)
    if run.shortfalls:
        raise Refused(f"The gate is closed: {'; '.join(run.shortfalls)}.")


@command()
def drill(
    name: Annotated[str | None, typer.Argument(show_default="all")] = None,
    keep: Annotated[bool, typer.Option("--keep", help="Keep the tickets, apart, for the console.")] = False,
    as_json: Json = False,
) -> None:
    """Run the real graph against scripted faults, and show which guard catches each."""
    from core.settings import Settings
    from deskhand.parts import REHEARSAL_MARK
    from deskhand.workspace import Workspace
    from evals import drills
    from evals.rehearsal import home_of, rehearse
    from ui.cli import scoreboard

    settings, chosen = Settings.load(), drills.named(name)
    kept = home_of(settings) / "drills" if keep else None
    if kept and (kept / REHEARSAL_MARK).exists():
        shutil.rmtree(kept)
    elif kept and kept.exists():
        raise SetupError(f"{kept} does not hold drills. Move it, then run this again.")
    if not drills.has_props(Workspace(settings.workspace)):
        typer.echo("This workspace has no DRILLS in a rehearsal.py, so the drills run on the demo.", err=True)
        settings = settings.model_copy(update={"workspace": None})
    with rehearse(settings) as rehearsal:
        reports = list(drills.run(rehearsal, chosen, kept))
    scoreboard.print_drills(reports, as_json)
    if kept:
        typer.echo(f"See them with: DESKHAND_HOME={shlex.quote(str(kept))} deskhand up --port 8502", err=True)
    if failed := [report.drill for report in reports if not report.held]:
        raise Refused(f"A guard did not hold in: {', '.join(failed)}.")


@command("eval-add")
def add(
    ticket: str,
    outcome: Annotated[
        Outcome | None, typer.Option(help="What should have come of it, if not what did.")
    ] = None,
    to: Annotated[
        Path | None, typer.Option(dir_okay=False, show_default="the workspace's cases.jsonl")
    ] = None,
) -> None:
    """Turn a ticket into a new case."""
    from evals import cases
    from evals.capture import append, capture

    with open_desk() as desk:
        case, workspace = capture(desk, ticket, outcome), desk.parts.workspace
    append(case, file := cases.locate(workspace, to))
    print(f"Added {case.id} to {file}. It expects:\n{case.expect.model_dump_json(exclude_defaults=True)}")
    print("Check that, and take out what is personal before you share the file.")
    print(f"To freeze it as it is now, {cases.how_to_freeze(file)}")


@command("eval-compare")
def compare(before: Path, after: Path) -> None:
    """Compare the JSON reports of two runs, case by case."""
    from evals.runs import Run
    from ui.cli import scoreboard

    scoreboard.print_comparison(Run.read(before), Run.read(after))


@command("eval-baseline")
def against_baseline(
    file: Cases = None,
    k: Trials = 3,
    sample: Sample = None,
    native: Annotated[bool, typer.Option(help="Let a model's server do the baseline's tool calling.")] = True,
    calls: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Bound the baseline to this many model calls, of one tool each.",
            show_default="the desk's budget",
        ),
    ] = None,
    out: Out = None,
) -> None:
    """Run the desk and LangChain's stock agent on the same cases and the same model."""
    from core.settings import Settings, is_local
    from evals import cases, report
    from evals.contest import contest
    from evals.rehearsal import home_of, rehearse
    from ui.cli import scoreboard

    with rehearse(settings := Settings.load()) as rehearsal:
        chosen = cases.spread(cases.load_frozen(rehearsal.parts.workspace, file), sample)
        native = native and not is_local(settings.model or settings.strong_model or "")
        with scoreboard.progress(2 * len(chosen)) as tick:
            result = contest(rehearsal, chosen, k, native=native, calls=calls, tick=tick)
    scoreboard.print_side_by_side({run.agent: run for run in result.runs}, f"{len(chosen)} cases, once each")
    for run, right in zip(result.runs, result.always_right, strict=True):
        print(
            f"pass^{k} of {run.agent}: {len(right)} of the {len(result.reached)} cases that reach the desk's model"
        )
        print(f"Report: {report.write(run, out or home_of(settings) / 'evals')}")


@command("eval-errors")
def errors(
    file: Cases = None,
    k: Trials = 1,
    sample: Sample = None,
    plot: Annotated[Path, typer.Option(dir_okay=False, help="Where the plot goes.")] = Path(
        "error-rates.png"
    ),
    out: Out = None,
) -> None:
    """Simulate a model that errs on 0%, 10% and 30% of its calls, behind the desk and the stock agent."""
    from core.settings import Settings
    from evals import cases, report
    from evals.rehearsal import home_of, rehearse
    from evals.simulation import experiment
    from ui.cli import scoreboard

    arms = [(agent, rate) for rate in experiment.RATES for agent in experiment.AGENTS]
    plot.parent.mkdir(parents=True, exist_ok=True)
    with rehearse(settings := Settings.load()) as rehearsal:
        chosen = cases.spread(cases.load_frozen(rehearsal.parts.workspace, file), sample)
        with scoreboard.progress(len(chosen) * len(arms)) as tick:
            points = [experiment.simulate(rehearsal, chosen, agent, rate, k, tick) for agent, rate in arms]
    rows = {point.run.agent: point.run for point in points}
    scoreboard.print_side_by_side(rows, f"Simulation: a scripted model on {len(chosen)} cases")
    experiment.plot(points, plot)
    pages = [report.write(point.run, out or home_of(settings) / "evals") for point in points]
    print(f"Plot: {plot}\nReports: {pages[0].parent}")
