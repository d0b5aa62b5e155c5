"""Tickets and turns, put together for a person to read: a draft beside its sources, its records, its doubts."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import JsonValue

from core.confidence import Signal
from core.evidence import Evidence
from core.findings import Step
from core.message import Customer
from core.proposal import OWN_TOOLS, Action, Proposal
from core.ticket import Entry, Ticket, Turn
from core.voice import cited
from store.listing import Listed


@dataclass(frozen=True)
class Passage:
    """A stretch of a reply, and the evidence that it cites, if any."""

    text: str
    sources: tuple[Evidence, ...] = ()

    def quotes(self, source: Evidence) -> bool:
        """Whether each line is in the source word for word, so that a reviewer need not read both."""
        return all(line.strip() in source.text for line in self.text.splitlines())

    def marked(self, source: str) -> list[tuple[str, bool]]:
        """The source in sentences, each with whether this passage has most of its words. It only guides the eye."""
        said = _words(self.text)
        sentences = re.split(r"(?<=[.!?] )|(?<=\n)", source)
        return [(each, 2 * len(_words(each) & said) >= len(_words(each)) > 0) for each in sentences]


@dataclass(frozen=True)
class Record:
    """One thing that a read tool returned."""

    tool: str
    value: JsonValue
    named: bool = False  # whether the reply or an action names it


@dataclass(frozen=True)
class TurnView:
    turn: Turn
    proposal: Proposal | None  # its newest
    trace_url: str | None = None

    @property
    def reply(self) -> str:
        """What the customer is to read, or a handoff's draft."""
        if self.turn.outcome == "handoff" or not self.proposal:
            return self.turn.draft or ""
        return self.proposal.reply or ""

    @property
    def path(self) -> list[str]:
        """A node that is paused has not yet written itself down."""
        passed = self.turn.findings.path if self.turn.findings else []
        return [*passed, "review"] if self.turn.status == "waiting" else passed

    @property
    def changes(self) -> list[Action]:
        """The actions on the business's own systems."""
        actions = self.proposal.actions if self.proposal else ()
        return [action for action in actions if action.tool not in OWN_TOOLS]

    @property
    def doubts(self) -> list[Signal]:
        signals = self.turn.findings.signals if self.turn.findings else []
        return list(dict.fromkeys(signal for signal in signals if signal.band != "sure"))

    @property
    def routine(self) -> bool:
        """Whether it is only a reply, of which every signal was sure."""
        return not (self.changes or self.doubts)

    @property
    def evidence(self) -> dict[str, Evidence]:
        """A planned action's own words are no source for them."""
        from agent.citing import citable

        return citable(self.turn.findings) if self.turn.findings else {}

    @property
    def sources(self) -> list[Evidence]:
        return cited(self.turn.answers, self.evidence)

    @property
    def passages(self) -> list[Passage]:
        """The whole reply, cut at its claims. Text that a person or a translation changed cites nothing."""
        reply, evidence = self.reply, self.evidence
        claims = [claim for answer in self.turn.answers for claim in (*answer.reports, *answer.claims)]
        places = sorted(((reply.find(claim.text), claim) for claim in claims), key=lambda place: place[0])
        passages, done = [], 0
        for start, claim in places:
            if start >= done:
                sources = tuple(evidence[name] for name in claim.cites if name in evidence)
                passages += [Passage(reply[done:start].strip()), Passage(claim.text, sources)]
                done = start + len(claim.text)
        return [passage for passage in (*passages, Passage(reply[done:].strip())) if passage.text]

    @property
    def unplaced(self) -> list[Evidence]:
        """Sources whose claims are no longer in the reply word for word."""
        placed = {source.id for passage in self.passages for source in passage.sources}
        return [source for source in self.sources if source.source and source.id not in placed]

    @property
    def records(self) -> list[Record]:
        mentions = " ".join([self.turn.reason, self.reply, *(action.preview for action in self.changes)])
        return records(self.turn.findings.steps if self.turn.findings else (), mentions)


@dataclass(frozen=True)
class TicketView:
    ticket: Ticket
    transcript: list[Entry]
    turns: list[TurnView]
    history: list[Listed]

    @property
    def customer(self) -> Customer:
        found = (view.turn.findings.customer for view in self.turns if view.turn.findings)
        return next(found, Customer(address=self.ticket.customer))

    @property
    def verified(self) -> bool:
        return all(entry.message.verified for entry in self.transcript if entry.author == "customer")

    @property
    def waiting(self) -> TurnView | None:
        return next((v for v in self.turns if v.proposal and v.proposal.status == "proposed"), None)

    @property
    def handed_off(self) -> TurnView | None:
        """The turn that gave the ticket to a person, rather than those that found it with one."""
        handoffs = [view for view in self.turns if view.turn.outcome == "handoff"]
        telling = [view for view in handoffs if view.turn.cause != "with_person"] or handoffs
        return telling[-1] if telling and self.ticket.handoff else None

    @property
    def draft(self) -> str:
        """The handoff's best reply, until something else has been said."""
        view = self.handed_off
        return view.reply if view and view is self.turns[-1] else ""

    @property
    def summary(self) -> str:
        """Where the ticket stands, from the store and not from a model."""
        said = Counter(entry.author for entry in self.transcript)
        done = [a.preview for view in self.turns for a in view.changes if a.status == "done"]
        who = self.customer.name or self.customer.address or "Someone"
        replies = said["agent"] + said["colleague"]
        answered = f"we replied {_times(replies)}" if replies else "has had no reply"
        changed = f"Done so far: {'; '.join(done)}." if done else "Nothing has been changed."
        return f"{who} wrote {_times(said['customer'])}, and {answered}. {changed}"

    def turn(self, turn: str) -> TurnView:
        return next(view for view in self.turns if view.turn.id == turn)


@dataclass(frozen=True)
class Review:
    """All that it takes to decide one proposal."""

    proposal: Proposal
    turn: TurnView
    ticket: TicketView
    stale: str | None  # what became of it, if it no longer waits
    objection: str | None  # why this reviewer cannot approve it now


def records(steps: Iterable[Step], mentions: str = "") -> list[Record]:
    """Each record once, those that `mentions` names first. A record's name is its first value."""
    found: dict[str, Record] = {}
    for step in steps:
        if step.status == "read" and step.evidence:
            try:
                value = json.loads(step.result)
            except ValueError:  # the tool returned text, or more than the gate keeps
                value = step.result
            for item in value if isinstance(value, list) else [value]:
                name = next(iter(item.values()), None) if isinstance(item, dict) else None
                named = isinstance(name, str) and len(name) > 2 and name in mentions
                found.setdefault(repr(item), Record(step.call.tool, item, named))
    return sorted(found.values(), key=lambda record: not record.named)


def _words(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{4,}|\d+", text.casefold())}


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
