"""Tell a message's new text from the history quoted in it.

Losing a customer's words is worse than keeping a quote, so text goes only on strong evidence. The evidence
is shape first (a date, an address, a colon, a `>`), which holds in any language. Time is linear in the text.
"""

import re

from core.message import FORWARD, FORWARD_MARK, is_reply

_WROTE = re.compile(
    r"wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|geschreven|skrev|kirjoitti|írta"
    r"|napisał|pisze|napsal|napísal|a scris|yazdı|написал|написав|пише|έγραψε|menulis|đã viết|כתב|كتب"
    r"|เขียนว่า|写道|寫道|작성|書きました|のメッセージ|のメール",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"\w@[\w-]+\.\w")
_TIME = re.compile(r"\d[:.h]\d\d(?!\d)")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d[/.]\d\d?[/.]\d\d")
_OPENER = re.compile(r"[-\s]*(?:(?:on|at|am|le|el|em|il|op|den|dne|dnia|w dniu|på)\s|在|\d)", re.IGNORECASE)
_ORIGINAL = re.compile(
    r"[-_=]{2,} ?(?:original (?:message|e?mail)|reply message|ursprüngliche nachricht|original-?nachricht"
    r"|message d.origine|mensaje original|mensagem original|messaggio originale|oorspronkelijk bericht"
    r"|origineel bericht|oprindelig meddelelse|opprinnelig melding|ursprungligt meddelande"
    r"|alkuperäinen viesti|původní (?:zpráva|e-mail)|wiadomość oryginalna|исходное сообщение|原始邮件"
    r"|元のメッセージ|원본 메일) ?[-_=]{2,}",
    re.IGNORECASE,
)
_FORWARDED = re.compile(
    r"(?:[-_=]{2,} ?|begin |anfang der |début du |inicio del |início da |inizio )"
    r"(?:forwarded (?:message|by)|weitergeleitete|message (?:transféré|réexpédié)|mensaje reenviado"
    r"|mensagem (?:re)?encaminhada|messaggio inoltrato|doorgestuurd bericht|vidarebefordrat|videresendt"
    r"|пересылаемое сообщение|转发|転送)",
    re.IGNORECASE,
)
_FORWARD_SUBJECT = re.compile(r"(?:\[.{1,30}\] ?)?(?:fwd?|wg|tr|rv|enc|vb|转发|転送) ?[:：]", re.IGNORECASE)
_FIELD = re.compile(r"\*{0,2}([^\W\d][\w -]{0,20}?) ?\*{0,2}[:：]")
_FIELDS = {
    "from": "from|von|de|da|van|från|fra|od|lähettäjä|feladó|kimden|от|від|από"
    "|发件人|寄件者|差出人|보낸 사람",
    "sent": "sent|gesendet|envoyé|enviado|enviado el|enviada|enviada em|inviato|verzonden|skickat|sendt"
    "|wysłano|odesláno|lähetetty|отправлено|发送时间|送信日時|보낸 날짜",
    "date": "date|datum|fecha|data|dato|дата|日期",
    "subject": "subject|betreff|objet|asunto|assunto|oggetto|onderwerp|ämne|emne|temat|předmět|aihe|tárgy"
    "|konu|тема|θέμα|主题|主旨|件名|제목",
}
_FIELD_OF = {label: field for field, labels in _FIELDS.items() for label in labels.split("|")}
_POINTS_BELOW = re.compile(
    r"(?:answers?|repl(?:y|ies)|responses?|comments?)\W(?:\w+\W){0,3}(?:below|in-?line|in red|in bold)"
    r"|see (?:below|in-?line)|siehe unten|ci-dessous",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-_=*]{2,}")
_MATTERS = re.compile(r"\?(?!\w)|#|[A-Z]-?\d{4}|^(?i:p\.? ?s\b)|\b(?i:please|I)\b")
_DEVICE = re.compile(
    r"(?:sent (?:from|via|with|using)|get outlook for|envoyé (?:de|depuis)|enviado (?:desde|do)|inviato da"
    r"|von meinem|sendt fra|skickat från|verzonden (?:vanaf|met)) (?:\w+ ){0,2}"
    r"(?:iphone|ipad|ios|android|blackberry|galaxy|samsung|outlook|mobile|(?:smart)?phone|mail)\b[\w ]{0,25}"
    r"(?:<\S+>)?\.?",
    re.IGNORECASE,
)
_LONGEST_MARKER = 400  # no program writes a longer attribution or header line


