"""Cut a message into the pieces that triage judges one at a time."""

import re

from agent.sentences import split

LONGEST = 40  # words; a longer run with no punctuation is cut, so that its end is not drowned out
SIGNATURE_LINE = 6  # words; under a name, a line this short is a title, a place or a number

_GREETING = re.compile(
    r"(?i:hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening))"
    r"(?: (?:(?i:there|all|team|folks|guys|again|support|from \w+)|[A-Z][\w/]+|or|\d+)){0,3}\s*(?:[,!.:—–-]+\s*|$)"
)
_SIGN_OFF = re.compile(
    r"(?i:(?:many )?thanks(?: again| so much| in advance)?|thank you|thx|cheers|sincerely|warmly"
    r"|yours(?: \w+)?|best(?: wishes)?|(?:best |kind |warm )?regards)[,.!]*"
)
_NAME = re.compile(r"[-–—~]* ?(?:[A-Z][\w'’-]*\.? ?){1,3}(?:[,|] ?[A-Z][^.?!]*)?(?<![a-z]{2}\.)")
_OWN_VOICE = re.compile(
    r"\?|\b(?:[Ii]|[Mm]y)\b(?!\.)|^(?i:p\.?p?\.?s|also|and|oh|btw|actually)\b|^(?i:please) .{,50}$"
)
# Where one sentence turns to a second matter.
_TURN = re.compile(
    r"; |,? (?:and also|oh and|but also) |, (?:but|also|plus|btw|by the way)\b,? "
    r"|, (?:and )?(?=(?:can|could) (?:you|u) |how (?:long|much|many) )|, and (?=I(?:['’]d| would)? (?:like|want|need) )"
    r"|, so (?=please )|, (?=(?:I )?(?:just|only) (?:want|need|wonder))| but (?!the |not |it|th)"
    r"|,? and (?=(?:can|could|would|do|does|is|will) (?:you|I|it|there|the)\b|(?:how|what|when|where|please|if|tell)\b)"
)


def clauses(text: str) -> list[str]:
    """The message's clauses, less its greeting and signature."""
    return body_and_footer(text)[0]


def body_and_footer(text: str) -> tuple[list[str], list[str]]:
    """The clauses that the writer wrote for this message, and the small print under their name."""
    whole = split(text)
    sentences = whole.copy()
    if sentences and (greeting := _GREETING.match(sentences[0])):
        sentences[0] = sentences[0][greeting.end() :]
    sentences = list(filter(None, sentences)) or whole
    end = next((at for at in range(1, len(sentences)) if _signs(sentences, at, text)), len(sentences))
    # A postscript, or anything else in the writer's own voice, is part of the message wherever it stands.
    body = sentences[:end] + [line for line in sentences[end:] if _speaks(line)]
    footer = [line for line in sentences[end:] if not _speaks(line) and len(line.split()) > SIGNATURE_LINE]
    return [piece for line in body for piece in _pieces(line)], [
        piece for line in footer for piece in _pieces(line)
    ]


def _signs(sentences: list[str], at: int, text: str) -> bool:
    """Whether the signature starts here: at a name that follows a sign-off or an empty line."""
    line, before = sentences[at], sentences[at - 1]
    if _SIGN_OFF.fullmatch(line):
        return at + 1 < len(sentences) and (line.endswith(",") or bool(_NAME.fullmatch(sentences[at + 1])))
    if at + 1 == len(sentences) and _NAME.fullmatch(line) and " " not in line and f"\n{line}" in text:
        return True
    if len(line) > 60 or not _NAME.fullmatch(line) or before.endswith(":"):
        return False
    following = "".join(sentences[at + 1 : at + 2])
    return f"\n\n{line}\n" in f"{text}\n" and (len(following.split()) <= 8 or " | " in following)


def _speaks(line: str) -> bool:
    return bool(_OWN_VOICE.search(line)) and not line.startswith("Sent from")


def _pieces(sentence: str) -> list[str]:
    parts = _TURN.split(sentence)
    if any(len(part.split()) < 3 for part in parts):
        parts = [sentence]
    pieces = []
    for words in map(str.split, parts):
        size = -(-len(words) // -(-len(words) // LONGEST))
        pieces += [" ".join(words[at : at + size]) for at in range(0, len(words), size)]
    return [piece for piece in pieces if any(map(str.isalnum, piece))]
