"""What a message asks for, and what the desk makes of each request."""

from typing import Literal

from pydantic import BaseModel, JsonValue

from core.confidence import Signal
from core.evidence import Claim
from core.handoff import Handoff
from core.proposal import Planned

Route = Literal["procedure", "question", "open"]


class Topics(BaseModel, frozen=True, extra="forbid"):
    """What the workspace's labels lead to. Any other label is a question for the help centre."""

    procedures: frozenset[str] = frozenset()
    person: frozenset[str] = frozenset()
    file: frozenset[str] = frozenset()
    # A procedure, and those that it makes needless when a message asks for both about the same thing.
    covers: dict[str, frozenset[str]] = {}
    # A plain word, and a pattern for the names that triage reads as that word, so that it learns what is
    # asked and not which thing the examples happened to name.
    stand_ins: dict[str, str] = {}


class Request(BaseModel, frozen=True):
    text: str  # the sentences that carry the request
    context: str  # the subject and the whole message
    subject: str = ""
    around: tuple[str, ...] = ()  # what else may bear on it, nearest first: no other request or signature
    topic: str  # a label; with the route "procedure", the procedure's name
    route: Route  # "open": the floor is unsure, so it is for a model or a person
    doubt: Handoff | None = None  # why the floor left it open
    slots: dict[str, JsonValue] = {}
    asked: str | None = None  # the slot that the customer was asked for
    answer: str | None = None  # what they wrote back
    understanding: Signal | None = None  # triage's doubt from before we asked, which no answer settles


class Reading(BaseModel, frozen=True):
    """Triage's account of one message: a reason for a person, a reason to file, or its requests."""

    signal: Signal
    handoff: Handoff | None = None
    filing_reason: str | None = None  # why it needs no reply, in a sentence
    requests: tuple[Request, ...] = ()


class Answer(BaseModel, frozen=True):
    """How one request is settled: what to say, what to do, or the one thing to ask."""

    request: Request
    reports: tuple[Claim, ...] = ()  # written by code, from records and planned actions
    claims: tuple[Claim, ...] = ()  # quoted, or written by a model: these must pass the grounding check
    actions: tuple[Planned, ...] = ()
    question: str | None = None
    by_model: bool = False
    language: str | None = None  # the customer's, when it is not the help centre's
