from agent.quoting import quote
from core.handoff import Handoff
from core.request import Answer
from graph.context import Services
from graph.state import State, Update


def retrieve(state: State, services: Services) -> Update:
    """Answer a question with the passages that cover it, or an approved answer, word for word."""
    request, findings = state.requests[0], state.findings
    others = [other.text for other in (*state.requests[1:], *(answer.request for answer in state.answers))]
    found = quote(request.text, request.context, services.knowledge, others)
    found = services.memory.requote(found, request, findings)
    findings.add(*found.evidence)
    answer = Answer(request=request, claims=tuple(found.claims))
    if found.covered or not services.ladder.models:
        findings.signals.append(found.signal)
    if found.covered:
        return state.settle(answer)
    findings.caught("coverage", found.signal.note)
    doubt = Handoff(cause="not_covered", reason=found.signal.note)
    return state.settle(doubt) | {"guess": answer}
