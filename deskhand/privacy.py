"""`desk.privacy`: a customer's data out, a customer's data gone, and the end of retention."""

import os
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel
from pydantic_core import to_json

from core.errors import Refused, SetupError
from core.proposal import FILE_MESSAGE
from core.settings import is_local
from store.columns import now
from store.erasure import ERASED, mention

if TYPE_CHECKING:
    from deskhand.desk import Desk

TRACES_AT_ONCE = 500
_COUNTED = {
    "tickets": "tickets", "entries": "messages", "raw_mail": "raw mails", "turns": "audit records",
    "proposals": "proposals", "actions": "actions", "corrections": "corrections",
}  # fmt: skip


class Erasure(BaseModel, frozen=True):
    erased: dict[str, int]
    not_reached: list[str]  # sentences: where the customer's data may still be


class Privacy:
    def __init__(self, desk: "Desk") -> None:
        self._desk, self._parts, self._store = desk, desk.parts, desk.parts.store
        self._rows = self._store.erasure

    def export(self, address: str) -> str:
        """Every row of the customer's tickets, as one JSON document. Raw mail is in Base64."""
        address = self._checked(address)
        self._desk.intake.sort()
        own = self._rows.tickets_of(address)
        document = {
            "customer": address,
            "exported_at": now(),
            "tickets": [_readable(self._rows.rows(ticket)) for ticket in own],
            "rules": [rule for rule in self._store.lessons.rules() if rule.sender == address],
            # These are other people's conversations, so a person must choose what of them to pass on.
            "also_named_in": [each for each in self._rows.mentioning(address) if each and each not in own],
        }
        return to_json(document, indent=2, ensure_ascii=True).decode()

    def erase(self, address: str) -> Erasure:
        """Safe to run again, which also finishes an erasure that was interrupted."""
        address, store = self._checked(address), self._store
        erased, left = Counter[str](), list[str]()
        with store.db.lock("mailbox"):
            self._desk.intake.sort()
            with store.db.lock("intake"):  # no mail reaches a ticket meanwhile
                own = self._rows.tickets_of(address)
                for ticket in own:
                    with store.db.lock(ticket):
                        self._require_settled(ticket)
                erased["Maildir files"] = self._clear_maildir(address)
                for ticket in own:
                    with store.db.lock(ticket):  # waits for a turn that is running
                        erased.update(self._delete(ticket))
                erased["rules"] = self._delete_rules(address)
                self._rows.forget_restored(address)
                for other in self._rows.mentioning(address):
                    if self._redact(other, address):
                        erased["mentions elsewhere"] += 1
                    else:
                        left.append(f"{other}, another customer's, names the address and has work open. "
                                    "Erase again once that is decided.")  # fmt: skip
        if erased["mentions elsewhere"]:
            left.append("Other people's mail may still hold the address in an attachment or an encoded part.")
        if not self._erase_traces():
            left.append(
                "Langfuse did not answer. The worker asks again daily to delete the customer's traces."
            )
        if not store.db.scrub():
            left.append(
                "Another process was reading the database, so its log may hold old rows. Erase again."
            )
        return Erasure(erased=+erased, not_reached=[*left, *self._elsewhere()])

    def purge(self) -> int:
        """Delete the finished and abandoned tickets that are past `limits.retention_days`, and count them."""
        before = now() - timedelta(days=min(self._parts.workspace.config.limits.retention_days, 36_500))
        purged = 0
        for ticket in self._rows.expired(before):
            with self._store.db.lock(ticket):
                purged += self._delete(ticket, expired_by=before).get("tickets", 0)
        self._erase_traces()
        return purged

    def purge_daily(self) -> None:
        """For workers: the first to call on a day does the work."""
        if self._store.marks.get("purged") != (today := now().date().isoformat()):
            self._store.marks.set("purged", today)
            self.purge()

    def _delete(self, ticket: str, *, expired_by: datetime | None = None) -> dict[str, int]:
        store = self._store
        turns = store.turns.of_ticket(ticket)
        for turn in turns:  # first, as only the rows say where they are; a turn can do without its checkpoint
            self._desk.runner.forget(turn)
        with store.db.write(ticket):
            if expired_by and not self._rows.expired(expired_by, ticket):  # a message has come since
                return {}
            self._require_settled(ticket)
            if self._parts.tracer.client:
                self._rows.bury("trace", (turn.thread for turn in turns))
            taught = self._rows.has_corrections(ticket)
            if expired_by:
                self._rows.detach_lessons(ticket)
                if self._parts.ledger.count(
                    sender := store.tickets.get(ticket).customer, FILE_MESSAGE, status="undone"
                ):
                    self._rows.keep_restored(sender)
            deleted = self._rows.delete(ticket)
            if taught:
                store.lessons.prune_evidence()
        return {_COUNTED.get(table, table): count for table, count in deleted.items()}

    def _require_settled(self, ticket: str) -> None:
        """The ledger is the only record of work that may be half done."""
        for action in self._rows.unsettled(ticket):
            step = "Say whether it happened" if action["status"] == "unknown" else "Let a worker finish it"
            raise Refused(f"{action['id']} of {ticket} is {action['status']}. {step}, then erase again.")

    def _delete_rules(self, address: str) -> int:
        theirs = [rule for rule in self._store.lessons.rules() if rule.sender == address]
        for rule in theirs:
            self._store.lessons.delete(rule.id)
        return len(theirs)

    def _redact(self, ticket: str | None, address: str) -> bool:
        """False for open work: what a reviewer approves must be what they were shown."""
        store = self._store
        with store.db.lock(ticket or "memory"):
            if ticket and store.turns.unfinished(ticket):
                return False
            for turn in store.turns.of_ticket(ticket) if ticket else ():
                self._desk.runner.forget(turn)
            with store.db.write(ticket), store.lessons.changing():
                self._rows.redact(ticket, address)
        return True

    def _clear_maildir(self, address: str) -> int:
        """Delete mail from or to the customer, fetched or not, and overwrite the address in the rest."""
        from mail.parse import parse

        pattern, deleted = mention(address), 0
        for path in _mail_files(self._parts.home / "mail"):
            stamp, raw = path.stat(), path.read_bytes()
            if not pattern.search(text := raw.decode("latin-1")):
                continue
            mail = parse(raw, trusted_receiver=None)
            sent_to_them = path.parents[1].name == ".Sent" and address in mail.recipients
            if mail.sender == address or mail.kind == "bounce" or sent_to_them:
                path.unlink()
                deleted += 1
            else:
                draft = path.with_name(f".{path.name}")
                draft.write_bytes(pattern.sub(ERASED, text).encode("latin-1"))
                os.utime(draft, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))  # or it would count as new mail
                draft.replace(path)
        return deleted

    def _erase_traces(self) -> bool:
        """What Langfuse could not be asked to delete stays listed for the next time."""
        while keys := self._rows.buried("trace", TRACES_AT_ONCE):
            if not (self._parts.tracer.client and self._parts.tracer.erase(keys)):
                return False
            self._rows.unbury(keys)
        return True

    def _elsewhere(self) -> Iterator[str]:
        settings = self._parts.settings
        if settings.imap_url or settings.smtp_url:
            yield "The mail server keeps its own copies: delete them there. Erased mail is not fetched again."
        if self._parts.workspace.hook("connect"):
            yield "The business's own systems, which the workspace's tools reach, are untouched."
        if any(name and not is_local(name) for name in (settings.model, settings.strong_model)):
            yield "The model's provider keeps requests by its own terms."
        if settings.database_url:
            yield "PostgreSQL keeps deleted rows on disk until it vacuums, and other machines keep their own Maildirs."
        if not self._parts.tracer.client:
            yield "Tracing is off, so any traces that were sent to Langfuse earlier are still there."
        yield "Backups, exports, and files given to `deskhand run` are untouched."

    def _checked(self, address: str) -> str:
        address = address.strip().lower()
        if not re.fullmatch(r"[^@\s<>,;]{1,64}@[^@\s<>,;]{1,255}", address):
            raise SetupError(
                f"{address[:80]!r} is not an email address. Give the address alone, with no name."
            )
        if address == self._parts.workspace.config.address.lower():
            raise Refused(f"{address} is the desk's own address, which every mail holds. Name a customer.")
        return address


def _mail_files(maildir: Path) -> list[Path]:
    return [
        path for path in maildir.rglob("*") if path.parent.name in ("new", "cur", "tmp") and path.is_file()
    ]


def _readable(rows: dict[str, list[dict[str, Any]]]) -> dict[str, Any]:
    for row in (row for table in rows.values() for row in table):
        row.pop("vector", None)
    for mail in rows["raw_mail"]:
        mail["content"] = b64encode(mail["content"]).decode()
    return rows.pop("tickets")[0] | rows
