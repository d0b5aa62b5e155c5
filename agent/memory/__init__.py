"""Memory inside a turn: recall what reviewers said of similar messages, and let it count.

`findings.precedents` goes into prompts and signals go into traces, so both are made from a `Lesson` or a rule,
and never from a correction's text.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from agent import confidence
from agent.memory import precedents
from agent.memory.precedents import ALIKE, SAME, SIMILAR
from agent.memory.recollection import Edition, Recollection
from agent.memory.relabelling import relabelled
from agent.quoting import Quote
from agent.triage.examples import label_key
from core.confidence import Band, Signal
from core.evidence import Claim, Evidence
from core.findings import Findings
from core.handoff import Handoff, NeedsPerson
from core.memory import ApprovedAnswer, Lesson, Rule
from core.message import Message
from core.request import Answer, Reading, Request, Topics
from retrieval.embed import Embedder

MOST_RECALLED, MOST_OF_A_KIND = 12, 3
_SPECIFIC = re.compile(r"(?<=[a-z,] )[A-Z]\w+|\b\w*?\d\w*")  # names and figures


class Memory:
    def __init__(self, recollection: Recollection, embedder: Embedder, topics: Topics) -> None:
        self._recollection, self._embedder, self._topics = recollection, embedder, topics

    def recall(self, reading: Reading, messages: Sequence[Message], findings: Findings) -> Reading:
        """Triage's reading after relabels and rules. What was recalled is noted in `findings`."""
        known = self._recollection.current()
        if known.lessons:
            near = known.corrected.near(
                precedents.vector(messages, reading.requests, self._embedder), SIMILAR
            )
            lessons = _varied(known.lessons[name] for name in near)
            findings.memories |= {lesson.id: round(near[lesson.id], 3) for lesson in lessons}
            findings.precedents += dict.fromkeys(_note([lesson]) for lesson in lessons)
            if len(messages) == 1:
                reading = relabelled(reading, messages[0], lessons, near, self._topics)
        for rule in known.rules.values():
            if not (reading.handoff or rule.moves) and _applies(rule, reading, messages, findings):
                findings.memories[rule.id] = 1
                if rule.effect == "handoff":
                    reading = reading.model_copy(update={"handoff": _handoff(rule)})
                elif rule.note and not rule.learned:
                    findings.precedents.append(f"The team's advice: {rule.note}")
        if reading.filing_reason and not reading.handoff:
            _weigh([precedents.FILE], known, findings)
        for request in reading.requests:
            if request.route == "open" and (found := self._nearest_answer(request, known)):
                findings.add(_citable(found[0]))
        return reading

    def weigh(self, answers: Sequence[Answer], findings: Findings) -> None:
        """Doubt, or hand off, a move that reviewers corrected on similar messages."""
        if findings.memories:
            _weigh(precedents.moves(answers, findings.evidence), self._recollection.current(), findings)

    def requote(self, quoted: Quote, request: Request, findings: Findings) -> Quote:
        """A reviewer's answer to much the same question, unless the help centre has one that nobody faulted."""
        known = self._recollection.last  # `recall` has just checked it
        if not (found := self._nearest_answer(request, known)):
            return quoted
        approved, likeness = found
        if quoted.covered and likeness < SAME:
            answer = Answer(request=request, claims=tuple(quoted.claims))
            moves = precedents.moves([answer], {item.id: item for item in quoted.evidence})
            if likeness < ALIKE or not _against(moves, known, findings):
                return quoted
        band: Band = "sure" if likeness >= SAME else "middling" if likeness >= ALIKE else "low"
        asked = {"sure": "the same", "middling": "a similar", "low": "a loosely related"}[band]
        note = f"A reviewer approved the answer {approved.id} for {asked} question."
        return Quote(
            claims=[Claim(text=approved.text, cites=(approved.id,))],
            evidence=[_citable(approved), *quoted.evidence],
            signal=Signal(name="retrieval", band=band, note=note, value=round(likeness, 3)),
            covered=band != "low",
        )

    def _nearest_answer(self, request: Request, known: Edition) -> tuple[ApprovedAnswer, float] | None:
        if not known.answers:
            return None
        # Two questions that differ in one place or one figure are near in meaning, and far in their answers.
        specifics = {word.casefold() for word in _SPECIFIC.findall(request.text)}
        for name, likeness in known.answered.near(self._embedder.embed([request.text])[0], SIMILAR).items():
            answer = known.answers[name]
            if specifics <= set(re.findall(r"\w+", f"{answer.question} {answer.text}".casefold())):
                return answer, likeness
        return None


def _weigh(moves: Sequence[str], known: Edition, findings: Findings) -> None:
    lessons = _against(moves, known, findings)
    backed = (known.rules[each.rule] for each in lessons if each.rule and findings.memories[each.id] >= ALIKE)
    findings.memories |= {rule.id: 1 for rule in backed if set(rule.moves) & set(moves)}
    rules = [known.rules[name] for name in findings.memories if name in known.rules]
    if stop := next((rule for rule in rules if rule.effect == "handoff"), None):
        raise NeedsPerson(_handoff(stop).reason, "learned_rule")
    notes = [f"Rule {rule.id}: {rule.sentence}" for rule in rules if rule.effect == "review"]
    for note in notes or ([_note(lessons)] if lessons else []):
        findings.signals.append(Signal(name="precedent", band="middling", note=note))
    # An edit may be a matter of taste, so only a near rejection counts as one of two doubts that hand off.
    rejected = any(each.kind == "rejection" and findings.memories[each.id] >= ALIKE for each in lessons)
    if rejected and confidence.band(findings.signals) == "low":
        raise NeedsPerson(" ".join(confidence.doubts(findings.signals)), "unsure")


def _against(moves: Sequence[str], known: Edition, findings: Findings) -> list[Lesson]:
    """The recalled corrections of any of these moves, nearest first."""
    recalled = (known.lessons[name] for name in findings.memories if name in known.lessons)
    return [lesson for lesson in recalled if set(lesson.moves) & set(moves)]


def _varied(nearest_first: Iterable[Lesson]) -> list[Lesson]:
    """Many corrections of one move must not crowd out the one about another, nor a rule's evidence."""
    kept: list[Lesson] = []
    counts: Counter[object] = Counter()
    for lesson in nearest_first:
        counts[kind := (lesson.kind, lesson.moves, lesson.label, lesson.rule)] += 1
        if counts[kind] <= (MOST_OF_A_KIND if len(kept) < MOST_RECALLED else bool(lesson.rule)):
            kept.append(lesson)
    return kept


def _applies(rule: Rule, reading: Reading, messages: Sequence[Message], findings: Findings) -> bool:
    address = findings.customer.address
    if rule.sender and not (
        address == rule.sender or address.endswith((f"@{rule.sender}", f".{rule.sender}"))
    ):
        return False
    if rule.topic and label_key(rule.topic) not in {label_key(each.topic) for each in reading.requests}:
        return False
    said = " ".join(_words(f"{each.subject} {each.text}") for each in messages) if rule.words else ""
    return not rule.words or any(_words(words) in said for words in rule.words)


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+", text.casefold())) + " "


def _note(lessons: Sequence[Lesson]) -> str:
    more = " It is not the only such correction." if len(lessons) > 1 else ""
    return f"On a similar message, a reviewer {lessons[0].summary}.{more}"


def _handoff(rule: Rule) -> Handoff:
    return Handoff(cause="learned_rule", reason=f"Rule {rule.id}: {rule.sentence}")


def _citable(answer: ApprovedAnswer) -> Evidence:
    return Evidence(id=answer.id, title=f"approved answer {answer.id}", text=answer.text)
