"""Answer with no model: quote the passages that hold the answer, or say that none does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.triage.clauses import clauses
from core.confidence import Band, Signal
from core.evidence import Claim, Evidence
from core.message import is_reply
from retrieval import coverage, passages
from retrieval.keywords import without_stopwords, words
from retrieval.knowledge import Found, Knowledge
from retrieval.ranking import Match

MOST_CHARACTERS, MOST_ARTICLES, MOST_QUESTIONS = 1100, 2, 4
AMPLE = 1000  # characters, past which only a best passage is quoted
PER_REQUEST = 280  # of those, left for each other request's answer
LONGEST_MESSAGE = 20_000
BACKGROUND_WORDS = 40  # of the sentences around a question: "I own X" often holds what "Is it covered?" lacks
COVERED, SURE = 0.7, 0.85
RELATED = 0.55  # below this share of its words met, a passage is on another matter than the question

_ASKS = re.compile(
    r"(?i)\?|^((and|also|but|so),? )?"
    r"(how|what|when|where|which|who|why|can|could|do|does|did|is|are|was|will|would|should)\b"
)
_LEANS = re.compile(r"(?i)\b(it|its|that|this|they|them|those|these|one|so)\b|(?<!is )(?<!are )\bthere\b")


@dataclass(frozen=True)
class Quote:
    claims: list[Claim]  # when not covered, the nearest passages: a draft for a person, never an answer
    evidence: list[Evidence]
    signal: Signal
    covered: bool


@dataclass(frozen=True)
class Attempt:
    found: Found
    chosen: list[Match]
    coverage: coverage.Coverage

    @property
    def source(self) -> str | None:
        return self.found.hits[0].source if self.found.hits else None

    def leads_here(self, part: str) -> bool:
        return self.found.ranking.source_for(part) == self.source


def quote(question: str, context: str, knowledge: Knowledge, others: Sequence[str] = ()) -> Quote:
    """`question` is the sentences that ask; `context` is the subject, an empty line and the whole message.

    `others` are the texts of the message's other requests, which are no background to this one.
    """
    question, context = question[:LONGEST_MESSAGE], context[:LONGEST_MESSAGE]
    attempts = _attempts(question, context, " ".join(others), knowledge)
    evidence = {hit.id: hit for attempt in attempts for hit in attempt.found.hits}
    for match in (match for attempt in attempts for match in attempt.chosen):
        evidence.setdefault(match.encoded.chunk.id, match.encoded.chunk.evidence(round(match.score, 2)))
    claims, complete = _claims(attempts, AMPLE - PER_REQUEST * len(others))
    weakest = min(attempts, key=lambda attempt: attempt.coverage.chance)
    chance, missing = weakest.coverage.chance, weakest.coverage.missing
    title = weakest.found.hits[0].title if weakest.found.hits else None
    sources = {attempt.source for attempt in attempts}
    nearby = "\n".join(hit.text for hit in evidence.values() if hit.source in sources)
    if title is None:
        chance, note = 0.0, "The help centre has no articles."
    elif code := coverage.unquoted_code(f"{question}\n{context}", "\n".join(c.text for c in claims), nearby):
        chance, note = 0.0, f"No passage found lists {code}."
    elif chance < COVERED:
        lack = f"has nothing on {missing}" if missing else "is not clearly about this"
        note = f"The nearest article, “{title}”, {lack}."
    elif not complete or len(attempts) > MOST_QUESTIONS:
        chance, note = 0.0, "The answer takes more passages than one reply should quote."
    else:
        note = f"“{title}” answers this." if chance >= SURE else f"“{title}” probably answers this."
    band: Band = "sure" if chance >= SURE else "middling" if chance >= COVERED else "low"
    signal = Signal(name="retrieval", band=band, note=note, value=round(chance, 3))
    return Quote(claims, list(evidence.values()), signal, covered=band != "low")


def _attempts(question: str, context: str, others: str, knowledge: Knowledge) -> list[Attempt]:
    """An attempt for each separate thing asked."""
    pieces = clauses(question)
    asks = [piece for piece in pieces if _ASKS.search(piece)]
    parts, taken = _parts(asks) or [pieces or [""]], " ".join([*(asks or pieces), others])
    # The halves of one sentence are mostly on one matter, and the second is clearer with the first.
    if len(parts) > 1 and all(part[0][0].islower() for part in parts[1:]):
        joint = _answer(asks, _background(asks, context, taken), knowledge)
        if joint.coverage.chance >= COVERED and all(joint.leads_here(" ".join(part)) for part in parts):
            return [joint]
    return [
        _answer(part, _background(part, context, taken), knowledge) for part in parts[: MOST_QUESTIONS + 1]
    ]


def _parts(asks: list[str]) -> list[list[str]]:
    """The separate things asked, each as its clauses. "And what does it cost?" stays with the one before."""
    parts: list[list[str]] = []
    for ask in asks:
        if not parts or _stands_alone(ask):
            parts.append([])
        parts[-1].append(ask)
    return parts


def _stands_alone(clause: str) -> bool:
    return len(words(clause)) >= 2 and not _LEANS.search(clause)


def _background(part: list[str], context: str, taken: str) -> tuple[str, str]:
    """What the customer wrote just before the question, the subject included, and just after it."""
    subject, _, body = context.partition("\n\n")
    if not body or "\n" in subject or part[0] in subject:
        subject, body = "", context
    pieces = clauses(body)
    inside = [n for n, piece in enumerate(pieces) if any(piece in ask or ask in piece for ask in part)]
    first, last = (inside[0], inside[-1]) if inside else (len(pieces), len(pieces))
    room, kept = BACKGROUND_WORDS, []
    for n in (first - 1, *range(first, last + 2), first - 2):
        if n in inside or not 0 <= n < len(pieces) or pieces[n] in taken:
            continue
        signature = n > last and not pieces[n].endswith(".")
        if not signature and len(words(pieces[n])) > 1 and (size := len(pieces[n].split())) <= room:
            room -= size
            kept.append(n)
    # The subject of a reply is about an earlier message.
    before = [] if is_reply(subject) else [subject[:120]]
    before += [pieces[n] for n in sorted(kept) if n < last]
    return _gist(before), _gist([pieces[n] for n in kept if n > last])


def _gist(sentences: list[str]) -> str:
    """Without the stop words, which cost as much to embed as any other."""
    return " ".join(
        f"{' '.join(kept).rstrip('.?!')}." for sentence in sentences if (kept := without_stopwords(sentence))
    )


def _answer(part: list[str], around: tuple[str, str], knowledge: Knowledge) -> Attempt:
    question = " ".join(part)
    found = knowledge.search(f"{around[0]} {question} {around[1]}".strip())
    chosen = passages.choose(found.ranking, question, several=len(part) > 1)
    first = [match for match in chosen if match.encoded.chunk.source == found.hits[0].source]
    attempt = Attempt(found, chosen, coverage.judge(found.ranking, first, question))
    # The words around a question may be on another matter, whose article must not answer in its place.
    astray = _stands_alone(part[0]) and not attempt.leads_here(question)
    if astray and coverage.share_met(found.ranking, first, question) < RELATED:
        return replace(attempt, coverage=replace(attempt.coverage, chance=min(attempt.coverage.chance, 0.5)))
    return attempt


def _claims(attempts: list[Attempt], ample: int) -> tuple[list[Claim], bool]:
    """Each question's best passage, then others up to `ample` characters; and whether every best one fits."""
    quoted: dict[Match, str] = {}
    complete, used = True, 0
    for place in range(passages.MOST):
        for attempt in (each for each in attempts if place < len(each.chosen)):
            match = attempt.chosen[place]
            chunk = match.encoded.chunk
            text = passages.excerpt(match, attempt.found.ranking.text)
            if any(text in other for other in quoted.values()):
                continue
            size = len(chunk.heading) + len(text) + 1
            sources = {chunk.source, *(each.encoded.chunk.source for each in quoted)}
            if used + size <= (ample if place else MOST_CHARACTERS) and len(sources) <= MOST_ARTICLES:
                quoted[match] = text
                used += size
            elif place == 0:
                complete = False
    claims = []
    for match in (match for attempt in attempts for match in attempt.chosen if match in quoted):
        chunk = match.encoded.chunk
        # A heading sets passages apart, and an FAQ's "Yes" means nothing without its question.
        heading = chunk.heading if len(quoted) > 1 or chunk.heading.endswith("?") else ""
        claims.append(Claim(text=f"{heading}\n{quoted[match]}".strip(), cites=(chunk.id,)))
    return claims, complete