def new_text(text: str, subject: str = "") -> str:
    """The writer's own words, with inline answers and anything they forwarded. Empty if all is quoted."""
    lines = text.split("\n")
    bare = [line.strip()[:_LONGEST_MARKER] for line in lines]
    forwarding = bool(_FORWARD_SUBJECT.match(subject))
    kept: list[str] = []
    mark, has_words, has_quoted, at = ">", False, False, 0
    while at < len(lines):
        if _FORWARDED.match(bare[at].lstrip("> ")) and not (has_quoted and bare[at].startswith(">")):
            return _tidy(kept + _forwarded(lines[at:]))
        span = _attribution(bare, at)
        marked = bare[at].startswith((">", mark)) and not bare[at].startswith(">From ")
        history = not marked and _opens_history(bare, at, span)
        if forwarding and (marked or history):
            return _tidy(kept + _forwarded(lines[at:]))
        if span and _next(bare, at + span).startswith((">", "|")):
            mark, has_quoted = _next(bare, at + span)[0], True
            at += span
            continue
        # A web form may start with From: and Subject: too, so with no words above it must be a reply.
        if history and (has_words or is_reply(subject)):
            # Answers written into unmarked history cannot be told from it, so all of it stays.
            return _tidy(kept + lines[at:] if _POINTS_BELOW.search(" ".join(kept)) else _unsigned(kept))
        if marked:
            has_quoted = True
        else:
            kept.append(lines[at])
            has_words = has_words or (not span and not history and any(map(str.isalnum, bare[at])))
        at += 1
    return _tidy(_unsigned(kept))


def _forwarded(lines: list[str]) -> list[str]:
    """Under a line that triage knows, however the mail program marked it."""
    lines = _unquoted(lines)
    return lines if FORWARD.match(lines[0]) else [FORWARD_MARK, *lines]


def _next(bare: list[str], at: int) -> str:
    return next((line for line in bare[at : at + 4] if line), "")


def _evidence(line: str) -> int:
    return sum(bool(sign.search(line)) for sign in (_WROTE, _ADDRESS, _TIME, _YEAR))


def _attribution(bare: list[str], at: int) -> int:
    """How many lines an "On Monday, Dana wrote:" takes if one starts here, else 0."""
    first = bare[at]
    if not first or first.startswith(">"):
        return 0
    may_wrap = _OPENER.match(first) and _YEAR.search(first) and not first.endswith((".", "!", "?"))
    for span, last in enumerate(bare[at : at + (3 if may_wrap else 1)], start=1):
        if not last or (span > 1 and _YEAR.search(last)):  # the last line may be an attribution by itself
            break
        if not last.endswith((":", "：", "--", ">")):
            continue
        line, after = " ".join(bare[at : at + span]), _next(bare, at + span)
        says_wrote, is_signed = _WROTE.search(line), _ADDRESS.search(line) and _YEAR.search(line)
        if last.endswith((":", "：")):
            if is_signed or (says_wrote and (_evidence(line) > 1 or len(line.split()) <= 4)):
                return span
        elif is_signed and _OPENER.match(line) and (after.startswith((">", "|")) or not after.endswith(":")):
            return span
    return 0


def _opens_history(bare: list[str], at: int, span: int) -> bool:
    """Whether everything from here on is older mail that carries no `>` marks."""
    if span:
        line = " ".join(bare[at : at + span])
        return _evidence(line) >= 3 and bool(_WROTE.search(line) or line.endswith((">:", ">：")))
    if _ORIGINAL.fullmatch(bare[at]):
        return True
    if not _field(bare[at]):
        return False
    block = [line for line in bare[at : at + 12] if line][:7]
    fields = {_field(line): line for line in reversed(block)}
    when = fields.get("sent") or fields.get("date")
    if not when or "from" not in map(_field, block[:3]):
        return False
    # People write "From:" and "Date:" too, about a parcel or a journey.
    timed = "sent" in fields and _TIME.search(when) and _YEAR.search(when)
    return bool(timed or "subject" in fields or _ADDRESS.search(fields["from"]))


def _field(line: str) -> str | None:
    return _FIELD_OF.get(found[1].lower()) if (found := _FIELD.match(line)) else None


def _unquoted(lines: list[str]) -> list[str]:
    return [line.lstrip("> ") if line.startswith(">") else line for line in lines]


def _is_signature(mark: str, block: list[str]) -> bool:
    """Whether the last lines are a signature or a footer. One that asks or refers to anything is not."""
    if any(len(line.split()) > 8 or _MATTERS.search(line) for line in block):
        return False
    # Only programs write the dashes with a space (RFC 3676). People type rules too, so those need more.
    has_contact = any(_ADDRESS.search(line) or "www." in line or "://" in line for line in block)
    return mark == "-- " or (has_contact and (mark == "--" or mark.startswith("_" * 20)))


def _unsigned(lines: list[str]) -> list[str]:
    """Without what a mail program adds at the end: a signature, a rule, "Sent from my phone"."""
    written = [at for at, line in enumerate(lines) if line.strip()]
    for at in written[1:][-10:]:
        if _RULE.fullmatch(lines[at].strip()) and _is_signature(lines[at], lines[at + 1 :]):
            lines = lines[:at]
            break
    lines = _tidy(lines).split("\n")
    while len(lines) > 1 and (not lines[-1] or _RULE.fullmatch(lines[-1]) or _DEVICE.fullmatch(lines[-1])):
        lines.pop()
    return lines


def _tidy(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()
