"""The desk's own actions: replying and filing. They go through the ledger like any other, but no model has them."""

import logging
from typing import TYPE_CHECKING

from core.errors import DeskError
from core.message import Message
from tools.tool import Tool, ToolContext, tool

if TYPE_CHECKING:
    from deskhand.parts import Parts

log = logging.getLogger(__name__)
_OWED = "copy of "


def own_tools(parts: "Parts") -> list[Tool]:
    entries, config = parts.store.entries, parts.workspace.config

    def transcribe(ctx: ToolContext, turn: str, message: Message) -> None:
        if not entries.has(ctx.key):
            stored = parts.store.turns.get(turn)
            entries.add(stored.ticket, message, "agent", turn=turn, fingerprint=ctx.key)

    def text_of(turn: str) -> str:
        return parts.journal.proposal(turn).reply or ""

    @tool()
    def send_reply(ctx: ToolContext, to: str, turn: str) -> None:
        """Send a turn's reply by mail."""
        parts.sender.send(_outgoing(ctx.saved), sender=config.address, to=to)
        note_sent(ctx, turn)
        copy_to_sent(parts)

    def note_sent(ctx: ToolContext, turn: str) -> None:
        from mail.parse import parse

        sent = parse(_outgoing(ctx.saved), trusted_receiver=None)
        with parts.store.db.write():
            transcribe(ctx, turn, sent.model_copy(update={"text": text_of(turn), "concern": None}))
            if (
                parts.settings.smtp_url
            ):  # with none, the reply never left, and a real Sent must not say it did
                parts.store.marks.set(f"{_OWED}{turn}", turn)

    @send_reply.before
    def outgoing_bytes(ctx: ToolContext, to: str, turn: str) -> str:
        from mail.compose import compose_reply

        transcript = entries.transcript(parts.store.turns.get(turn).ticket)
        theirs = [entry.message for entry in transcript if entry.message.sender == to]
        original = next((message for message in reversed(theirs) if message.kind != "auto_reply"), Message())
        raw = compose_reply(
            original=original, to=to, sender=config.address, sender_name=config.voice.name, text=text_of(turn)
        )
        return raw.decode("latin-1")

    @send_reply.verify
    def was_sent(ctx: ToolContext, to: str, turn: str) -> bool | None:
        """Nothing can show that mail was not sent."""
        if not entries.has(ctx.key) and parts.mailbox.has_sent(_outgoing(ctx.saved)):
            note_sent(ctx, turn)
        return entries.has(ctx.key) or None

    @tool(idempotent=True)
    def show_reply(ctx: ToolContext, to: str, turn: str) -> None:
        """Show a turn's reply in its chat."""
        transcribe(ctx, turn, Message(channel="chat", sender=config.address, text=text_of(turn), ours=True))

    @show_reply.verify
    def was_shown(ctx: ToolContext, to: str, turn: str) -> bool:
        return entries.has(ctx.key)

    @tool(risk="reversible", idempotent=True)
    def file_message(ctx: ToolContext, entry: int) -> None:
        """Move a message to the archive."""
        stored = entries.get(entry)
        if stored.ref:
            parts.mailbox.file(stored.ref)
        elif stored.origin == "file":
            entries.set_ref(entry, parts.mailbox.keep(entries.raw(entry)))

    @file_message.verify
    def is_filed(ctx: ToolContext, entry: int) -> bool:
        stored = entries.get(entry)
        return parts.mailbox.is_filed(stored.ref) if stored.ref else stored.origin == "desk"

    @file_message.undo
    def restore(ctx: ToolContext, entry: int) -> None:
        if ref := entries.get(entry).ref:
            parts.mailbox.restore(ref)

    return [send_reply, show_reply, file_message]


def copy_to_sent(parts: "Parts") -> None:
    """Put each reply that has gone out in Sent. One that an outage keeps out stays owed, for the next poll."""
    marks = parts.store.marks
    if not marks.starting(_OWED) or parts.switches.held():
        return
    with parts.store.db.lock("sent"):
        for turn in marks.starting(_OWED):
            try:
                if proposal := parts.ledger.latest(turn):  # unless the ticket has been erased since
                    parts.mailbox.record_sent(_outgoing(proposal.actions[-1].saved))
            except DeskError as error:  # the customer has the reply, so this is no failure to send
                log.warning("the reply of %s is not in Sent yet: %s", turn, error)
                return
            marks.delete(f"{_OWED}{turn}")


def _outgoing(saved: object) -> bytes:
    return str(saved).encode("latin-1")
