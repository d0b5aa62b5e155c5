from core.handoff import NeedsPerson
from graph.context import Services
from graph.state import State, Update


def call_tool(state: State, services: Services) -> Update:
    """Put the model's calls to the gate. Reads run; writes are only planned."""
    assert state.move
    try:
        answer = services.thinking.carry_out(state.move, state.findings)
    except NeedsPerson as stop:
        if stop.handoff.cause != "loop":
            raise
        return services.climb(state.findings, stop.handoff) | {"move": None}
    return (state.settle(answer) if answer else {}) | {"move": None}
