"""Calls, and the proposal that collects a turn's writes with its reply."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, JsonValue

Args = dict[str, JsonValue]
ActionStatus = Literal[
    "proposed", "rejected", "void", "approved", "attempting", "done", "failed", "unknown", "undone"
]
ProposalStatus = Literal["proposed", "approved", "rejected", "void"]

SEND_REPLY = "send_reply"  # by mail
SHOW_REPLY = "show_reply"  # in a chat
FILE_MESSAGE = "file_message"
REPLIES = (SEND_REPLY, SHOW_REPLY)
OWN_TOOLS = (*REPLIES, FILE_MESSAGE)  # any other action is on the business's systems


class Call(BaseModel, frozen=True):
    tool: str
    args: Args = {}


class Planned(Call, frozen=True):
    """A write that passed the gate. It has not run."""

    key: str  # names the work, so that it is done once however often it is asked for
    preview: str
    rule: str = ""  # the business rule that allows it
    confirmation: str = ""  # the sentence of the reply that reports it
    article: str | None = None  # the help-centre article that the confirmation cites
    stakes: float = 0
    undoable: bool = False


class Action(Planned, frozen=True):
    """One row of the ledger."""

    id: str
    proposal: str
    ticket: str
    status: ActionStatus
    gated: str | None  # why it needs a person's approval, if it does
    provider_key: str | None = None  # the idempotency key, fixed at the first attempt
    saved: JsonValue = None  # written before the call: outgoing bytes, or what the inverse needs
    result: JsonValue = None
    note: str = ""


class Proposal(BaseModel, frozen=True):
    """Immutable but for its status: an edit makes a new one."""

    id: str
    turn: str
    ticket: str
    revision: int
    status: ProposalStatus
    reply: str | None
    reviewer: str | None = None  # None when policy let it through with no person
    note: str = ""
    created_at: datetime
    decided_at: datetime | None = None
    actions: tuple[Action, ...] = ()
