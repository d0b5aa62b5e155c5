from core.handoff import Handoff
from graph.context import Services
from graph.state import State, Update


def think(state: State, services: Services) -> Update:
    """Ask the model for its next move: look something up, resolve the request, or hand off."""
    request, findings = state.requests[0], state.findings
    if move := services.thinking.next_move(request, state.answers, findings):
        return {"move": move}
    reason = f"The model could not settle it: {findings.reasoning[-1]}"
    return services.climb(
        findings, Handoff(cause=request.doubt.cause if request.doubt else "unsure", reason=reason)
    )
