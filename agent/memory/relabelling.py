"""A relabel teaches triage: a similar message that is misread in the same way gets the reviewer's label."""

from collections.abc import Mapping, Sequence

from agent.memory.precedents import ALIKE, SAME, SIMILAR
from agent.triage.roles import listed
from core.confidence import Signal
from core.handoff import Handoff
from core.memory import Lesson
from core.message import Message
from core.request import Reading, Request, Topics


def relabelled(
    reading: Reading, message: Message, lessons: Sequence[Lesson], near: Mapping[str, float], topics: Topics
) -> Reading:
    """A label never outvotes a reason to call a person, and never makes the desk sure."""
    if reading.handoff or any(request.asked for request in reading.requests):
        return reading
    for lesson in lessons:
        if not lesson.label:
            continue
        same = near[lesson.id] >= SAME and len(reading.requests) == 1
        misread = [
            each
            for each in reading.requests
            if each.route == "open" or (each.topic != lesson.label and (same or each.topic == lesson.topic))
        ]
        # An open request has no reading to lose, and filing is the mistake to fear.
        least = SIMILAR if reading.filing_reason or any(each.route == "open" for each in misread) else ALIKE
        if (misread or reading.filing_reason) and near[lesson.id] >= least:
            return _read_as(lesson.label, reading, misread, message, topics)
        if any(each.topic == lesson.label for each in reading.requests):
            break  # the nearest relabel agrees with triage
    return reading


def _read_as(
    label: str, reading: Reading, misread: list[Request], message: Message, topics: Topics
) -> Reading:
    note = f"Read as “{label}”, as a reviewer relabelled a similar message."
    signal = Signal(name="understanding", band="middling", note=note)
    others = [request for request in reading.requests if request not in misread]
    if listed(label, topics.person):
        return Reading(
            signal=signal, handoff=Handoff(cause="learned_rule", reason=f"{note} A person handles it.")
        )
    if listed(label, topics.file):
        return reading if reading.filing_reason or others else Reading(signal=signal, filing_reason=note)
    context = f"{message.subject}\n\n{message.text}".strip()
    request = Request(
        text=" ".join(each.text for each in misread) or context,
        context=context,
        topic=label,
        route="procedure" if label in topics.procedures else "question",
    )
    return Reading(signal=signal, requests=(*others, request))
