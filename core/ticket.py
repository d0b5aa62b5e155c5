"""Tickets, their transcripts and their turns, as the store keeps them."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from core.findings import Findings
from core.handoff import Cause, Handoff
from core.message import Channel, Message
from core.request import Answer, Request

TicketState = Literal["working", "review", "handoff", "waiting", "closed", "filed"]
Outcome = Literal["handoff", "clarify", "act", "answer", "file"]
Author = Literal["customer", "agent", "colleague", "note"]
Origin = Literal["inbox", "sent", "file", "desk"]
STANDALONE = (
    "caller"  # the graph version of a turn whose thread is in the checkpointer of whoever ran the graph
)


class Ticket(BaseModel, frozen=True):
    """One conversation with one customer."""

    id: str
    channel: Channel
    customer: str
    subject: str
    state: TicketState
    topic: str | None
    handoff: Handoff | None  # set while a person has the ticket
    owner: str | None
    open_requests: tuple[Request, ...]  # those that wait for the customer's answer to a question
    due_at: datetime | None
    created_at: datetime
    changed_at: datetime  # when it entered its state


class Entry(BaseModel, frozen=True):
    """One message of a transcript."""

    id: int
    ticket: str
    turn: str | None  # the turn that covers it
    author: Author
    origin: Origin
    source: str | None  # the file that it came from
    ref: str | None  # where it is in the mailbox
    message: Message
    disturbs: bool  # whether it voids a waiting proposal
    received_at: datetime


class Turn(BaseModel, frozen=True):
    """One run of the graph, and its audit record."""

    id: str
    ticket: str
    thread: str  # names its LangGraph thread and its trace
    entry: int | None  # the last message it covers; None for a person's own reply
    graph_version: str
    attempts: int  # runs begun since it last came to rest
    status: Literal["running", "waiting", "finished"]
    outcome: Outcome | None
    reason: str
    cause: Cause | None
    topic: str | None
    findings: Findings | None
    answers: tuple[Answer, ...]
    draft: str | None  # a handoff's best reply so far
    created_at: datetime
    finished_at: datetime | None
