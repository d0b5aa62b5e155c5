from agent.requests import gather
from agent.screening import machine_made
from graph.context import Services
from graph.state import State, Update


def triage(state: State, services: Services) -> Update:
    """Find the requests in the turn's messages, or a reason to file them or call a person."""
    findings, store = state.findings, services.store
    entries = store.entries.covered(findings.ticket, findings.turn)
    messages = [entry.message for entry in entries if not machine_made([entry])]
    reading = gather(messages, store.tickets.get(findings.ticket).open_requests, services.triage)
    if reading.handoff:
        findings.caught("screen", reading.handoff.reason)
    reading = services.memory.recall(reading, messages, findings)
    # What the floor leaves open, a model answers for, with signals of its own.
    if not (services.ladder.models and any(request.route == "open" for request in reading.requests)):
        findings.signals.append(reading.signal)
    return {
        "handoff": reading.handoff,
        "filing_reason": reading.filing_reason,
        "requests": list(reading.requests),
    }
