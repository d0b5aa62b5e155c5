"""From the judgements of single clauses to one account of the whole message."""

from functools import partial

from agent.triage import attention
from agent.triage.examples import label_key
from agent.triage.grouping import group
from agent.triage.judging import Judge, Prediction
from agent.triage.roles import ASKS, ASKS_A_QUESTION, FIRM, HINT, QUESTION, Clause, Doubt, Groups, listed
from core.confidence import Band, Signal
from core.handoff import Handoff
from core.message import FORWARD, is_reply
from core.request import Reading, Request

MOST_CLAUSES = 150
MOST_CHARACTERS = 20_000
ORDINARY = ("courtesy", "background", "followup", ASKS_A_QUESTION)
GUESSWORK = 0.1  # a confidence too low to start a procedure on, even for a person to check
SKIMMED, SKIMMED_ALARM = 0.22, 0.16  # a clause is embedded if at a glance it fits any other role this well


def read(subject: str, text: str, judge: Judge, *, bulk: bool = False) -> Reading:
    context = f"{subject}\n\n{text}".strip()
    # What the writer forwards may hold a detail, but its requests are not theirs.
    text, *forwarded = FORWARD.split(text[:MOST_CHARACTERS], maxsplit=1)
    pieces, small_print = judge.split(text)
    if len(context) > MOST_CHARACTERS or len(pieces) > MOST_CLAUSES:
        return _for_a_person(Handoff(cause="not_understood", reason="The message is too long to read whole."))
    # The subject of a reply repeats an earlier message, which has had its turn.
    heading = [subject] if subject.strip() and not is_reply(subject) else []
    title, body, footer = _judged(heading, pieces, small_print[:MOST_CLAUSES], judge)
    if not forwarded and (reason := attention.reason_to_file(title, body, footer, text, judge, bulk=bulk)):
        return Reading(signal=_signal("sure", reason), filing_reason=reason)
    if handoff := attention.reason_for_a_person(title + body, footer, judge):
        return _for_a_person(handoff)
    try:
        if worrying := attention.worrying(title + body):
            raise Doubt(f"This may need a person: “{worrying.text}”")
        return _account(group(title, body, judge), title + body, subject, context, forwarded, judge)
    except Doubt as doubt:
        why = Handoff(cause="not_understood", reason=str(doubt))
        topic = _likeliest(title + body, judge)
        request = Request(text=context, context=context, topic=topic, route="open", doubt=why)
        return Reading(signal=_signal("low", why.reason), requests=(request,))


def takes_back(text: str, judge: Judge) -> bool:
    """Whether the text withdraws or turns down something."""
    pieces = judge.split(text[:MOST_CHARACTERS])[0][:MOST_CLAUSES]
    return any(judge.clause(piece).share("retraction", "declined") >= FIRM for piece in pieces)


def gist(text: str, judge: Judge) -> str:
    """The clauses of a message that ask for something."""
    pieces = judge.split(text[:MOST_CHARACTERS])[0][:MOST_CLAUSES]
    return " ".join(piece for piece in pieces if judge.clause(piece).role.startswith(ASKS)) or text


def _judged(
    heading: list[str], pieces: list[str], small_print: list[str], judge: Judge
) -> list[list[Clause]]:
    """Subject, body and footer. In a plain question, what is plain at a glance is not embedded."""
    title, body, footer = ([judge.skim(text) for text in part] for part in (heading, pieces, small_print))
    title, footer = ([c if _ordinary(c) else judge.closely(c) for c in part] for part in (title, footer))
    body = [c if _ordinary(c) and c.share(*ORDINARY) >= HINT else judge.closely(c) for c in body]
    if any(c.worded_as_asking for c in body) and all(
        c.role in ORDINARY or c.share(c.role) < HINT for c in title + body
    ):
        return [title, body, footer]
    return [list(map(judge.closely, title)), list(map(judge.closely, body)), footer]


