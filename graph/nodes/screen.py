from agent import screening
from graph.context import Services
from graph.state import State, Update


def screen(state: State, services: Services) -> Update:
    """Settle what headers and records can: bounces, automatic replies, VIPs, a ticket that a person has."""
    findings, store = state.findings, services.store
    entries = store.entries.covered(findings.ticket, findings.turn)
    findings.customer = services.journal.identify(findings.customer)
    if handoff := screening.needs_person(store.tickets.get(findings.ticket), entries, findings.customer):
        return {"handoff": handoff}
    return {"filing_reason": screening.machine_made(entries)}
