"""What a person does with a ticket: claim it, add a note, reply by hand, and give it back."""

from core.errors import Refused
from core.findings import Findings
from core.handoff import Handoff
from core.masking import mask_cards
from core.message import Customer, Message
from deskhand.parts import Parts
from deskhand.review.decisions import LONGEST_REPLY, check_reply


class Handoffs:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._store, self._ledger = parts, parts.store, parts.ledger

    def claim(self, ticket: str, reviewer: str) -> None:
        """Take the ticket. The agent stays silent on it until it is released."""
        reviewer, tickets = self._parts.reviewers.admit(reviewer), self._store.tickets
        with self._store.db.write(ticket):
            if (owner := tickets.get(ticket).owner) not in (None, reviewer):
                raise Refused(f"{owner} has already claimed {ticket}.")
            tickets.hand_off(ticket, Handoff(cause="with_person", reason=f"{reviewer} took the ticket."))
            tickets.set(ticket, owner=reviewer)
            tickets.restate(ticket)

    def note(self, ticket: str, text: str, reviewer: str) -> None:
        """For colleagues only: no customer or model sees it."""
        if not text.strip() or len(text) > LONGEST_REPLY:
            raise Refused(f"A note has 1 to {LONGEST_REPLY:,} characters.")
        note = Message(name=self._parts.reviewers.admit(reviewer), text=mask_cards(text))
        self._store.entries.add(self._store.tickets.get(ticket).id, note, "note")

    def reply(self, ticket: str, text: str, reviewer: str, *, seen: int | None = None) -> str:
        """Store a person's reply as an approved proposal of a new turn. `seen` is the last message that they read."""
        from tools.journal import replying

        check_reply(text)
        self._parts.switches.require_live()
        reviewer, store = self._parts.reviewers.admit(reviewer), self._store
        with store.db.write(ticket):
            held, transcript = store.tickets.get(ticket), store.entries.transcript(ticket)
            newer = [
                entry
                for entry in transcript
                if seen is not None and entry.id > seen and entry.author != "note"
            ]
            if newer or store.entries.overtaken(ticket):
                raise Refused("A newer message is on the ticket. Read it, then send again.")
            if store.turns.unfinished(ticket):
                raise Refused(f"{ticket} has a proposal open. Edit or reject that first.")
            self.claim(ticket, reviewer)
            turn = store.turns.open(ticket, [], graph_version="")
            findings = Findings(
                ticket=held.id, turn=turn.id, customer=Customer(address=held.customer), channel=held.channel
            )
            proposal = self._ledger.propose(
                ticket, turn.id, text, [(replying(findings), "A person wrote it.")]
            )
            self._ledger.decide(proposal, "approved", reviewer)
            store.turns.save(findings, outcome="answer", reason=f"{reviewer} replied by hand.")
            store.tickets.wake(ticket)
        return turn.id

    def release(self, ticket: str, *, retry: bool = False, reviewer: str | None = None) -> None:
        """Give the ticket back to the agent, for the next message or, with `retry`, for the last one again."""
        store = self._store
        with store.db.write(ticket):
            if unknown := [
                a for a in self._ledger.in_status("unknown") if a.ticket == store.tickets.get(ticket).id
            ]:
                raise Refused(f"First say whether “{unknown[0].preview}” happened.")
            if not store.tickets.get(ticket).handoff:
                raise Refused(f"The agent already has {ticket}, so nothing was changed.")
            if reviewer is not None:
                self.note(ticket, "Released to the agent.", reviewer)
            store.tickets.set(ticket, handoff=None, owner=None, urgent=False)
            last = next((turn for turn in reversed(store.turns.of_ticket(ticket)) if turn.entry), None)
            if retry and last and last.outcome == "handoff":
                store.entries.cover(store.entries.covered(ticket, last.id), None)
            store.tickets.wake(ticket)
