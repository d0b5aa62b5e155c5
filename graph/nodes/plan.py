from agent import confidence
from graph.context import Services
from graph.state import State, Update


def plan(state: State, services: Services) -> Update:
    """Store the turn's writes and its reply as one proposal. Policy approves it if no step needs a person."""
    findings, journal = state.findings, services.journal
    doubts = confidence.doubts(findings.signals)
    if state.filing_reason:
        return {"decision": journal.propose_filing(findings, state.filing_reason, doubts)}
    assert state.reply
    return {"decision": journal.propose(findings, state.answers, state.reply, doubts)}
