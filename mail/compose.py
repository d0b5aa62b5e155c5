"""A reply as the bytes that will be sent."""

import email.policy
import re
import uuid
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime

from core.errors import Failed
from core.message import Message, is_reply
from mail.mime import printable
from mail.origin import OUR_HEADER

_KEPT_REFERENCES = 20


class _Policy(email.policy.EmailPolicy):
    def fold_binary(self, name: str, value: str) -> bytes:
        # The standard folding turns a long Message-ID into encoded words, which breaks the thread.
        if name in ("Message-ID", "In-Reply-To", "References", OUR_HEADER):
            return f"{name}: ".encode() + b"\r\n ".join(value.encode().split()) + b"\r\n"
        return super().fold_binary(name, value)


def compose_reply(*, original: Message, to: str, sender: str, sender_name: str, text: str) -> bytes:
    """A plain-text reply to `to` alone: never to a Reply-To or a Cc."""
    author = _address(sender, sender_name)
    subject = _one_line(original.subject) or "Your message"
    reply = EmailMessage(_Policy(linesep="\r\n", cte_type="7bit"))
    reply["From"] = author
    reply["To"] = _address(to)
    reply["Subject"] = subject if is_reply(subject) else f"Re: {subject}"
    reply["Date"] = format_datetime(datetime.now(UTC))
    reply["Message-ID"] = own_id = f"<{uuid.uuid4().hex}@{author.domain}>"
    ids = [*original.references, original.message_id or ""]
    if ids := [one for one in dict.fromkeys(ids) if re.fullmatch(r"<[!-;=?-~]+>", one) and "=?" not in one]:
        reply["In-Reply-To"] = ids[-1]
        reply["References"] = " ".join(ids[:1] + ids[1:][-_KEPT_REFERENCES:])
    reply["Auto-Submitted"] = "auto-replied"
    reply["X-Auto-Response-Suppress"] = "OOF, AutoReply"  # "All" would silence bounces too
    reply[OUR_HEADER] = own_id  # outlives a Message-ID that the provider replaces
    reply.set_content(text)
    return reply.as_bytes()


def _one_line(value: str) -> str:
    # The library would decode an encoded word, and write out any line break inside it.
    return printable(" ".join(value.split())).replace("=?", "= ?")


def _address(address: str, name: str = "") -> Address:
    local, _, domain = address.rpartition("@")
    try:
        if not local.isascii() or "=?" in address or not re.fullmatch(r"[^\s@]+@[^\s@]+", address):
            raise ValueError
        return Address(_one_line(name), addr_spec=f"{local}@{domain.encode('idna').decode()}")
    except (ValueError, IndexError, AttributeError, HeaderParseError):
        raise Failed(
            "A reply cannot be addressed to or from this address. Answer from a mail program."
        ) from None
