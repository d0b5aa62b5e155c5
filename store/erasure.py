"""Finding, deleting and redacting a customer's rows. Any table with a `ticket` column is covered."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import (
    JSON,
    ColumnElement,
    Table,
    Text,
    bindparam,
    cast,
    exists,
    func,
    or_,
    select,
    true,
    update,
)

from store.columns import Prose
from store.database import Database, Row
from store.tables import (
    actions,
    approved_answers,
    corrections,
    entries,
    marks,
    metadata,
    raw_mail,
    tickets,
    tombstones,
    turns,
)

Buried = Literal["mail", "trace", "restored"]
ERASED = "erased@erased.invalid"  # still an address, so that a header stays well formed
_BATCH = 20  # mails in memory at once
_BURIED = select(tombstones.c.key).where(tombstones.c.key == bindparam("key"))


def mention(address: str) -> re.Pattern[str]:
    """The address, but not as a part of a longer one."""
    return re.compile(rf"(?<![\w+-])(?<!\w\.){re.escape(address)}(?![\w-]|\.\w)", re.IGNORECASE)


class Erasure:
    def __init__(self, db: Database) -> None:
        self._db = db

    def tickets_of(self, address: str) -> list[str]:
        """Their tickets, and those that are nothing but a bounce of mail to them."""
        own = self._db.column(
            select(tickets.c.id).where(tickets.c.customer == address).order_by(tickets.c.id)
        )
        named, pattern = select(entries.c.ticket).where(_holds(entries, address)), mention(address)
        for ticket in dict.fromkeys(self._db.column(named.where(entries.c.ticket.is_not(None)))):
            said = self._db.column(select(entries.c.message).where(entries.c.ticket == ticket))
            if ticket not in own and all(
                each["kind"] == "bounce" and pattern.search(each["text"]) for each in said
            ):
                own.append(ticket)
        return own

    def expired(self, before: datetime, ticket: str | None = None) -> list[str]:
        """Tickets with nothing for us to do, on which nothing has happened since then."""
        recent_mail = exists().where(entries.c.ticket == tickets.c.id, entries.c.received_at >= before)
        late_turn = or_(turns.c.finished_at.is_(None), turns.c.finished_at >= before)
        done = select(tickets.c.id).where(
            tickets.c.state.in_(("closed", "filed", "waiting")),
            tickets.c.due_at.is_(None),
            tickets.c.changed_at < before,
            ~recent_mail,
            ~exists().where(turns.c.ticket == tickets.c.id, late_turn),
        )
        return self._db.column(done.where(tickets.c.id == ticket) if ticket else done)

    def unsettled(self, ticket: str) -> list[Row]:
        """Actions that were approved, and of which it is not yet known how they ended."""
        in_flight = actions.c.status.in_(("approved", "attempting", "unknown"))
        return self._db.rows(
            select(actions.c.id, actions.c.status).where(actions.c.ticket == ticket, in_flight)
        )

    def rows(self, ticket: str) -> dict[str, list[Row]]:
        return {table.name: self._db.rows(select(table).where(theirs)) for table, theirs in _of(ticket)}

    def delete(self, ticket: str) -> dict[str, int]:
        """Approved answers stay, as they were stripped of the customer's details. Returns the rows per table."""
        db = self._db
        self.bury("mail", db.column(select(entries.c.fingerprint).where(entries.c.ticket == ticket)))
        db.change(update(approved_answers).where(approved_answers.c.ticket == ticket).values(ticket=None))
        if names := db.column(select(turns.c.id).where(turns.c.ticket == ticket)):
            db.change(marks.delete().where(marks.c.value.in_(names)))  # reminders about its turns
        return {table.name: db.change(table.delete().where(theirs)) for table, theirs in _of(ticket)}

    def has_corrections(self, ticket: str) -> bool:
        return bool(self._db.row(select(corrections.c.id).where(corrections.c.ticket == ticket).limit(1)))

    def detach_lessons(self, ticket: str) -> None:
        """Let relabels and the evidence of rules outlive their ticket, with no word of it."""
        teaches = or_(corrections.c.kind == "relabel", corrections.c.rule.is_not(None))
        blank = {"ticket": None, "turn": None, "text": "", "note": "", "before": "", "after": ""}
        self._db.change(update(corrections).where(corrections.c.ticket == ticket, teaches).values(blank))

    def mentioning(self, address: str) -> list[str | None]:
        """The tickets whose rows or mail name the address. None stands for the rows of no ticket."""
        pattern, found = mention(address), dict[str | None, None]()
        for table in metadata.sorted_tables:
            for row in self._db.rows(select(table).where(_holds(table, address))) if _texts(table) else ():
                if _redacted(row, pattern) != row:
                    found[row["id"] if table is tickets else row.get("ticket")] = None
        found |= {
            row["ticket"]: None for row in self._mails() if pattern.search(row["content"].decode("latin-1"))
        }
        return list(found)

    def redact(self, ticket: str | None, address: str) -> None:
        """Overwrite the address where someone else's ticket, or a row of none, names it."""
        pattern = mention(address)
        for table, chosen in _of(ticket) if ticket else _ticketless():
            key = next(iter(table.primary_key))
            for row in self._db.rows(select(table).where(chosen)):
                if changed := {k: new for k, old in row.items() if (new := _redacted(old, pattern)) != old}:
                    self._db.change(update(table).where(key == row[key.name]).values(changed))

    def bury(self, kind: Buried, keys: Iterable[str | None]) -> None:
        if rows := [{"kind": kind, "key": key} for key in keys if key]:
            self._db.change(self._db.insert(tombstones).on_conflict_do_nothing(), rows)

    def keep_restored(self, sender: str) -> None:
        """That their filed mail was once restored must outlive the ticket that shows it."""
        self.bury("restored", [_digest(sender)])

    def forget_restored(self, sender: str) -> None:
        self.unbury([_digest(sender)])

    def was_restored(self, sender: str) -> bool:
        return self.is_buried(_digest(sender))

    def is_buried(self, key: str) -> bool:
        return bool(self._db.rows(_BURIED, {"key": key}))

    def buried(self, kind: Buried, limit: int) -> list[str]:
        return self._db.column(select(tombstones.c.key).where(tombstones.c.kind == kind).limit(limit))

    def unbury(self, keys: Sequence[str]) -> None:
        self._db.change(tombstones.delete().where(tombstones.c.key.in_(keys)))

    def _mails(self) -> Iterator[Row]:
        mails = select(raw_mail, entries.c.ticket).join(entries, entries.c.id == raw_mail.c.entry)
        last = 0
        while rows := self._db.rows(
            mails.where(raw_mail.c.entry > last).order_by(raw_mail.c.entry).limit(_BATCH)
        ):
            yield from rows
            last = rows[-1]["entry"]


