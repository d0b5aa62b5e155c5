"""Raw mail to a `Message`."""

import hashlib
import re
from email.message import Message as Part

from core.errors import Refused
from core.masking import mask_cards
from core.message import FORWARD_MARK, Attachment, Message
from mail import body, mime, origin
from mail.quotes import new_text

MAX_TEXT = 50_000  # characters of new text; more than this is for a person to read
_MAX_REFERENCES = 250

_ID = re.compile(r"<[!-;=?-~]{1,500}>")
_ID_LINE = re.compile(rf"(?im)^[ \t>]{{0,8}}(?:Message-ID|{origin.OUR_HEADER}):\s{{0,9}}({_ID.pattern})")


def parse(raw: bytes, *, trusted_receiver: str | None) -> Message:
    """Never raises: what cannot be read comes back with its `concern` set."""
    message = Message()
    try:
        message = _from_headers(mime.split(raw)[0], trusted_receiver)
        return _with_body(message, mime.read(raw))
    except mime.Unreadable as limit:
        concern = str(limit)
    except Exception as error:  # one broken mail must not stop the queue
        concern = f"The mail could not be read ({type(error).__name__})."
    return message.model_copy(update={"concern": concern})


def fingerprint(raw: bytes) -> str:
    """The same for two deliveries of one mail, whatever servers added and however lines end."""
    head, content = mime.split(raw)
    digest = hashlib.sha256()
    for name in ("From", "To", "Subject", "Date", "Message-ID"):
        digest.update("".join(head.get(name, "").split()).encode("utf-8", "replace") + b"\n")
    digest.update(content.replace(b"\r", b"").strip())
    return digest.hexdigest()


def attachment(raw: bytes, index: int) -> bytes:
    """The content of `parse(raw).attachments[index]`."""
    try:
        parts = body.attached(mime.read(raw))
    except mime.Unreadable as limit:
        raise Refused(f"{limit} Open it in a mail program.") from None
    if not 0 <= index < len(parts):
        raise Refused(f"The mail has {len(parts)} attachments, and none at position {index}.")
    return mime.content(parts[index])


def message_id(head: Part) -> str | None:
    value = head.get("Message-ID", "")
    return found[0] if (found := _ID.search(value) or _ID.fullmatch(f"<{value}>")) else None


def _from_headers(head: Part, trusted_receiver: str | None) -> Message:
    name, sender = next(iter(mime.addresses(head, "From")), ("", ""))
    subject = mask_cards(mime.words(head.get("Subject", "")))
    kind = origin.kind_of(head, sender, subject)
    unanswerable = origin.why_not_answer(head, sender) if kind in ("human", "list") else None
    reply_to = next((address for _, address in mime.addresses(head, "Reply-To") if address != sender), None)
    return Message(
        kind=kind,
        sender=sender,
        name=mask_cards(name),
        subject=subject,
        message_id=message_id(head),
        references=_unique(_ID.findall(f"{head.get('References', '')} {head.get('In-Reply-To', '')}")),
        recipients=tuple(dict.fromkeys(address for _, address in mime.addresses(head, "To", "Cc"))),
        reply_to=reply_to,
        verified=origin.is_verified(head, sender, trusted_receiver),
        ours=origin.OUR_HEADER in head,
        concern=unanswerable if kind == "human" else None,  # a newsletter may still be filed
        answerable=not unanswerable,
    )


def _with_body(message: Message, mail: Part) -> Message:
    parts = body.attached(mail)
    attachments = tuple(
        Attachment(
            name=mask_cards(body.file_name(part)),
            media_type=mime.words(part.get_content_type()),
            size=mime.size(part),
            decoration=body.is_decoration(part),
        )
        for part in parts
    )
    message = message.model_copy(update={"attachments": attachments})
    try:
        whole = body.text_of(mail)
    except mime.Unreadable as limit:
        return message.model_copy(update={"concern": str(limit)})

    references, concern = message.references, message.concern
    if message.kind == "bounce":
        text = whole.strip()[:MAX_TEXT]
        references = _unique([*references, *_returned_ids(whole, parts)])
    else:
        text = "\n\n".join(filter(None, [new_text(whole, message.subject), _forwarded(parts)]))
    if not text and message.kind == "human" and (whole.strip() or message.enclosures):
        concern = concern or "The mail has no words of its own, only quoted text or attachments."
    text = text or whole.strip()
    if len(text) > MAX_TEXT:
        concern = f"The mail's new text is longer than {MAX_TEXT:,} characters; only its start is shown."
    # Masked before it is cut, so that the cut cannot leave most of a card number behind.
    text = mask_cards(text[: 2 * MAX_TEXT])[:MAX_TEXT]
    return message.model_copy(update={"text": text, "references": references, "concern": concern})


def _forwarded(parts: list[Part]) -> str:
    """The text of the first mail that was forwarded as an attachment."""
    for part in parts:
        if part.get_content_type() == "message/rfc822" and (inner := mime.children(part)):
            head = [f"{name}: {mime.words(inner[0].get(name, ''))}" for name in ("From", "Subject")]
            text = body.text_of(inner[0]).strip()
            return "\n".join([FORWARD_MARK, *head, "", text])
    return ""


def _returned_ids(text: str, parts: list[Part]) -> list[str]:
    """The Message-ID of the mail that a bounce returns, be it quoted or attached."""
    heads = [mime.content(part)[:100_000].decode("latin-1") for part in parts[:5]]
    return _ID_LINE.findall("\n".join([text, *heads]))


def _unique(ids: list[str]) -> tuple[str, ...]:
    """In order, each once. A very long thread keeps its first mail and its latest."""
    ids = list(dict.fromkeys(ids))
    return tuple(ids[:1] + ids[1:][-_MAX_REFERENCES:])
