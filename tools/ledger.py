"""The ledger: proposals, and one row for each write. Every move is a compare-and-set."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import JsonValue
from sqlalchemy import bindparam, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from core.errors import SetupError
from core.proposal import Action, ActionStatus, Planned, Proposal
from store.columns import now
from store.database import Database, Row
from store.tables import actions, proposals, tickets

MOVES: dict[ActionStatus, tuple[ActionStatus, ...]] = {
    "proposed": ("approved", "rejected", "void"),
    "approved": ("attempting", "done", "failed", "void"),  # straight to done: another row did this work
    "attempting": ("done", "failed", "unknown", "approved"),  # back to approved: surely nothing happened
    "unknown": ("done", "failed"),  # on a person's word
    "done": ("undone",),
}
HOLDS_KEY = ("attempting", "done", "unknown")

_PROPOSE = insert(proposals).returning(proposals)
_GET = select(proposals).where(proposals.c.id == bindparam("proposal"))
_LATEST = select(proposals).where(proposals.c.turn == bindparam("turn")).order_by(proposals.c.revision.desc())
_ACTIONS = select(actions).where(actions.c.proposal == bindparam("proposal")).order_by(actions.c.id)
_EVER = datetime(1970, 1, 1, tzinfo=UTC)
_HISTORY = (
    select(actions.c.status)
    .select_from(tickets)
    .join(proposals, proposals.c.ticket == tickets.c.id)
    .join(actions, actions.c.proposal == proposals.c.id)
    .where(tickets.c.customer == bindparam("customer"), actions.c.tool == bindparam("tool"))
    .where(proposals.c.revision == 0, proposals.c.created_at >= bindparam("since"))
)


class Ledger:
    def __init__(self, db: Database) -> None:
        self._db = db

    def propose(
        self,
        ticket: str,
        turn: str,
        reply: str | None,
        plan: Sequence[tuple[Planned, str | None]],
        revision: int = 0,
    ) -> str:
        """Store a turn's writes, each with why it needs approval, if it does. A turn has each revision once."""
        with self._db.write():
            values = {"ticket": ticket, "turn": turn, "reply": reply, "revision": revision}
            proposal: str = self._db.rows(_PROPOSE, values)[0]["id"]
            fields, owner = set(Planned.model_fields), {"proposal": proposal, "ticket": ticket}
            rows = [planned.model_dump(include=fields) | owner | {"gated": gated} for planned, gated in plan]
            self._db.change(insert(actions), rows)
            return proposal

    def get(self, proposal: str) -> Proposal:
        if row := self._db.row(_GET, {"proposal": proposal}):
            return self._with_actions(row)
        raise SetupError(f"There is no proposal {proposal}. `deskhand pending` lists those that wait.")

    def latest(self, turn: str) -> Proposal | None:
        row = self._db.row(_LATEST, {"turn": turn})
        return self._with_actions(row) if row else None

    def action(self, action: str) -> Action:
        if row := self._db.row(select(actions).where(actions.c.id == action)):
            return Action.model_validate(row)
        raise SetupError(f"There is no action {action}. `deskhand show TICKET` lists a ticket's actions.")

    def in_status(self, status: ActionStatus) -> list[Action]:
        rows = self._db.rows(select(actions).where(actions.c.status == status).order_by(actions.c.id))
        return [Action.model_validate(row) for row in rows]

    def count(
        self, customer: str, tool: str, *, status: ActionStatus | None = None, since: datetime = _EVER
    ) -> int:
        """How often a tool was proposed for a customer, edits aside."""
        values = {"customer": customer, "tool": tool, "since": since}
        return sum(status in (None, each) for each in self._db.column(_HISTORY, values))

    def decide(
        self,
        proposal: str,
        status: Literal["approved", "rejected", "void"],
        reviewer: str | None,
        note: str = "",
    ) -> bool:
        """Decide a proposal and all its rows together. Only the first decision counts."""
        with self._db.write():
            won = self._db.change(
                update(proposals)
                .where(proposals.c.id == proposal, proposals.c.status == "proposed")
                .values(status=status, reviewer=reviewer, note=note, decided_at=now())
            )
            if won:
                self._db.change(update(actions).where(actions.c.proposal == proposal).values(status=status))
            return bool(won)

    def void(self, proposal: str, why: str = "A newer message came.") -> None:
        """Withdraw a proposal that nobody has decided."""
        self.decide(proposal, "void", None, why)

    def move(self, action: Action, to: ActionStatus, **values: Any) -> Action | None:
        """Move a row on from the status that `action` shows. None if someone else moved it first."""
        if to not in MOVES.get(action.status, ()):
            raise ValueError(f"An action cannot go from {action.status} to {to}.")
        if to not in HOLDS_KEY:
            values["held_key"] = None
        row = self._db.row(
            update(actions)
            .where(actions.c.id == action.id, actions.c.status == action.status)
            .values(status=to, **values)
            .returning(actions)
        )
        return Action.model_validate(row) if row else None

    def begin(self, action: Action, saved: JsonValue) -> Action | None:
        """Write the attempt before the call. None if another row holds this work's key."""
        # Work that was done and then reversed is new work to the provider, so it needs a new idempotency key.
        earlier = select(func.count()).where(
            actions.c.key == action.key, actions.c.status.in_(("done", "undone"))
        )
        provider_key = hashlib.sha256(f"{action.key}#{self._db.column(earlier)[0]}".encode()).hexdigest()[:32]
        try:
            return self.move(
                action,
                "attempting",
                held_key=action.key,
                saved=saved,
                provider_key=action.provider_key or provider_key,
            )
        except IntegrityError:
            return None

    def holder(self, key: str) -> Action | None:
        """The one row that is doing, or has done, this work."""
        row = self._db.row(select(actions).where(actions.c.held_key == key))
        return Action.model_validate(row) if row else None

    def same_customer(self, one: Action, other: Action) -> bool:
        theirs = select(tickets.c.customer).where(tickets.c.id.in_([one.ticket, other.ticket])).distinct()
        return len(self._db.rows(theirs)) == 1

    def was_edited(self, action: Action, proposal: Proposal) -> bool:
        """Whether a reviewer chose its arguments, and did not only edit something else in the proposal."""
        if not proposal.revision:
            return False
        first = self._with_actions(self._db.rows(_LATEST, {"turn": proposal.turn})[-1])
        return all((each.tool, each.args) != (action.tool, action.args) for each in first.actions)

    def release(self, action: Action) -> None:
        """Free the key of done work that the world no longer shows."""
        self._db.change(update(actions).where(actions.c.id == action.id).values(held_key=None))

    def _with_actions(self, row: Row) -> Proposal:
        return Proposal.model_validate(row | {"actions": self._db.rows(_ACTIONS, {"proposal": row["id"]})})