def _ordinary(clause: Clause) -> bool:
    rest = (fit for role, fit in clause.fit.items() if role not in ORDINARY)
    return max(rest) < SKIMMED and clause.loudest_alarm < SKIMMED_ALARM


def _likeliest(every: list[Clause], judge: Judge) -> str:
    fits = {
        name: max((clause.share(ASKS + label_key(name)) for clause in every), default=0)
        for name in (QUESTION, *sorted(judge.topics.procedures))
    }
    return max(fits, key=fits.__getitem__)


def _account(
    groups: Groups, every: list[Clause], subject: str, context: str, forwarded: list[str], judge: Judge
) -> Reading:
    requests, signals = [], []
    # A question goes last, to be answered in the room that the procedures leave.
    for role in sorted(groups, key=lambda role: (role == ASKS_A_QUESTION, every.index(groups[role][0]))):
        clauses = groups[role]
        key, text = role.removeprefix(ASKS), _joined(clauses)
        around = (*_around(clauses, groups, every), *forwarded)
        request = partial(Request, text=text, context=context, subject=subject, around=around)
        if listed(key, judge.topics.person):
            return _for_a_person(
                Handoff(cause="sensitive", reason=f"A person handles “{key}”: “{clauses[0].text}”")
            )
        if topic := next((name for name in judge.topics.procedures if label_key(name) == key), None):
            requests.append(request(topic=topic, route="procedure"))
            signals.append(_of_procedure(topic, clauses, judge))
        else:
            requests.append(request(topic=_question_label(text, judge), route="question"))
            signals.append(_of_question(clauses))
    doubtful = next((signal for signal in signals if signal.band != "sure"), signals[0])
    return Reading(signal=doubtful, requests=tuple(requests))


def _of_procedure(topic: str, clauses: list[Clause], judge: Judge) -> Signal:
    def is_sure(got: Prediction) -> bool:
        return got.sure and label_key(got.label) == label_key(topic)

    # A clause that was folded into this request has a label of its own, which must not decide.
    readings = (judge.classify(clause.text, clause.meaning) for clause in clauses)
    got = max(readings, key=lambda got: (is_sure(got), got.confidence))
    if got.confidence < GUESSWORK:
        raise Doubt(f"It may ask for “{topic}”, but is like none of the examples.")
    if is_sure(got):
        return _signal("sure", f"It reads as “{topic}”, much like the examples.", got.confidence)
    return _signal(
        "middling", f"It reads as “{topic}”, but below the cut-off for being sure.", got.confidence
    )


def _of_question(clauses: list[Clause]) -> Signal:
    """Whether the answer fits is for retrieval to say. Triage doubts only if a procedure may be wanted."""
    for clause in clauses:
        if clause.topic != ASKS_A_QUESTION and clause.share(clause.topic) >= HINT:
            return _signal(
                "middling", f"It reads as a question, but may ask for “{clause.topic.removeprefix(ASKS)}”."
            )
    return _signal("sure", "It reads as a question for the help centre.")


def _question_label(text: str, judge: Judge) -> str:
    labels = judge.question_labels
    likely = judge.classify(text).guesses if len(labels) > 1 else labels
    return next((label for label in likely if label in labels), QUESTION)


def _around(own: list[Clause], groups: Groups, every: list[Clause]) -> tuple[str, ...]:
    """The clause just before the request, then all that belongs to no request and turns nothing down."""
    taken = [clause for clauses in groups.values() for clause in clauses]
    free = [clause for clause in every if clause not in taken and clause.share("declined") < HINT]
    before = [clause for clause in every[: every.index(own[0])][-1:] if clause in free]
    return tuple(dict.fromkeys(filter(None, (_joined(before), _joined(free)))))


def _joined(clauses: list[Clause]) -> str:
    return "\n".join(clause.text for clause in clauses)


def _for_a_person(handoff: Handoff) -> Reading:
    return Reading(signal=_signal("low", handoff.reason), handoff=handoff)


def _signal(band: Band, note: str, value: float | None = None) -> Signal:
    return Signal(name="understanding", band=band, note=note, value=value)
