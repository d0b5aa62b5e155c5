"""The requests of a turn: from all the messages that it covers, and from a question still open on the ticket."""

from collections.abc import Sequence

from agent.sentences import split
from agent.triage import Triage
from agent.triage.roles import worded_as_asking
from core.handoff import Handoff
from core.message import Message
from core.request import Answer, Reading, Request


def gather(messages: Sequence[Message], asked: Sequence[Request], triage: Triage) -> Reading:
    readings = [
        triage.read(message.subject, message.text, bulk=message.kind == "list") for message in messages
    ]
    if alarming := next((reading for reading in readings if reading.handoff), None):
        return alarming
    if asked:
        return _answering(asked, messages, readings, triage)
    wanted = [reading for reading in readings if not reading.filing_reason]
    if len(wanted) < 2:
        return (wanted or readings)[0]
    requests = [request for reading in wanted for request in reading.requests]
    if all(request.route == "question" for request in requests) or _only_adds(requests):
        doubtful = next((reading for reading in wanted if reading.signal.band != "sure"), wanted[0])
        return Reading(signal=doubtful.signal, requests=tuple(requests))
    doubt = Handoff(cause="not_understood", reason="A later message may change an earlier request.")
    return Reading(signal=wanted[-1].signal, requests=(merge(requests).model_copy(update={"doubt": doubt}),))


def merge(requests: Sequence[Request]) -> Request:
    """Several requests as one open one, which a model takes in a single go."""
    return Request(
        text="\n".join(dict.fromkeys(request.text for request in requests)),
        context="\n".join(dict.fromkeys(request.context for request in requests)),
        topic=requests[0].topic,
        route="open",
        doubt=next((request.doubt for request in requests if request.doubt), None),
        asked=next((request.asked for request in requests if request.asked), None),
        answer=next((request.answer for request in requests if request.answer), None),
    )


def reopen(answers: Sequence[Answer], doubt: Handoff) -> Request:
    """All that a turn had settled, open again. A question that was only drafted has not been asked."""
    whole = merge([answer.request for answer in answers])
    return whole.model_copy(update={"doubt": whole.doubt or doubt, "asked": whole.answer and whole.asked})


def _only_adds(requests: Sequence[Request]) -> bool:
    """Whether later messages leave the earlier ones standing: all is understood, and one of them asks for work."""
    asking_for_work = {request.context for request in requests if request.route == "procedure"}
    return len(asking_for_work) < 2 and all(request.route != "open" for request in requests)


def _answering(
    asked: Sequence[Request], messages: Sequence[Message], readings: Sequence[Reading], triage: Triage
) -> Reading:
    """The messages answer our question, which carries on the same request. They may bring new ones too."""
    answer = "\n".join(message.text for message in messages)
    continued = [
        request.model_copy(update={"answer": "\n".join(filter(None, (request.answer, answer)))})
        for request in asked
    ]
    topics = {request.topic for request in asked}
    # A bare answer may resemble any topic, so only what is worded as asking counts as new.
    others = [
        r for reading in readings for r in reading.requests if r.route == "open" or r.topic not in topics
    ]
    new = [r for r in others if worded_as_asking(r.text) and (r.route != "open" or _asks_more(answer))]
    if triage.takes_back(answer) or any(request.route != "question" for request in new):
        doubt = Handoff(cause="not_understood", reason="The answer to our question may change the request.")
        signal = readings[-1].signal.model_copy(update={"band": "low", "note": doubt.reason})
        return Reading(
            signal=signal, requests=(merge([*continued, *new]).model_copy(update={"doubt": doubt}),)
        )
    note = "The message answers the question that we asked."
    signal = readings[-1].signal.model_copy(update={"band": "sure", "note": note, "value": None})
    return Reading(signal=asked[0].understanding or signal, requests=(*continued, *new))


def _asks_more(answer: str) -> bool:
    """An answer may say "please", or end in a doubtful "?". A whole sentence that asks is something more."""
    return any(worded_as_asking(sentence) and len(sentence.split()) > 6 for sentence in split(answer))
