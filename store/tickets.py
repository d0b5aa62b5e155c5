"""Tickets: opening them, finding what is due, and keeping each one's state true."""

from datetime import datetime
from typing import Any

from sqlalchemy import bindparam, func, insert, select, update

from core.errors import SetupError
from core.handoff import Handoff
from core.message import Message
from core.ticket import Ticket, TicketState
from store.columns import now
from store.database import Database
from store.tables import tickets, turns

_OPEN = insert(tickets).returning(tickets.c.id)
_GET = select(tickets).where(tickets.c.id == bindparam("ticket"))
_SET = update(tickets).where(tickets.c.id == bindparam("ticket"))
_TURNS = (
    select(turns.c.status, turns.c.outcome, turns.c.topic)
    .where(turns.c.ticket == bindparam("ticket"))
    .order_by(turns.c.id)
)


class Tickets:
    def __init__(self, db: Database) -> None:
        self._db = db

    def open(self, first: Message) -> str:
        values = {"channel": first.channel, "customer": first.sender[:320], "subject": first.subject[:300]}
        ticket: str = self._db.column(_OPEN, values)[0]
        return ticket

    def get(self, ticket: str) -> Ticket:
        if row := self._db.row(_GET, {"ticket": ticket}):
            return Ticket.model_validate(row)
        raise SetupError(f"There is no ticket {ticket}.")

    def set(self, ticket: str, **values: Any) -> None:
        self._db.change(_SET, {"ticket": ticket, **values})

    def wake(self, ticket: str) -> None:
        """The one way to ask for work."""
        self.set(ticket, due_at=now())
        if self._db.queue:
            self._db.queue.add(ticket)

    def due(self, *, by: datetime | None, limit: int | None = None) -> list[str]:
        """Tickets with work to do, longest due first. With `by=None`, postponed work too."""
        waiting = tickets.c.due_at <= by if by else tickets.c.due_at.is_not(None)
        return self._db.column(select(tickets.c.id).where(waiting).order_by(tickets.c.due_at).limit(limit))

    def backlog(self) -> tuple[int, datetime | None]:
        """How many tickets are due, and since when the first has been."""
        due = select(func.count(), func.min(tickets.c.due_at)).where(tickets.c.due_at <= now())
        count, oldest = self._db.rows(due)[0].values()
        return count, oldest

    def working_since(self, moment: datetime) -> list[str]:
        """Some tickets whose work began before then and has not come to rest."""
        began = (turns.c.status == "running", turns.c.created_at < moment)
        # A turn that waited for review is not late for that: its ticket's state changed when it woke.
        woke = (tickets.c.id == turns.c.ticket, tickets.c.state == "working", tickets.c.changed_at < moment)
        return self._db.column(select(turns.c.ticket).where(*began, *woke).distinct().limit(20))

    def hand_off(self, ticket: str, handoff: Handoff) -> None:
        """Give the ticket to a person. If one has it already, the first reason stands unless this adds news."""
        held = self.get(ticket).handoff
        if not held or handoff.cause != "with_person":
            urgent = handoff.urgent or bool(held and held.urgent)
            self.set(ticket, handoff=handoff, urgent=urgent, open_requests=())

    def restate(self, ticket: str) -> None:
        """Bring the state that people see up to date, and leave what is due as it is."""
        self.rest(ticket, until=self.get(ticket).due_at)

    def rest(self, ticket: str, *, until: datetime | None = None) -> None:
        """Nothing more is due for now: work out the state that people see."""
        before, history = self.get(ticket), self._db.rows(_TURNS, {"ticket": ticket})
        statuses = {turn["status"] for turn in history}
        state: TicketState
        if "running" in statuses:
            state = "working"
        elif "waiting" in statuses:
            state = "review"
        elif before.handoff:
            state = "handoff"
        elif before.open_requests:
            state = "waiting"
        else:
            state = "filed" if all(turn["outcome"] == "file" for turn in history) else "closed"
        topic = next((turn["topic"] for turn in history if turn["topic"]), None)
        changed_at = before.changed_at if state == before.state else now()
        self.set(ticket, state=state, topic=topic, due_at=until, changed_at=changed_at)
