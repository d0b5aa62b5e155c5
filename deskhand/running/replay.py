"""A turn's messages, run again through today's graph on a throwaway desk that stops short of acting."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from core.errors import Refused
from core.findings import Findings
from core.message import Customer, Message
from core.proposal import Proposal
from core.settings import Settings
from core.ticket import Entry, Turn
from deskhand.parts import Parts
from deskhand.reading import records
from deskhand.reading.records import TurnRecord
from deskhand.running.recorded import NoClient, RecordedGate, recorded
from deskhand.running.runner import Runner
from tools.executor import Executor
from tools.tool import Tool
from tools.toolkit import Toolkit


def replay(real: Parts, name: str) -> TurnRecord:
    """`name` is a turn, or a ticket for the last of its turns that took up a message."""
    if name.strip().upper().startswith("T-"):
        history = real.store.turns.of_ticket(real.store.tickets.get(name).id)
        name = next((each.id for each in reversed(history) if each.entry), name)
    turn = real.store.turns.get(name)
    if not turn.entry:
        raise Refused(f"{turn.id} is a person's own reply, so there is nothing to replay.")
    with TemporaryDirectory(prefix="deskhand-replay-") as home:
        settings = Settings.isolated(workspace=real.workspace.folder, home=Path(home))
        stage = Parts(settings, models=real.models, rehearsal=True, cache=real.cache)
        try:
            stage.borrow(real, "memory", "workspace")  # a turn only reads these
            _rewire(stage, turn)
            ticket = _restage(real, stage, turn)
            Runner(stage).advance(ticket)
            record = records.of_turn(stage, stage.store.turns.of_ticket(ticket)[-1])
        finally:
            stage.close()
    # The throwaway desk's IDs also name real proposals and actions, so none may be shown.
    actions = [each.model_copy(update={"id": "", "status": "proposed"}) for each in record.actions]
    about = {"ticket": turn.ticket, "turn": turn.id, "source": real.store.entries.get(turn.entry).source}
    return record.model_copy(update={**about, "proposal": None, "actions": actions})


class _Idle(Executor):
    """Not even what policy approves is run, so a toolkit that finds its own secrets still changes nothing."""

    def __init__(self) -> None:
        pass

    def execute(self, proposal: Proposal, findings: Findings) -> Literal["later"]:
        return "later"

    def abandon(self, proposal: Proposal) -> None:
        pass


def _rewire(stage: Parts, turn: Turn) -> None:
    def connect(write: bool) -> Any:
        try:
            return stage.connect(False)
        except Exception:  # most likely for want of a secret
            return NoClient()

    def identify(_: object) -> Customer | None:
        return turn.findings.customer if turn.findings and turn.findings.customer.known else None

    steps = turn.findings.steps if turn.findings else []
    stage.toolkit = Toolkit(
        [recorded(tool, steps) for tool in stage.workspace.declared(Tool)],
        connect=connect,
        search=lambda query: stage.knowledge.search(query, limit=4).hits,
        identify=identify,
        rehearsal=True,
    )
    stage.gate = RecordedGate(stage.toolkit, (each for answer in turn.answers for each in answer.actions))
    stage.executor = _Idle()


def _restage(real: Parts, stage: Parts, turn: Turn) -> str:
    """Copy the ticket as the turn found it: the conversation so far, and any question that we had asked."""
    history = real.store.turns.of_ticket(turn.ticket)
    earlier = history[: [each.id for each in history].index(turn.id)]
    transcript = [each for each in real.store.entries.transcript(turn.ticket) if each.id <= (turn.entry or 0)]
    original, store = real.store.tickets.get(turn.ticket), stage.store
    first = Message(channel=original.channel, sender=original.customer, subject=original.subject)
    ticket = store.tickets.open(first)
    past = store.turns.open(ticket, [], graph_version="").id
    store.turns.set(past, status="finished")
    for entry in transcript:
        settled = _settled(entry, earlier)
        store.entries.add(ticket, entry.message, entry.author, disturbs=True, turn=past if settled else None)
    replied = {entry.turn for entry in transcript if entry.author == "agent"}
    last = next((each for each in reversed(earlier) if each.id in replied or each.outcome == "handoff"), None)
    if last and last.outcome == "clarify":
        store.tickets.set(ticket, open_requests=[each.request for each in last.answers if each.question])
    return ticket


def _settled(entry: Entry, earlier: Sequence[Turn]) -> bool:
    """The messages of a void turn now belong to a later one, so what counts is that no earlier turn has them."""
    return entry.author in ("agent", "note") or any(entry.turn == turn.id for turn in earlier)
