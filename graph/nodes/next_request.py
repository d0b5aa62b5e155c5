from agent.requests import merge
from core.handoff import Handoff
from graph.context import Services
from graph.state import State, Update

UNSURE = Handoff(cause="not_understood", reason="The agent is not sure what the message asks for.")


def next_request(state: State, services: Services) -> Update:
    """Line up the next request. The floor goes first; what it leaves open goes to a model all at once."""
    known = [request for request in state.requests if request.route != "open"]
    unsure = [request for request in state.requests if request.route == "open"]
    if known:
        return {"requests": known + unsure}
    request = merge(unsure)
    doubt = request.doubt or UNSURE
    if not services.ladder.engage(state.findings, doubt.reason):
        return {"handoff": doubt}
    services.thinking.prepare(unsure, state.findings)
    return {"requests": [request]}
