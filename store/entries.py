"""Messages: raw as they arrive, then parsed, on a ticket, and covered by a turn."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import bindparam, insert, select, update

from core.message import Message
from core.ticket import Author, Entry, Origin
from store.database import Database, Row
from store.tables import entries, raw_mail, tickets

_ENTRY = select(*(entries.c[name] for name in Entry.model_fields)).order_by(entries.c.id)
_GET = _ENTRY.where(entries.c.id == bindparam("entry"))
_TRANSCRIPT = _ENTRY.where(entries.c.ticket == bindparam("ticket"))
_COVERED = _TRANSCRIPT.where(entries.c.turn == bindparam("turn"))
_UNCOVERED = _TRANSCRIPT.where(entries.c.turn.is_(None), entries.c.author != "note")
_KNOWN = select(entries.c.id).where(entries.c.fingerprint == bindparam("fingerprint"))
_ADD = insert(entries).returning(entries.c.id)
_SET = update(entries).where(entries.c.id == bindparam("entry"))
_RAW = select(raw_mail.c.content).where(raw_mail.c.entry == bindparam("entry"))
_TAKE_UNSORTED = (
    update(entries)
    .where(
        entries.c.id
        == select(entries.c.id)
        .where(entries.c.ticket.is_(None))
        .order_by(entries.c.id)
        .limit(1)
        .scalar_subquery()
    )
    .values(attempts=entries.c.attempts + 1)
    .returning(entries.c.id, entries.c.origin, entries.c.attempts)
)


class Entries:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._receive = db.insert(entries).on_conflict_do_nothing().returning(entries.c.id)

    def receive(
        self,
        raw: bytes,
        fingerprint: str,
        origin: Origin,
        *,
        source: str | None = None,
        ref: str | None = None,
    ) -> int:
        """Keep mail exactly as it came. A duplicate gives the first one's ID."""
        with self._db.write():
            values = {"fingerprint": fingerprint, "origin": origin, "source": source, "ref": ref}
            if new := self._db.column(self._receive, values):
                self._db.change(insert(raw_mail), {"entry": new[0], "content": raw})
            return int((new or self._db.column(_KNOWN, {"fingerprint": fingerprint}))[0])

    def take_unsorted(self) -> Row | None:
        """The oldest mail that is on no ticket yet, with this attempt at it already counted."""
        return self._db.row(_TAKE_UNSORTED)

    def attach(self, entry: int, ticket: str, message: Message, author: Author, *, disturbs: bool) -> None:
        self._db.change(_SET, {"entry": entry, **_parsed(ticket, message, author), "disturbs": disturbs})

    def set_ref(self, entry: int, ref: str) -> None:
        self._db.change(_SET, {"entry": entry, "ref": ref})

    def drop(self, entry: int) -> None:
        """Forget mail that is none of the desk's business, such as other people's sent mail."""
        self._db.change(raw_mail.delete().where(raw_mail.c.entry == entry))
        self._db.change(entries.delete().where(entries.c.id == entry))

    def add(
        self,
        ticket: str,
        message: Message,
        author: Author,
        *,
        disturbs: bool = False,
        turn: str | None = None,
        fingerprint: str | None = None,
    ) -> int:
        """Add what was written in the desk itself: a chat message, a reply or a note."""
        values = {"origin": "desk", "disturbs": disturbs, "turn": turn, "fingerprint": fingerprint}
        return int(self._db.column(_ADD, _parsed(ticket, message, author) | values)[0])

    def has(self, fingerprint: str) -> bool:
        return bool(self._db.rows(_KNOWN, {"fingerprint": fingerprint}))

    def get(self, entry: int) -> Entry:
        return Entry.model_validate(self._db.row(_GET, {"entry": entry}))

    def raw(self, entry: int) -> bytes:
        return bytes(self._db.column(_RAW, {"entry": entry})[0])

    def transcript(self, ticket: str) -> list[Entry]:
        return [Entry.model_validate(row) for row in self._db.rows(_TRANSCRIPT, {"ticket": ticket})]

    def covered(self, ticket: str, turn: str) -> list[Entry]:
        return [
            Entry.model_validate(row) for row in self._db.rows(_COVERED, {"ticket": ticket, "turn": turn})
        ]

    def uncovered(self, ticket: str) -> list[Entry]:
        return [Entry.model_validate(row) for row in self._db.rows(_UNCOVERED, {"ticket": ticket})]

    def overtaken(self, ticket: str) -> bool:
        """Whether a message has come that a proposal made before it cannot have taken into account."""
        return any(entry.disturbs for entry in self.uncovered(ticket))

    def cover(self, covered: Sequence[Entry], turn: str | None) -> None:
        for entry in covered:
            self._db.change(_SET, {"entry": entry.id, "turn": turn})

    def threads(self, message_ids: Sequence[str]) -> list[Row]:
        """The ticket, customer and author of each stored message with one of these IDs, newest first."""
        return self._db.rows(
            select(entries.c.ticket, tickets.c.customer, entries.c.author)
            .join(tickets, tickets.c.id == entries.c.ticket)
            .where(entries.c.message_id.in_(message_ids))
            .order_by(entries.c.id.desc())
        )

    def last_mailed(self, customers: Sequence[str], since: datetime) -> str | None:
        """The ticket of our latest mail to any of these customers."""
        ours = (
            entries.c.author == "agent",
            entries.c.message_id.is_not(None),
            entries.c.received_at >= since,
        )
        theirs = (tickets.c.id == entries.c.ticket, tickets.c.customer.in_(customers))
        latest = select(entries.c.ticket).where(*ours, *theirs).order_by(entries.c.id.desc()).limit(1)
        return next(iter(self._db.column(latest)), None)


def _parsed(ticket: str, message: Message, author: Author) -> Row:
    return {
        "ticket": ticket,
        "message": message,
        "message_id": message.message_id and message.message_id[:998],
        "text": message.text[:20_000],
        "author": author,
    }
