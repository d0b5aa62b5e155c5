"""Taking messages in. Mail is committed raw first and parsed afterwards, so nothing that arrives can be lost."""

import logging
import re
from datetime import timedelta
from typing import TYPE_CHECKING

from core.errors import DeskError
from core.message import Message, chat_message
from core.ticket import Author, Origin
from deskhand.health.checks import Poll
from deskhand.parts import Parts
from deskhand.running.own_tools import copy_to_sent
from store.columns import now
from tools.retry import CRASHES

if TYPE_CHECKING:
    from mail.mailbox import Folder

log = logging.getLogger(__name__)
BOUNCES_WITHIN = timedelta(days=6)  # servers give up on a mail after five


class Intake:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._store = parts, parts.store

    def fetch(self) -> None:
        """Store what is new in the mailbox, and note how that went for the health check."""
        marks = self._store.marks
        with self._store.db.lock("mailbox"):
            try:
                # A colleague's reply is known by the mail that it answers, so the inbox is up to date first.
                if self._fetch("inbox"):
                    self._fetch("inbox")
                self._fetch("sent")
            except DeskError as error:
                marks.set("poll", Poll(at=now(), fault=str(error)).model_dump_json())
                raise
            marks.set("poll", Poll(at=now()).model_dump_json())
        copy_to_sent(self._parts)

    def catch_up(self) -> None:
        """A last look before a reply goes out. A mailbox that is down does not stop it."""
        try:
            self.fetch()
        except DeskError as error:
            log.warning("newer mail may be waiting: %s", error)
        self.sort()

    def _fetch(self, folder: "Folder") -> bool:
        """Each mail is stored in one transaction with the cursor. True if there was any."""
        from mail.parse import fingerprint

        store, found = self._store, False
        for raw, ref, cursor in self._parts.mailbox.fetch(folder, store.marks.get(f"cursor {folder}")):
            # Mail sent to ourselves is in both folders, and the copy in Sent must not hide the other.
            known_as = "" if raw is None else fingerprint(raw) + (" sent" if folder == "sent" else "")
            with store.db.write():
                if raw is not None and not store.erasure.is_buried(known_as):
                    store.entries.receive(raw, known_as, folder, ref=ref)
                    found = True
                store.marks.set(f"cursor {folder}", cursor)
        return found

    def take_mail(self, raw: bytes, source: str | None = None) -> int:
        from mail.parse import fingerprint

        entry = self._store.entries.receive(raw, fingerprint(raw), "file", source=source)
        self.sort()
        return entry

    def take_chat(self, text: str, customer: str, ticket: str | None, *, verified: bool = True) -> int:
        """Unless `verified` is false, the caller vouches for who the customer is."""
        message = chat_message(text, customer, verified=verified)
        disturbs = self._disturbs(message, ticket)
        with self._store.db.write(ticket):
            ticket, entry = self._parts.journal.receive_chat(message, ticket, disturbs=disturbs)
            self._store.tickets.wake(ticket)
        return entry

    def sort(self) -> None:
        """Parse stored mail in the order that it came, and put each on its ticket."""
        from mail.parse import parse

        with self._store.db.lock("intake"):
            while waiting := self._store.entries.take_unsorted():
                if waiting["attempts"] > CRASHES:
                    message = Message(concern=f"Reading this mail stopped the worker {CRASHES} times.")
                else:
                    raw = self._store.entries.raw(waiting["id"])
                    message = parse(raw, trusted_receiver=self._parts.settings.trusted_receiver)
                self._place(waiting["id"], waiting["origin"], message)

    def _place(self, entry: int, origin: Origin, message: Message) -> None:
        store = self._store
        author: Author = "colleague" if origin == "sent" else "customer"
        message = message if author == "colleague" else self._as_received(message)
        ticket = self._thread(message, author)
        if author == "colleague" and (message.ours or message.kind != "human" or not ticket):
            with store.db.write():
                store.entries.drop(entry)
            return
        disturbs = author == "colleague" or self._disturbs(message, ticket)
        with store.db.write(ticket):
            ticket = ticket or store.tickets.open(message)
            store.entries.attach(entry, ticket, message, author, disturbs=disturbs)
            store.tickets.wake(ticket)

    def _as_received(self, message: Message) -> Message:
        """Anyone can write our header, and web forms write our address: only both together make mail ours."""
        if message.sender != self._parts.workspace.config.address.lower():
            return message.model_copy(update={"ours": False}) if message.ours else message
        if message.ours or message.kind in ("auto_reply", "bounce"):
            return message
        concern = "The mail comes from the desk's own address, perhaps through a web form."
        return message.model_copy(update={"concern": concern})

    def _thread(self, message: Message, author: Author) -> str | None:
        """Anyone can quote a Message-ID, so a message joins a ticket only if it is between us and that customer."""
        for earlier in self._store.entries.threads(message.references[-100:]) if message.references else ():
            if author == "colleague":
                joins = earlier["customer"] in message.recipients
            elif message.kind == "bounce":
                joins = earlier["author"] != "customer"
            else:
                joins = bool(message.sender) and earlier["customer"] == message.sender
            if joins:
                return str(earlier["ticket"])
        if message.kind == "bounce" and not message.references:  # some servers name only the address
            named = re.findall(r"[\w.+'-]{1,64}@[\w.-]{1,255}\w", message.text[:5_000].lower())
            return self._store.entries.last_mailed(named[:50], now() - BOUNCES_WITHIN)
        return None

    def _disturbs(self, message: Message, ticket: str | None) -> bool:
        """An automatic reply or a thank-you leaves a waiting proposal alone."""
        if message.kind in ("auto_reply", "bounce") or message.ours:
            return False
        if (
            not ticket
            or message.concern
            or message.enclosures
            or self._store.tickets.get(ticket).open_requests
        ):
            return True
        return not self._parts.triage.read(message.subject, message.text).filing_reason