def _of(ticket: str) -> list[tuple[Table, ColumnElement[bool]]]:
    """Each table with the test for a ticket's rows, in an order in which they can be deleted."""
    mail = raw_mail.c.entry.in_(select(entries.c.id).where(entries.c.ticket == ticket))
    owned = [(table, table.c.ticket == ticket) for table in metadata.sorted_tables if "ticket" in table.c]
    return [(raw_mail, mail), *owned, (tickets, tickets.c.id == ticket)]


def _digest(address: str) -> str:
    return hashlib.sha256(address.encode(errors="replace")).hexdigest()


def _ticketless() -> list[tuple[Table, ColumnElement[bool]]]:
    tables = [table for table in metadata.sorted_tables if table is not tickets and _texts(table)]
    return [(table, table.c.ticket.is_(None) if "ticket" in table.c else true()) for table in tables]


def _texts(table: Table) -> list[ColumnElement[str]]:
    return [cast(column, Text) for column in table.c if isinstance(column.type, Prose | JSON)]


def _holds(table: Table, address: str) -> ColumnElement[bool]:
    return or_(*(func.lower(text).contains(address, autoescape=True) for text in _texts(table)))


def _redacted(value: Any, pattern: re.Pattern[str]) -> Any:
    if isinstance(value, str):
        return pattern.sub(ERASED, value)
    if isinstance(value, bytes):
        return pattern.sub(ERASED, value.decode("latin-1")).encode("latin-1")
    if isinstance(value, dict):
        return {_redacted(key, pattern): _redacted(item, pattern) for key, item in value.items()}
    return [_redacted(item, pattern) for item in value] if isinstance(value, list) else value
