"""A run of a turn as a Langfuse trace, with its scores."""

from collections.abc import Iterator
from contextlib import contextmanager

from core.ticket import Turn
from deskhand.parts import Parts


@contextmanager
def traced(parts: Parts, turn: Turn) -> Iterator[None]:
    tracer, store = parts.tracer, parts.store
    if not tracer.client:
        yield
        return
    ticket, transcript = store.tickets.get(turn.ticket), store.entries.transcript(turn.ticket)
    known = [turn.findings.customer.name] if turn.findings else []
    personal = [
        ticket.customer,
        *known,
        *(entry.message.name for entry in transcript if entry.author == "customer"),
    ]
    texts = [entry.message.text for entry in transcript if entry.turn == turn.id]
    with tracer.turn(turn.thread, session=ticket.id, personal=personal, input={"text": texts}) as span:
        yield
        turn, proposal = store.turns.get(turn.id), parts.ledger.latest(turn.id)
        result = {"outcome": turn.outcome, "cause": turn.cause, "reply": proposal and proposal.reply}
        span.update(output=result, metadata={"turn": turn.id, "status": turn.status})
        if turn.outcome:
            tracer.score(turn.thread, "outcome", turn.outcome, turn.cause or "")
        for signal in turn.findings.signals if turn.findings else ():
            tracer.score(turn.thread, f"confidence.{signal.name}", signal.band)
        if proposal and proposal.reviewer:
            edited = proposal.revision and proposal.status == "approved"
            tracer.score(turn.thread, "decision", "edited" if edited else proposal.status)
