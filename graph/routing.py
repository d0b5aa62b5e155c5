"""The edges. Code owns every one: no router asks a model. A node that sets `handoff` skips its router."""

from typing import Literal

from graph.state import State


def after_begin(state: State) -> Literal["screen", "review"]:
    """A turn that was planned before, by a run that died or by a person, carries on from its proposal."""
    return "review" if state.decision else "screen"


def after_screen(state: State) -> Literal["triage", "plan"]:
    return "plan" if state.filing_reason else "triage"


def after_triage(state: State) -> Literal["next_request", "plan"]:
    return "plan" if state.filing_reason else "next_request"


def after_next_request(state: State) -> Literal["procedure", "retrieve", "think"]:
    match state.requests[0].route:
        case "procedure":
            return "procedure"
        case "question":
            return "retrieve"
        case "open":
            return "think"


def after_floor(state: State) -> Literal["next_request", "ground"]:
    """The floor is what needs no model: `procedure` and `retrieve`."""
    return "next_request" if state.requests else "ground"


def after_think(state: State) -> Literal["call_tool", "think"]:
    """With no move, the turn has climbed to a stronger model."""
    return "call_tool" if state.move else "think"


def after_call_tool(state: State) -> Literal["think", "ground"]:
    return "think" if state.requests else "ground"


def after_ground(state: State) -> Literal["compose", "next_request"]:
    return "next_request" if state.requests else "compose"


def after_plan(state: State) -> Literal["execute", "review"]:
    return "execute" if state.decision == "approved" else "review"


def after_review(state: State) -> Literal["execute", "__end__"]:
    return "execute" if state.decision == "approved" else "__end__"
