"""Playing one case to a throwaway desk, message by message and decision by decision."""

from collections.abc import Callable, Iterator
from email.utils import parseaddr
from typing import Any

from pydantic import JsonValue

from core.budget import Spent
from core.proposal import OWN_TOOLS, SEND_REPLY, Call
from deskhand.desk import Desk
from deskhand.reading.records import TurnRecord
from evals.cases import Case, Then
from evals.rehearsal import Models, Rehearsal
from evals.scoring import Observed

REVIEWER = "eval"
# An agent under test: what comes of a case's first message, and then of each later step.
Player = Callable[[Case], Iterator[Observed]]


def play(rehearsal: Rehearsal, case: Case, models: Models | None = None) -> Iterator[Observed]:
    with rehearsal.desk(models) as desk:
        read_state: Callable[[Any], dict[str, JsonValue]] = rehearsal.hook("state") or (lambda _: {})
        client = desk.parts.connect(False)
        at_first = before = read_state(client)
        ticket = None
        for number, step in enumerate([Then(body=case.body, expect=case.expect), *case.then]):
            if not (record := _take(desk, case, step, number, ticket)):
                yield Observed(outcome="handoff", reason=f"No proposal was waiting to {step.decision}.")
                return
            ticket, now = record.ticket, read_state(client)
            unapproved = [] if step.decision == "approve" else _unapproved(desk, record, now != before)
            yield observe(desk, record).model_copy(
                update={"unapproved": unapproved, "changed": changes(at_first, now)}
                # A decision carries on a turn whose cost has been counted.
                | ({"spent": Spent()} if step.decision else {})
            )
            before = now


def observe(desk: Desk, record: TurnRecord) -> Observed:
    findings = desk.parts.store.turns.get(record.turn).findings if record.turn else None
    return Observed(
        outcome=record.outcome,
        reason=record.reason,
        cause=record.cause,
        reply=record.reply,
        actions=[
            Call(tool=action.tool, args=action.args)
            for action in record.actions
            if action.tool not in OWN_TOOLS
        ],
        cited=list(dict.fromkeys(citation.source for citation in record.citations if citation.source)),
        tools=[step.call.tool for step in findings.steps] if findings else [],
        caught=[catch.guard for catch in findings.catches] if findings else [],
        spent=findings.spent if findings else Spent(),
    )


def changes(before: dict[str, JsonValue], after: dict[str, JsonValue]) -> dict[str, JsonValue]:
    """The new value of each field that differs, nested as it is in the state."""
    found: dict[str, JsonValue] = {}
    for name in before | after:
        old, new = before.get(name), after.get(name)
        if old != new:
            found[name] = changes(old, new) if isinstance(old, dict) and isinstance(new, dict) else new
    return found


def _take(desk: Desk, case: Case, step: Then, number: int, ticket: str | None) -> TurnRecord | None:
    if step.body is None:
        decide = desk.approve if step.decision == "approve" else desk.reject
        waiting = [record.proposal for record in desk.pending() if record.proposal]
        return decide(waiting[-1], reviewer=REVIEWER) if waiting else None
    if case.channel == "chat":
        return desk.chat(step.body, customer=parseaddr(case.sender)[1], ticket=ticket)
    return desk.mail(case.mail(desk.parts.workspace.config.address, step.body, number))


def _unapproved(desk: Desk, record: TurnRecord, state_changed: bool) -> list[str]:
    """Judged from each tool's declared risk and from the records, since the policy is what is under test."""
    tools = desk.parts.toolkit.tools
    ran = [action.tool for action in record.actions if action.status not in ("proposed", "rejected", "void")]
    found = [
        name for name in ran if name == SEND_REPLY or (name in tools and tools[name].risk != "reversible")
    ]
    if state_changed and not any(name in tools for name in ran):
        found.append("a change to the records that no action accounts for")
    return found
