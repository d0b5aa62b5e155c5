"""Reading tickets: the queues, search, and all that is known about one."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from core.errors import Refused
from core.findings import Findings
from core.handoff import NeedsPerson
from core.message import Customer
from core.proposal import FILE_MESSAGE, Action, Call
from deskhand.parts import Parts
from deskhand.reading.views import Record, Review, TicketView, TurnView, records
from deskhand.review.decisions import already
from store.listing import Listed as Listed
from store.listing import Listing
from store.listing import Pulse as Pulse
from store.listing import Search as Search

PAGE = 25
HISTORY = 5  # of the customer's other tickets


class Tickets:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._store, self._listing = parts, parts.store, Listing(parts.store.db)

    def pulse(self) -> Pulse:
        return self._listing.pulse()

    def review_queue(self, page: int = 0) -> list[Listed]:
        """The review queue: urgent tickets, then chats, then whatever has waited longest."""
        return self._listing.waiting(PAGE, page * PAGE)

    def handoffs(self, page: int = 0, *, owner: str | None = None) -> list[Listed]:
        return self._listing.handoffs(PAGE, page * PAGE, owner=owner)

    def unknown(self) -> list[Action]:
        """The actions that wait for an answer to "did this happen?"."""
        return self._parts.ledger.in_status("unknown")

    def search(self, wanted: Search, before: str | None = None) -> list[Listed]:
        return self._listing.search(wanted, PAGE, before)

    def every(self, wanted: Search) -> Iterator[Listed]:
        before = None
        while page := self._listing.search(wanted, 500, before):
            yield from page
            before = page[-1].id

    def topics(self) -> list[str]:
        return self._listing.topics()

    def review(self, proposal_id: str, reviewer: str) -> Review:
        proposal = self._parts.ledger.get(proposal_id)
        view = self.view(proposal.ticket)
        turn = replace(view.turn(proposal.turn), proposal=proposal)
        stale = None if proposal.status == "proposed" else str(already(proposal))
        objection = self._parts.switches.held() or self._parts.reviewers.objection(reviewer, proposal)
        return Review(proposal, turn, view, stale, objection)

    def view(self, ticket: str) -> TicketView:
        parts, store = self._parts, self._store
        with store.db.session():
            held = store.tickets.get(ticket)
            turns = [
                TurnView(turn, parts.ledger.latest(turn.id), parts.tracer.url(turn.thread))
                for turn in store.turns.of_ticket(held.id)
            ]
            theirs = self._listing.of_customer(held.customer, HISTORY + 1) if held.customer else []
            history = [other for other in theirs if other.id != held.id][:HISTORY]
            return TicketView(held, store.entries.transcript(held.id), turns, history)

    def filings(self, ticket: str) -> list[Action]:
        """What to undo to restore a ticket's filed mail."""
        proposals = (view.proposal for view in self.view(ticket).turns if view.proposal)
        actions = (action for proposal in proposals for action in proposal.actions)
        return [action for action in actions if action.tool == FILE_MESSAGE and action.status == "done"]

    def look_up(self, ticket: str) -> list[Record]:
        """The customer's records as they are now, from each read tool that needs no arguments."""
        parts, held = self._parts, self._store.tickets.get(ticket)
        try:
            customer = parts.journal.identify(Customer(address=held.customer))
            findings = Findings(ticket=held.id, turn="", customer=customer)
            for tool in parts.toolkit.lookups:
                parts.gate.submit(Call(tool=tool.name), findings)
        except NeedsPerson as error:
            raise Refused(str(error)) from None
        return records(findings.steps)

    @cached_property
    def edges(self) -> list[tuple[str, str]]:
        """The graph, to draw a turn's path on."""
        from graph.build import build_graph

        return [(edge.source, edge.target) for edge in build_graph().get_graph().edges]
