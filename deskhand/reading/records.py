"""The turn record: what commands print, and what scripts get back."""

from pydantic import BaseModel

from core.budget import Spent
from core.confidence import Signal
from core.findings import Rung
from core.handoff import Cause
from core.message import Attachment, Kind, Message
from core.proposal import ActionStatus, Args
from core.ticket import Entry, Outcome, Turn
from core.voice import cited
from deskhand.parts import Parts


class Citation(BaseModel, frozen=True):
    id: str
    source: str | None


class ActionRecord(BaseModel, frozen=True):
    id: str
    tool: str
    args: Args
    status: ActionStatus
    preview: str
    note: str


class TurnRecord(BaseModel, frozen=True):
    source: str | None
    ticket: str
    turn: str | None  # None while no turn has taken the message up
    customer: str
    kind: Kind
    text: str
    verified: bool = False  # whether the sender is known to own the address
    attachments: tuple[Attachment, ...] = ()
    outcome: Outcome | None = None
    reason: str = "The message waits for a worker."
    cause: Cause | None = None  # of a handoff
    topic: str | None = None
    proposal: str | None = None  # while it awaits a decision
    reply: str | None = None
    draft: str | None = None  # a handoff's best reply so far
    notice: str | None = None  # what a chat shows in place of a reply
    citations: list[Citation] = []
    actions: list[ActionRecord] = []
    signals: list[Signal] = []
    path: list[str] = []
    rung: Rung = "floor"
    model_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    dollars: float = 0


def of_entry(parts: Parts, entry: Entry, source: str | None = None) -> TurnRecord:
    """The record of the turn that covers a message."""
    if entry.turn:
        return of_turn(parts, parts.store.turns.get(entry.turn), entry, source)
    message = entry.message
    about = {"customer": message.sender, "kind": message.kind, "text": message.text}
    return TurnRecord.model_validate({"source": source, "ticket": entry.ticket, "turn": None, **about})


def of_turn(parts: Parts, turn: Turn, entry: Entry | None = None, source: str | None = None) -> TurnRecord:
    entry = entry or (parts.store.entries.get(turn.entry) if turn.entry else None)
    message = entry.message if entry else Message()
    proposal, findings = parts.ledger.latest(turn.id), turn.findings
    spent = findings.spent if findings else Spent()
    waiting = proposal is not None and proposal.status == "proposed"
    replies = proposal is not None and proposal.status != "void" and turn.outcome not in ("file", "handoff")
    notice = None
    if message.channel == "chat" and (waiting or turn.outcome == "handoff"):
        voice = parts.workspace.config.voice
        notice = voice.review_notice if waiting else voice.handoff_notice
    sources = cited(turn.answers, findings.evidence) if findings and replies else []
    return TurnRecord(
        source=source or (entry.source if entry else None),
        ticket=turn.ticket,
        turn=turn.id,
        customer=findings.customer.address if findings else message.sender,
        kind=message.kind,
        text=message.text,
        verified=message.verified,
        attachments=message.attachments,
        outcome=turn.outcome,
        reason=f"Void. {proposal.note}" if proposal and proposal.status == "void" else turn.reason,
        cause=turn.cause,
        topic=turn.topic,
        proposal=proposal.id if proposal and waiting else None,
        reply=proposal.reply if proposal and replies else None,
        draft=turn.draft,
        notice=notice,
        citations=[Citation(id=item.id, source=item.source) for item in sources],
        actions=[
            ActionRecord.model_validate(a, from_attributes=True)
            for a in (proposal.actions if proposal else ())
        ],
        signals=findings.signals if findings else [],
        path=findings.path if findings else [],
        rung=findings.rung if findings else "floor",
        model_calls=spent.model_calls,
        prompt_tokens=spent.prompt_tokens,
        completion_tokens=spent.completion_tokens,
        dollars=spent.dollars,
    )
