from agent.requests import reopen
from graph.context import Services
from graph.state import State, Update


def ground(state: State, services: Services) -> Update:
    """Keep what the sources support. If the reply does not hold up, a model takes the whole message afresh."""
    findings = state.findings
    verified = services.verifier.verify(state.answers, findings)
    if (doubt := verified.doubt) and services.ladder.take_over(state.answers, findings, doubt.reason):
        findings.signals = [signal for signal in findings.signals if signal.name == "precedent"]
        return {"answers": [], "requests": [reopen(state.answers, doubt)]}
    findings.signals = verified.signals
    return {"answers": verified.answers, "handoff": doubt}
