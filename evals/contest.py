"""The desk against the baseline, on the same cases and the same real model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from core.errors import SetupError
from evals import baseline, playing
from evals.cases import Case
from evals.rehearsal import Rehearsal
from evals.runs import Run, attempt, trials
from tools.retry import with_retries


@dataclass(frozen=True)
class Contest:
    runs: list[Run]  # the desk's and the baseline's, with each case once
    reached: list[str]  # the cases that reached the desk's model
    always_right: list[list[str]]  # for each run, those of them that were right k times out of k


def contest(
    rehearsal: Rehearsal,
    cases: Sequence[Case],
    k: int,
    *,
    native: bool,
    calls: int | None,
    tick: Callable[[], None],
) -> Contest:
    """One agent after the other, so that each keeps its prompt in the server's cache."""
    if not (model := next(iter(rehearsal.parts.models.values()), None)):
        raise SetupError("The baseline needs a model. Set DESKHAND_MODEL, to `local` for one in the process.")
    # The desk goes first, and must not be the one to pay for loading the index and the model.
    list(playing.play(rehearsal, cases[0], {}))
    with_retries(lambda: model.complete(messages=[{"role": "user", "content": "Say OK."}]))
    gate = rehearsal.parts.workspace.config.gate
    cases = [case.model_copy(update={"then": []}) for case in cases]
    players: dict[str, playing.Player] = {
        "Deskhand": partial(playing.play, rehearsal),
        "Stock agent": partial(baseline.play, rehearsal, model=model, native=native, calls=calls),
    }
    runs = [
        Run.of(f"{name} on {model.name}", trials(player, cases, gate, tick=tick), 1, gate)
        for name, player in players.items()
    ]
    reached = [result.case.id for result in runs[0].results if result.reached_model]
    # One failure settles pass^k, and a real model is slow.
    always_right = [
        [
            result.case.id
            for result in run.results
            if result.case.id in reached
            and result.successes
            and all(attempt(player, result.case, gate).verdict == "right" for _ in range(k - 1))
        ]
        for run, player in zip(runs, players.values(), strict=True)
    ]
    return Contest(runs, reached, always_right)
