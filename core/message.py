"""A message as the desk sees it, and the customer who sent it."""

import re
from typing import Literal

from pydantic import BaseModel

from core.errors import SetupError
from core.masking import mask_cards

LONGEST_CHAT = 20_000  # characters
FORWARD_MARK = "---------- Forwarded message ----------"  # in a message's text, where its sender's words end
FORWARD = re.compile(r"^[-_ ]*(?:begin )?forwarded message[-_: ]*$", re.IGNORECASE | re.MULTILINE)
Channel = Literal["mail", "chat"]
Kind = Literal["human", "auto_reply", "bounce", "list"]


class Attachment(BaseModel, frozen=True):
    name: str
    media_type: str
    size: int
    decoration: bool = False  # a small picture laid out in the text, such as a logo


class Message(BaseModel, frozen=True):
    channel: Channel = "mail"
    kind: Kind = "human"
    sender: str = ""  # the From address, in lower case
    name: str = ""
    subject: str = ""
    text: str = ""  # the new text alone, without quoted mail
    message_id: str | None = None
    references: tuple[str, ...] = ()  # the Message-IDs that this one answers, oldest first
    recipients: tuple[str, ...] = ()  # To and Cc
    reply_to: str | None = None  # shown to the reviewer, never written to
    verified: bool = False  # whether the sender is known to own the address
    ours: bool = False  # sent by this desk
    attachments: tuple[Attachment, ...] = ()
    concern: str | None = None  # why only a person may deal with it, in a sentence
    answerable: bool = True  # False if a reply would reach nobody, or could start a mail loop

    @property
    def enclosures(self) -> list[str]:
        """The names of the attachments that the sender meant us to look at."""
        return [attachment.name for attachment in self.attachments if not attachment.decoration]


def chat_message(text: str, customer: str, *, verified: bool) -> Message:
    if "@" not in customer:
        raise SetupError(f"{customer!r} is not an email address.")
    if not text.strip() or len(text) > LONGEST_CHAT:
        raise SetupError(
            f"A chat message has 1 to {LONGEST_CHAT:,} characters; this one has {len(text.strip()):,}."
        )
    text = mask_cards(text.strip()).encode(errors="replace").decode()
    return Message(channel="chat", sender=customer.strip().lower(), text=text, verified=verified)


class Customer(BaseModel, frozen=True):
    address: str
    name: str = ""
    known: bool = False  # whether the business has a record of them
    vip: bool = False


def is_reply(subject: str) -> bool:
    """Whether the subject is an earlier message's, and so says nothing about this one."""
    return bool(re.match(r"\s*(re|aw|sv|antw|odp|回复)\s*[:：]", subject, re.IGNORECASE))
